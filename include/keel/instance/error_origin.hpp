#pragma once

#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/format/frame.hpp>
#include <keel/instance/graph_writer.hpp>
#include <keel/instance/stub_graph.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The loader reads a message in which the instances are expanded, so the offset of its error is in
/// no file. This gives that error its place in the file, from which a text also gets its line.
///
/// An error in an ordinary object, a type or a wire gets its offset in `source`. One inside an
/// instance has no offset, and a path such as `crate1.lid: color`. `source` is the message that the
/// graph was first read from, or null if there was none.
KEEL_COLD KEEL_API error trace_to_source(const error& cause, const stub_graph& graph,
                                         const written_graph& written, const frame* source);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/error_origin.ipp>
#endif
