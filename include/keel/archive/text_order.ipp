#pragma once

#include <keel/archive/text_order.hpp>

#include <keel/core/pages.hpp>

#include <array>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

ownership_walk::ownership_walk(const vector<owned_places>& owned, std::size_t count)
    : owned_(owned) {
    reserve_to_fill(ranges_, count);
    ranges_.resize(count);
    std::uint32_t number = 0;
    for (const owned_places& each : owned) {
        ranges_[each.owner] = ++number;
    }
}

void ownership_walk::change_range() {
    if (entered_ != 0) {
        outer_.push_back(rest_);
        rest_ = {owned_[entered_ - 1].first, owned_[entered_ - 1].end};
    }
    while (rest_.first == rest_.end) {
        if (!outer_.empty()) {
            rest_ = outer_.back();
            outer_.pop_back();
        } else {
            rest_.first = gaps_ == 0 ? 0 : owned_[gaps_ - 1].end;
            rest_.end = gaps_ < owned_.size() ? owned_[gaps_].first
                                              : static_cast<std::uint32_t>(ranges_.size());
            ++gaps_;
        }
    }
}

position_sorter::position_sorter(std::size_t count, std::size_t ranks) : count_(count) {
    if (ranks / 8 <= count) {
        reserve_to_fill(by_rank_, ranks);
        by_rank_.resize(ranks, vacant);
    }
}

vector<std::uint32_t> position_sorter::sorted() {
    if (others_.empty() && by_rank_.size() == count_) {
        return std::move(by_rank_);
    }
    sort_others();
    vector<std::uint32_t> order;
    reserve_to_fill(order, count_);
    std::size_t rank = 0;
    others_.push_back({~std::uint64_t{0}, vacant}); // brings the last ranks
    for (const keyed_place& each : others_) {
        for (; rank < by_rank_.size() && rank <= each.key >> 32U; ++rank) {
            if (by_rank_[rank] != vacant) {
                order.push_back(by_rank_[rank]);
            }
        }
        if (each.place != vacant) {
            order.push_back(each.place);
        }
    }
    return order;
}

void position_sorter::sort_others() {
    std::uint64_t differing = 0;
    for (const keyed_place& each : others_) {
        differing |= each.key ^ others_[0].key;
    }
    vector<keyed_place> moved(others_.size());
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (static_cast<std::uint8_t>(differing >> shift) == 0) {
            continue;
        }
        std::array<std::uint32_t, 256> starts{};
        for (const keyed_place& each : others_) {
            ++starts[static_cast<std::uint8_t>(each.key >> shift)];
        }
        std::uint32_t total = 0;
        for (std::uint32_t& each : starts) {
            total += std::exchange(each, total);
        }
        for (const keyed_place& each : others_) {
            moved[starts[static_cast<std::uint8_t>(each.key >> shift)]++] = each;
        }
        others_.swap(moved);
    }
}

} // namespace keel::inline KEEL_ABI::detail
