#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/frame.hpp>
#include <keel/instance/saved_graph.hpp>
#include <keel/patch/image.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// A `saved_graph` as a message.
struct written_graph {
    /// The message, with room for its header and without its checksums.
    byte_buffer bytes;
    std::size_t tables_start = 0;
    /// By node: its object's number in the message, or zero. The first is unused.
    vector<object_id> numbers;
    /// By the place of an object: its node.
    vector<object_id> nodes;

    [[nodiscard]] KEEL_API frame message() const noexcept;

    /// Makes a file of the `bytes`, and gives it away.
    KEEL_API byte_buffer take_file();
};

/// Writes the graph's root and all that it owns, as the saver would. Handles and wires to anything
/// else are dropped.
KEEL_API result<written_graph> write_graph(const saved_graph& graph);

/// The same as a whole image, which may be compared with a living graph's. It has the graph's
/// outside objects. `id_of` gives each other node's id. `written` receives only the numbers.
/// Without `types` it can be compared, but not applied.
KEEL_API result<image_ptr> write_image(const catalog* types, const saved_graph& graph,
                                       function_ref<id_handle(object_id node)> id_of,
                                       written_graph& written);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/graph_writer.ipp>
#endif
