#pragma once

#include <keel/document/document.hpp>

#include <keel/archive/bytes.hpp>
#include <keel/archive/files.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/core/counter.hpp>
#include <keel/document/document_view.hpp>
#include <keel/document/graph.hpp>
#include <keel/format/kept.hpp>
#include <keel/object/ref.hpp>

namespace keel::inline KEEL_ABI {

document::document() : graph_(detail::make_counted<detail::document_graph>()) {}

result<document> document::from_bytes(std::span<const std::byte> bytes,
                                      const load_options& options) {
    document made;
    made.graph_.get()->is_schema_fixed = true;
    const result<void> loaded =
        detail::hide_cold_calls([&] { return made.graph_.get()->load(bytes, options); });
    if (!loaded) {
        return loaded.error();
    }
    return made;
}

result<document> document::load(const file_path& path, const load_options& options) {
    const result<byte_buffer> bytes =
        detail::hide_cold_calls<byte_buffer>([&] { return detail::read_keel_file(path, options); });
    result<document> loaded = bytes ? from_bytes(*bytes, options) : bytes.error();
    if (!loaded) {
        return detail::with_file(loaded.error(), path);
    }
    return loaded;
}

result<byte_buffer> document::to_bytes(const save_options& options) const {
    return detail::hide_cold_calls<byte_buffer>(
        [&] { return detail::save_bytes(catalog{}, {.kept = &graph_.get()->root}, options); });
}

result<void> document::save(const file_path& path, const save_options& options) const {
    return detail::hide_cold_calls(
        [&] { return detail::save_file(catalog{}, {.kept = &graph_.get()->root}, path, options); });
}

document::item document::root() const {
    return item{path_in(graph_, graph_.get()->root)};
}

std::vector<document::item> document::objects() const {
    std::vector<item> all(graph_.get()->objects.size());
    for (std::size_t index = 0; index < all.size(); ++index) {
        all[index] = item{path_in(graph_, *graph_.get()->objects[index].get())};
    }
    return all;
}

std::vector<document::wire> document::wires() const {
    std::size_t count = 0;
    for (const detail::object_ptr& sender : graph_.get()->objects) {
        count += detail::kept_of(*sender.get())->wires.size();
    }
    std::vector<wire> all(count);
    wire* next = all.data();
    for (const detail::object_ptr& sender : graph_.get()->objects) {
        for (detail::kept_wire& each : detail::kept_of(*sender.get())->wires) {
            const auto target = detail::object_ptr::adopt(each.target.get()->lock());
            wire& made = *next++;
            made.sender = item{path_in(graph_, *sender.get())};
            made.signal_name = each.signal_name;
            made.target = target.get() != nullptr ? item{path_in(graph_, *target.get())} : item{};
            made.slot_name = each.slot_name;
            made.constants = std::vector<item>(each.constants.size());
            made.is_blocked = (each.flags & detail::wire_is_blocked) != 0;
            made.is_once = (each.flags & detail::wire_is_once) != 0;
            for (std::size_t index = 0; index < each.constants.size(); ++index) {
                if (auto& constant = each.constants[index]) {
                    made.constants[index] = item{path_in(graph_, *constant)};
                }
            }
        }
    }
    return all;
}

result<document::item> document::add_object(std::string_view class_name) {
    if (const result<void> added = graph_.get()->add_object(class_name); !added) {
        return added.error();
    }
    return item{path_in(graph_, *graph_.get()->objects.back().get())};
}

} // namespace keel::inline KEEL_ABI
