#pragma once

#include <keel/imgui/row.hpp>

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

row_key key_inside(row_key outer, std::uint64_t part) {
    const std::uint64_t bits = (outer ^ (outer >> 31U) ^ part) * 0x9E3779B97F4A7C15U;
    return (bits ^ (bits >> 29U)) + outer + 1;
}

row_key key_inside(row_key outer, std::string_view part) {
    for (const char letter : part) {
        outer = key_inside(outer, static_cast<unsigned char>(letter));
    }
    return key_inside(outer, ~std::uint64_t{0});
}

row row::child(row_key child_key, std::string child_label) const {
    row made = showing({});
    made.key = child_key;
    made.depth = depth + 1;
    made.label = std::move(child_label);
    return made;
}

row row::showing(std::vector<cursor> others) const {
    row made;
    made.key = key;
    made.parent = this;
    made.depth = depth;
    made.label = label;
    made.targets = std::move(others);
    made.is_draft = is_draft;
    return made;
}

std::vector<cursor> parts_at(const std::vector<cursor>& wholes, std::size_t index) {
    std::vector<cursor> parts;
    parts.reserve(wholes.size());
    for (const cursor& each : wholes) {
        parts.push_back(each[index]);
    }
    return parts;
}

bool is_any_read_only(const std::vector<cursor>& places) {
    return std::ranges::any_of(places, &cursor::is_read_only);
}

std::vector<cursor> distinct(std::vector<cursor> places) {
    std::unordered_set<std::uint64_t> seen{0};
    std::erase_if(places, [&](const cursor& each) { return !seen.insert(each.identity()).second; });
    return places;
}

} // namespace keel::inline KEEL_ABI::imgui::detail
