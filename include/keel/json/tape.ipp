#pragma once

#include <keel/json/tape.hpp>

#include <keel/core/text.hpp>

#include <algorithm>
#include <cstring>

namespace keel::inline KEEL_ABI::detail {

json_tape::json_tape(std::string_view text) : text_(text) {
    // A text that keel wrote has a key or a value for about every ten bytes. This is only a guess,
    // so it does not matter if there is no memory for it.
    static_cast<void>(cells_.try_reserve(in_large_pages(text.size())));
}

std::string_view json_tape::find_string(node object, std::string_view key,
                                        std::string_view otherwise) const {
    const node found = find(object, key);
    return is(found, kind::string) ? string(found) : otherwise;
}

json_nodes json_tape::values_in(node container) const {
    json_nodes values;
    if (container != none && is_container(container)) {
        for_each_item(container, [&](node each) {
            values.push_back(is(container, kind::object) ? each + 1 : each);
            return true;
        });
    }
    return values;
}

std::string json_tape::describe(node at) const {
    constexpr std::size_t longest = 40;
    switch (kind_of(at)) {
    case kind::null:
        return "null";
    case kind::string:
        return string(at).size() <= longest ? concatenate({"\"", string(at), "\""}) : "a string";
    case kind::array:
        return concatenate({"an array of ", count(at)});
    case kind::object:
        return "an object";
    default:
        return std::string{spelling(at).substr(0, longest)};
    }
}

void json_tape::store_count(node container, std::size_t count) {
    // RapidJSON counts in 32 bits.
    if (std::uint64_t{extent(container)} >> 32U == 0) {
        counts_[offset(container)] = count;
    }
}

std::size_t json_tape::count_by_walking(node container) const {
    if (extent(container) >= many_items) {
        if (const auto known = counts_.find(offset(container)); known != counts_.end()) {
            return static_cast<std::size_t>(known->second);
        }
    }
    std::size_t found = 0;
    for_each_item(container, [&found](node) {
        ++found;
        return true;
    });
    return found;
}

std::size_t json_tape::find_long_extent(node at) const noexcept {
    return static_cast<std::size_t>(long_extents_.find(offset(at))->second);
}

void json_tape::store_long_extent(std::size_t start, std::size_t amount) {
    long_extents_[start] = amount;
}

void json_tape::set_unescaped(std::string_view contents) {
    cell(size() - 1) |= escape_flag;
    unescaped_ += contents;
    escaped_.push_back({offset(size() - 1), unescaped_.size()});
}

std::string_view json_tape::unescaped(std::size_t start) const noexcept {
    const escaped_string* const found =
        std::partition_point(escaped_.begin(), escaped_.end(),
                             [start](const escaped_string& each) { return each.offset < start; });
    const std::size_t first = found == escaped_.begin() ? 0 : found[-1].end;
    return {unescaped_.data() + first, found->end - first};
}

void json_tape::erase(node first, node end) {
    // Each container around the erased nodes gets smaller.
    for (node each = 0; each != first; ++each) {
        if (end_of(each) >= end) {
            const std::uint64_t stored =
                to_stored_extent(offset(each), extent(each) - (end - first));
            cell(each) = (cell(each) & ~(long_extent << extent_shift)) | stored;
            counts_.erase(offset(each));
        }
    }
    constexpr std::size_t cell_size = sizeof(std::uint64_t);
    std::memmove(cells_.data() + (first * cell_size), cells_.data() + (end * cell_size),
                 (size() - end) * cell_size);
    cells_.shorten(cells_.size() - ((end - first) * cell_size));
}

} // namespace keel::inline KEEL_ABI::detail
