#pragma once

#include <keel/codec/address_map.hpp>

#include <keel/core/pages.hpp>

#include <cstring>

namespace keel::inline KEEL_ABI::detail {

void address_map::erase_all() noexcept {
    constexpr std::size_t most_kept = 1024;
    if (entries_.size() > most_kept || entries_.size() > 16 * used_) {
        *this = {};
        return;
    }
    std::memset(static_cast<void*>(entries_.data()), 0, entries_.size() * sizeof(entry));
    used_ = 0;
}

void address_map::erase(const void* address) noexcept {
    std::size_t hole = entries_.empty() ? 0 : place_of(address);
    if (entries_.empty() || entries_[hole].address == nullptr) {
        return;
    }
    --used_;
    entries_[hole] = {};
    // A search stops at a hole, so the entries after it are inserted again.
    const std::size_t mask = entries_.size() - 1;
    for (hole = (hole + 1) & mask; entries_[hole].address != nullptr; hole = (hole + 1) & mask) {
        const entry moved = entries_[hole];
        entries_[hole] = {};
        entries_[place_of(moved.address)] = moved;
    }
}

void address_map::erase_above(std::uint32_t highest) noexcept {
    // Erasing may move another entry to a place that has been passed, so repeat until none goes.
    for (std::size_t before = used_ + 1; before != used_;) {
        before = used_;
        for (const entry& each : entries_) {
            if (each.number > highest) {
                erase(each.address);
            }
        }
    }
}

void address_map::grow() {
    const unsigned shift = shift_ - (entries_.empty() ? 4U : 2U);
    const std::size_t size = std::size_t{1} << (64U - shift);
    vector<entry> other;
    reserve_to_fill(other, size);
    other.resize(size);
    shift_ = shift;
    entries_.swap(other); // `other` now has the old entries
    for (const entry& each : other) {
        if (each.address != nullptr) {
            entries_[place_of(each.address)] = each;
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
