#pragma once

#include <keel/json/text_saver.hpp>

#include <keel/archive/saver.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/json/comment_keeper.hpp>
#include <keel/json/text_printer.hpp>
#include <keel/json/wide_string_marker.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// What a text needs from the saved objects that their bytes do not hold.
struct text_extras {
    /// The ids of the file that the objects belong to, which also keep its comments. It is null if
    /// there are no objects.
    counted_ptr<id_file> space;
    /// The layout of each object that has kept fields, without repeats.
    vector<const kept_class*> kept_layouts;
};

/// Saves the value with ids, and loads the bytes into `copy`.
inline result<void> save_as_document(const catalog& types, const root_source& root,
                                     const limits& most, document_graph& copy,
                                     text_extras& extras) {
    const save_options with_ids{.ids = ids::all, .limits = most};
    saver out{types, with_ids};
    vector<const any_object*> sources;
    const result<byte_buffer> bytes = out.encode(root, &sources);
    if (!bytes) {
        return bytes.error();
    }
    out.ids().commit();
    extras.space = out.ids().unfiled().file;
    address_map seen;
    for (const any_object* const each : sources) {
        const kept_data* const kept = kept_of(*each);
        const kept_class* const layout = kept != nullptr ? kept->layout.get() : nullptr;
        if (layout != nullptr && std::exchange(seen[layout], 1U) == 0) {
            extras.kept_layouts.push_back(layout);
        }
    }
    // The save has checked `limits.memory` for the program's objects. A document may take more.
    return copy.load(*bytes, {.limits = {most.nesting, most.size, ~std::uint64_t{0}}});
}

result<std::string> text_of_value(const catalog& types, const root_source& root,
                                  const save_options& options, const file_path* path) {
    document_graph copy;
    text_extras extras;
    if (const result<void> saved = save_as_document(types, root, options.limits, copy, extras);
        !saved) {
        return saved.error();
    }
    mark_wide_strings(types, copy.root, *root.type);
    mark_kept_wide_strings(*copy.root.source.get(), extras.kept_layouts);
    const text_origin no_origin;
    const id_file* const space = extras.space.get();
    comment_keeper comments{types, root.type, space != nullptr ? space->origin : no_origin, path};
    return print_saved_document(copy, options, &comments);
}

result<std::string> text_of_document(const catalog& types, document_graph& graph,
                                     const save_options& options, const file_path* path) {
    comment_keeper comments{types, nullptr, graph.origin, path};
    return hide_cold_calls<std::string>([&] { return print_document(graph, options, &comments); });
}

} // namespace keel::inline KEEL_ABI::detail
