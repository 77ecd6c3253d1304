#pragma once

#include <keel/document/containers.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/blank.hpp>
#include <keel/format/datum.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool append_blank(datum_view container) {
    vector<datum> added(parts_per_element(*container.type));
    std::uint64_t room = blank_room;
    for (std::size_t index = 0; index < added.size(); ++index) {
        if (!make_blank(container.type->parts[index], added[index], room)) {
            return false;
        }
    }
    for (datum& each : added) {
        // A list of plain values is one block of bytes.
        if (container.stride() != 0) {
            container.contents()->bytes() += each.bytes();
        } else {
            container.contents()->parts().push_back(std::move(each));
        }
    }
    return true;
}

void erase_element(datum_view container, std::size_t index) {
    if (const std::size_t stride = container.stride(); stride != 0) {
        container.holder->erase<std::string>(index * stride, stride);
    } else {
        const std::size_t count = parts_per_element(*container.type);
        container.holder->erase<vector<datum>>(index * count, count);
    }
}

void move_element(datum_view list, std::size_t from, std::size_t to) {
    while (from != to) {
        const datum_view one = list.part(from);
        from = from < to ? from + 1 : from - 1;
        const datum_view other = list.part(from);
        if (list.stride() != 0) {
            std::swap_ranges(one.bytes(), one.bytes() + list.stride(), other.bytes());
        } else {
            detail::swap_values(*one.holder, *other.holder);
        }
    }
}

bool choose_blank(datum_view variant, std::size_t index) {
    // A variant's parts are its value and then its index.
    vector<datum> parts(2);
    std::uint64_t room = blank_room;
    if (!make_blank(variant.type->parts[index], parts[0], room)) {
        return false;
    }
    parts[1].set_number(static_cast<std::int64_t>(index));
    variant.holder->parts().swap(parts);
    return true;
}

error blank_too_large() {
    return make_error(errc::limit_exceeded, {"a blank value of this type is too large"});
}

} // namespace keel::inline KEEL_ABI::detail
