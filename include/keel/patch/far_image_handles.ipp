#pragma once

#include <keel/patch/far_image_handles.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/text.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/wire/outgoing.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// A wire's head, cut at its target.
struct head_parts {
    explicit head_parts(std::string_view head) noexcept {
        message_cursor in{bytes_of(head) + sizeof(object_id)};
        signal_name = in.string();
        start = head.substr(0, static_cast<std::size_t>(in.next - bytes_of(head)));
        in.next += sizeof(object_id);
        slot_name = in.string();
        rest = head.substr(static_cast<std::size_t>(in.next - bytes_of(head)));
    }

    /// The sender and its signal.
    std::string_view start;
    std::string_view signal_name;
    std::string_view slot_name;
    /// The flags and the types of the constants.
    std::string_view rest;
};

/// Unlike `outside_of`, it gives the block of an object that has died too.
inline side_block* outside_block(const graph_image& image, object_id number) noexcept {
    const auto* const found =
        find_by_number(image.outside, &graph_image::outside_object::number, number);
    return found != nullptr ? found->target.get() : nullptr;
}

std::string far_head(std::string_view head, std::string_view slot_name) {
    const head_parts parts{head};
    binary_writer name;
    name.put_string(slot_name);
    return concatenate(
        {parts.start, head.substr(0, sizeof(object_id)), chars_of(name), parts.rest});
}

std::string saved_far_head(const graph_image& image, const graph_image::wire& wire,
                           far_targets& others) {
    side_block* const target = outside_block(image, wire.target);
    const std::string name =
        target != nullptr ? others.slot_name(*target, head_parts{wire.head}.slot_name) : "";
    return name.empty() ? name : far_head(wire.head, name);
}

std::string moved_slot_of(const graph_image& image, const graph_image::wire& wire) {
    const side_block* const target =
        has_directories() ? outside_block(image, wire.target) : nullptr;
    return target != nullptr ? former_slot_name(*target, head_parts{wire.head}.slot_name, true)
                             : "";
}

bool move_wires_of_file(const catalog& types, const graph_image& present, const graph_image& file) {
    name_table saved;
    for (std::size_t index = 0; !present.outside.empty() && index < file.wires.size(); ++index) {
        if (const std::string_view name = head_parts{file.wires[index].head}.slot_name;
            far_name::of(name).is_far()) {
            saved.insert({name, 0});
        }
    }
    if (saved.empty()) {
        return false;
    }
    const object_ptr first = lock_owner(*present.ids[0]);
    far_targets others{first.get()};
    bool has_moved = false;
    for (const graph_image::wire& each : present.wires) {
        side_block* const target = present.outside_of(each.target);
        const object_ptr sender = lock_owner(*present.id_of(each.sender));
        if (target == nullptr || sender.get() == nullptr) {
            continue;
        }
        for (const wire_state* const wire : outgoing_wires(*sender.get())) {
            if (wire->target == target->target() &&
                saved.contains(others.slot_name(*target, wire->slot->notes.name))) {
                has_moved = others.move(types, wire_node::of(*wire->node)) || has_moved;
            }
        }
    }
    return has_moved;
}

/// The object and the field that a byte of the image belongs to.
inline std::string place_of_byte(const graph_image& image, std::size_t offset) {
    for (object_id number = 1; number <= image.layout.records.size(); ++number) {
        const auto [begin, end] = image.layout.records[number - 1];
        if (begin <= offset && offset < end) {
            const value_parts fields =
                value_walker{}.split(image.fields_of(number), image.record_of(number));
            std::size_t index = 0;
            while (bytes_of(fields[index]) + fields[index].size() <= &image.bytes[offset]) {
                ++index;
            }
            return concatenate({object_text(image.class_of(number).name, image.id_of(number)), ".",
                                image.fields_of(number)[index]->name});
        }
    }
    return offset < image.layout.root.end ? "root" : "a wire's constant";
}

void drop_far_weak_handles(const graph_image& image, far_targets& others) {
    for (const std::size_t offset : image.layout.late_handles) {
        side_block* const target = image.outside_of(load_number<object_id>(&image.bytes[offset]));
        if (target != nullptr && !others.address_of(*target).empty()) {
            others.drop(place_of_byte(image, offset), *target);
        }
    }
}

void ignore_moved_wires(const graph_image& earlier, object_id sender,
                        vector<const graph_image::wire*>& before,
                        vector<const graph_image::wire*>& after) {
    if (earlier.outside.empty() || after.empty() || !has_directories()) {
        return;
    }
    for (const graph_image::wire& each : earlier.wires_of(sender)) {
        const head_parts old_parts{each.head};
        const std::string name = moved_slot_of(earlier, each);
        for (std::size_t index = 0; !name.empty() && index < after.size(); ++index) {
            const head_parts parts{after[index]->head};
            if (parts.slot_name == name && parts.signal_name == old_parts.signal_name) {
                erase_at(after, index);
                erase_if(before, [&each](const graph_image::wire* any) { return any == &each; });
                break;
            }
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
