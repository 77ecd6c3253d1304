#pragma once

#include <keel/core/name_table.hpp>

#include <keel/core/exchange.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

const name_table::entry* name_table::find(std::string_view name) const noexcept {
    if (places_.empty()) {
        return end();
    }
    const place& found = places_[index_of(name, hash_of(name))];
    return found.hash != 0 ? &found : end();
}

name_table::insertion name_table::insert(const entry& added) {
    if (used_ >= room_in(places_.size())) {
        reserve(used_ + 1);
    }
    const std::size_t hash = hash_of(added.first);
    place& found = places_[index_of(added.first, hash)];
    const bool is_new = found.hash == 0;
    if (is_new) {
        found = {added, hash};
        ++used_;
    }
    return {&found, is_new};
}

void name_table::reserve(std::size_t count) {
    if (count <= room_in(places_.size())) {
        return;
    }
    std::size_t size = 8;
    while (room_in(size) < count) {
        size *= 2;
    }
    vector<place> other(size);
    places_.swap(other); // `other` now has the old entries
    for (const place& each : other) {
        if (each.hash != 0) {
            places_[index_of(each.first, each.hash)] = each;
        }
    }
}

void name_table::swap(name_table& other) noexcept {
    places_.swap(other.places_);
    detail::swap_values(used_, other.used_);
}

std::size_t name_table::hash_of(std::string_view name) noexcept {
    constexpr std::size_t top_bit = ~(~std::size_t{0} / 2);
    return std::hash<std::string_view>{}(name) | top_bit;
}

std::size_t name_table::index_of(std::string_view name, std::size_t hash) const noexcept {
    const std::size_t mask = places_.size() - 1;
    std::size_t index = hash & mask;
    while (places_[index].hash != 0 &&
           (places_[index].hash != hash || places_[index].first != name)) {
        index = (index + 1) & mask;
    }
    return index;
}

} // namespace keel::inline KEEL_ABI::detail
