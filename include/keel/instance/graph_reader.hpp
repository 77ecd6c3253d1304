#pragma once

#include <keel/codec/limits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/format/frame.hpp>
#include <keel/instance/saved_graph.hpp>
#include <keel/patch/image.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Adds the objects of a message to the graph, and gives its root. The message may come from
/// anywhere.
KEEL_API result<typed_value> read_message(saved_graph& graph, const frame& message,
                                          const limits& most);

/// The same for the bytes of a file.
KEEL_API result<typed_value> read_file_bytes(saved_graph& graph, std::string_view file);

/// Fills an empty graph with the whole image of a living one.
KEEL_API result<void> read_image(saved_graph& graph, image_ptr image);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/graph_reader.ipp>
#endif
