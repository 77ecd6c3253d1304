#pragma once

#include <keel/codec/ownership.hpp>

#include <keel/core/exchange.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

void ownership::set_waiting(node which, bool is_waiting) noexcept {
    if (which < owners_.size() &&
        detail::exchange(owners_[which].is_waiting, is_waiting) != is_waiting && is_counting_) {
        count_edges(owners_[which], is_waiting ? 1 : -1);
    }
}

void ownership::trace(node start, vector<node>& reached) {
    /// A node on the path of the search, and the next of its edges to follow.
    struct visit {
        node owner;
        std::size_t next_edge;
    };
    vector<visit> trail;
    const auto enter = [&](node next) {
        if (is_waiting(next)) {
            trail.push_back({next, owners_[next].first});
            set_waiting(next, false);
        }
    };
    enter(start);
    while (!trail.empty()) {
        if (auto& [current, edge] = trail.back(); edge != owners_[current].end) {
            enter(edges_[edge++]);
        } else {
            reached.reserve_to_fill(reached.size() + 1);
            reached.push_back(current);
            trail.pop_back();
        }
    }
}

vector<ownership::node> ownership::still_owned(const vector<node>& leaving) {
    if (!detail::exchange(is_counting_, true)) {
        make_counts(0);
        for (const owner_entry& each : owners_) {
            count_edges(each, each.is_waiting ? 1 : 0);
        }
    }
    for (const node each : leaving) {
        set_waiting(each, false);
    }
    vector<node> found;
    for (const node each : leaving) {
        if (each < waiting_owners_.size() && waiting_owners_[each] != 0) {
            found.push_back(each);
        }
    }
    for (const node each : leaving) {
        set_waiting(each, true);
    }
    return found;
}

void ownership::tidy() {
    noted_.clear();
    if (edges_.size() <= (2 * edges_kept_) + owners_.size()) {
        return;
    }
    vector<node> kept;
    for (owner_entry& each : owners_) {
        const std::size_t first = kept.size();
        if (each.is_waiting) {
            kept.append(edges_.begin() + each.first, edges_.begin() + each.end);
        }
        each = {first, kept.size(), each.is_waiting};
    }
    edges_ = std::move(kept);
    edges_kept_ = edges_.size();
}

void ownership::add(node owner, std::size_t mark) {
    owners_.reserve_to_fill(owner + 1);
    edges_.reserve_to_fill(edges_.size() + noted_.size() - mark);
    owners_.resize(owner < owners_.size() ? owners_.size() : owner + 1);
    const std::size_t first = edges_.size();
    edges_.append(noted_.begin() + mark, noted_.end());
    noted_.resize(mark);
    if (is_counting_) [[unlikely]] {
        make_counts(first);
        set_waiting(owner, false);
        count_edges({first, edges_.size()}, 1);
    }
    owners_[owner] = {first, edges_.size(), true};
}

void ownership::make_counts(std::size_t first) {
    for (; first != edges_.size(); ++first) {
        if (edges_[first] >= waiting_owners_.size()) {
            waiting_owners_.resize(edges_[first] + 1);
        }
    }
}

void ownership::count_edges(const owner_entry& owner, std::ptrdiff_t change) noexcept {
    for (std::size_t edge = owner.first; edge != owner.end; ++edge) {
        waiting_owners_[edges_[edge]] += change;
    }
}

} // namespace keel::inline KEEL_ABI::detail
