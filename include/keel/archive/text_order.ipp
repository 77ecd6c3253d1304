#pragma once

#include <keel/archive/text_order.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/pages.hpp>

#include <array>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

ownership_walk::ownership_walk(const vector<owned_places>& owned, std::size_t count,
                               bool wants_depths) {
    // For each place, the index of its range in `owned` plus one, or zero.
    vector<std::uint32_t> ranges;
    reserve_to_fill(ranges, count);
    ranges.resize(count);
    // What is left to visit at each depth. At first, that is the gaps between the ranges.
    vector<owned_places> waiting;
    auto gap_end = static_cast<std::uint32_t>(count);
    for (auto number = static_cast<std::uint32_t>(owned.size()); number != 0; --number) {
        const owned_places& each = owned[number - 1];
        ranges[each.owner] = number;
        if (each.end != gap_end) {
            waiting.push_back({0, each.end, gap_end});
        }
        gap_end = each.first;
    }
    owned_places rest{0, 0, gap_end};
    reserve_to_fill(places, count);
    reserve_to_fill(depths, wants_depths ? count : 0);
    for (std::uint32_t depth = 0; places.size() != count;) {
        if (rest.first == rest.end) {
            rest = waiting.back();
            waiting.pop_back();
            depth -= depth != 0 ? 1 : 0;
            continue;
        }
        const std::uint32_t place = places.push_back(rest.first++);
        if (wants_depths) {
            depths.push_back(depth);
        }
        if (ranges[place] != 0) {
            waiting.push_back(detail::exchange(rest, owned[ranges[place] - 1]));
            ++depth;
        }
    }
}

position_sorter::position_sorter(std::size_t count, std::size_t ranks) : count_(count) {
    if (ranks / 8 <= count) {
        reserve_to_fill(by_rank_, ranks);
        pad(by_rank_, ranks, vacant);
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
            total += detail::exchange(each, total);
        }
        for (const keyed_place& each : others_) {
            moved[starts[static_cast<std::uint8_t>(each.key >> shift)]++] = each;
        }
        others_.swap(moved);
    }
}

} // namespace keel::inline KEEL_ABI::detail
