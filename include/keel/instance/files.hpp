#pragma once

// Saving and loading graphs that have instances.

#include <keel/archive/options.hpp>
#include <keel/archive/root_target.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/instance/library.hpp>
#include <keel/instance/stub_graph.hpp>
#include <keel/patch/image.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The file of a whole image, with a stub for each instance, or with the instances baked. It uses
/// no object and no class.
KEEL_API result<byte_buffer> file_with_instances(const graph_image& image,
                                                 const save_options& options);

/// Lists the stubs of a file's message, and calls `load_stubs`.
KEEL_API result<void> load_with_instances(prefab_library& library, const catalog& types,
                                          const frame& message, const load_options& options,
                                          const root_target& root,
                                          instance_support::message_reader read);

/// Expands the stubs of a graph, has `read` load the message of that, and gives the instances their
/// state. `source` is the message that the graph was read from, if an error should have its place
/// there.
KEEL_API result<void> load_stubs(stub_graph& graph, const catalog& types,
                                 const load_options& options, const root_target& root,
                                 instance_support::message_reader read,
                                 const frame* source = nullptr);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/files.ipp>
#endif
