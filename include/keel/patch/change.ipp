#pragma once

#include <keel/patch/change.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/stack.hpp>
#include <keel/patch/byte_text.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The bits of the varint that a saved change starts with.
enum change_bit : std::uint8_t {
    has_old_side = 1,
    has_new_side = 2,
    is_whole_value = 4,
    /// Both sides have the same index, number and key, so those are written once.
    has_one_place = 8,
    has_numbers = 16,
    has_key_texts = 32,
    has_mark = 64,
};

inline void write_change(binary_writer& out, const change& place) {
    const auto& [before, after] = place.sides;
    const bool is_one_place = before.is_present && after.is_present &&
                              before.index == after.index && before.number == after.number &&
                              before.key == after.key;
    const bool is_numbered = (before.number | after.number) != 0;
    const bool is_keyed = !before.key.empty() || !after.key.empty();
    const auto bit_if = [](bool holds, change_bit bit) { return holds ? unsigned{bit} : 0U; };
    out.put_varint(bit_if(before.is_present, has_old_side) |
                   bit_if(after.is_present, has_new_side) | bit_if(place.is_whole, is_whole_value) |
                   bit_if(is_one_place, has_one_place) | bit_if(is_numbered, has_numbers) |
                   bit_if(is_keyed, has_key_texts) | bit_if(place.is_marked, has_mark));
    for (const change::side& each : place.sides) {
        if (each.is_present && !(is_one_place && &each == &after)) {
            out.put_varint(each.index);
            if (is_numbered) {
                out.put_varint(each.number);
            }
            if (is_keyed) {
                out.put_string(each.key);
            }
        }
        if (each.is_present && place.is_whole) {
            out.put_string(each.value);
        }
    }
    if (!place.is_whole) {
        out.put_varint(place.parts.size());
        for (const change& each : place.parts) {
            write_change(out, each);
        }
    }
}

void write_change(binary_writer& out, const object_change& changed) {
    out.put_varint(changed.number);
    write_change(out, changed.fields);
    out.put_varint(changed.wires.size());
    for (const change& each : changed.wires) {
        write_change(out, each);
    }
}

/// Reads the changes of one object.
class change_reader {
public:
    change_reader(binary_reader& in, bool is_inverse) noexcept : in_(in), is_inverse_(is_inverse) {}

    bool read(change& place, std::size_t depth) {
        constexpr std::size_t shallow = 8;
        std::size_t bits = 0;
        if (depth > shallow && !stack_.has_room()) {
            return in_.fail(errc::limit_exceeded, stack_is_full);
        }
        if (!in_.get_index(bits, std::size_t{2} * has_mark) || !in_.spend(2 * sizeof(change))) {
            return false;
        }
        auto& [before, after] = place.sides;
        before.is_present = (bits & has_old_side) != 0;
        after.is_present = (bits & has_new_side) != 0;
        place.is_whole = (bits & is_whole_value) != 0;
        place.is_marked = (bits & has_mark) != 0;
        if (before.is_present != after.is_present ? !place.is_whole : !before.is_present) {
            return in_.fail_damaged("a change lacks a side");
        }
        if (before.is_present && !read_side(before, bits, nullptr)) {
            return false;
        }
        if (after.is_present &&
            !read_side(after, bits, (bits & has_one_place) != 0 ? &before : nullptr)) {
            return false;
        }
        if (is_inverse_) {
            detail::swap_values(before, after);
        }
        return place.is_whole || read_list(place.parts, depth + 1);
    }

    bool read_list(vector<change>& places, std::size_t depth) {
        std::size_t count = 0;
        bool is_read = in_.get_count(count);
        while (is_read && places.size() < count) {
            is_read = read(places.emplace_back(), depth);
        }
        return is_read;
    }

private:
    /// If `same_place` is not null, only the value is read.
    bool read_side(change::side& side, std::size_t bits, const change::side* same_place) {
        if (same_place != nullptr) {
            side.index = same_place->index;
            side.number = same_place->number;
            side.key = same_place->key;
        } else if (!in_.get_index(side.index, ~std::size_t{0}) ||
                   ((bits & has_numbers) != 0 && !in_.get_varint(side.number)) ||
                   ((bits & has_key_texts) != 0 && !in_.get_string(side.key))) {
            return false;
        }
        return (bits & is_whole_value) == 0 || in_.get_string(side.value);
    }

    binary_reader& in_;
    bool is_inverse_;
    stack_gauge stack_;
};

bool read_change(binary_reader& in, bool is_inverse, object_change& changed) {
    change_reader places{in, is_inverse};
    std::size_t number = 0;
    const bool is_read = in.get_index(number, ~object_id{0});
    changed.number = static_cast<object_id>(number);
    return is_read && places.read(changed.fields, 0) && places.read_list(changed.wires, 0);
}

std::string list_anchors::to_key() const {
    binary_writer out;
    out.put(static_cast<std::uint8_t>(is_at_end ? 1 : 0));
    for (const anchor& each : before) {
        out.put_varint(each.number);
        out.put_varint(each.occurrence);
    }
    return std::string{chars_of(out)};
}

bool list_anchors::read(std::string_view key) {
    binary_reader in{input_of(key)};
    before.clear();
    bool is_read = in.get_flag(is_at_end);
    while (is_read && in.remaining() != 0) {
        std::size_t number = 0;
        std::size_t occurrence = 0;
        is_read = in.get_index(number, ~object_id{0}) && in.get_index(occurrence, ~std::size_t{0});
        before.push_back({static_cast<object_id>(number), occurrence});
    }
    return is_read && before.size() <= most;
}

} // namespace keel::inline KEEL_ABI::detail
