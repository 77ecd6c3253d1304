#include "ownership.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <utility>

namespace tool::merging {
namespace {

/// Tarjan's search for strongly connected components, without recursion.
class ring_finder {
public:
    explicit ring_finder(std::span<const object> objects)
        : starts_(objects.size() + 2), found_(objects.size()), lowest_(objects.size()),
          is_open_(objects.size()), rings_(objects.size()) {
        const auto for_each_edge = [&](auto visit) {
            for (const object& owner : objects) {
                for (const mention& each : owner.mentions) {
                    if (each.role == mention::kind::owns) {
                        visit(each.member != 0 ? each.member : owner.number, each.target);
                    }
                }
            }
        };
        for_each_edge([&](object_id from, object_id) { ++starts_[std::size_t{from} + 2]; });
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        targets_.resize(starts_.back());
        for_each_edge([&](object_id from, object_id to) { targets_[starts_[from + 1]++] = to; });
    }

    std::vector<std::uint32_t> run() {
        for (object_id first = 0; first < found_.size(); ++first) {
            if (found_[first] == 0) {
                enter(first);
            }
            while (!path_.empty()) {
                advance();
            }
        }
        return std::move(rings_);
    }

private:
    void enter(object_id number) {
        found_[number] = lowest_[number] = ++count_;
        is_open_[number] = true;
        open_.push_back(number);
        path_.emplace_back(number, starts_[number]);
    }

    void advance() {
        const auto [number, edge] = path_.back();
        if (edge != starts_[number + 1]) {
            ++path_.back().second;
            const object_id target = targets_[edge];
            rings_[number] = target == number ? found_[number] : rings_[number];
            if (found_[target] == 0) {
                enter(target);
            } else if (is_open_[target]) {
                lowest_[number] = std::min(lowest_[number], found_[target]);
            }
            return;
        }
        path_.pop_back();
        if (lowest_[number] != found_[number]) {
            std::uint32_t& above = lowest_[path_.back().first];
            above = std::min(above, lowest_[number]);
            return;
        }
        const bool is_ring = open_.back() != number;
        while (is_open_[number]) {
            is_open_[open_.back()] = false;
            rings_[open_.back()] = is_ring ? found_[number] : rings_[number];
            open_.pop_back();
        }
    }

    /// What object `n` owns is in `targets_`, from `starts_[n]` to `starts_[n + 1]`.
    std::vector<std::size_t> starts_;
    std::vector<object_id> targets_;
    /// When each object was found, from 1, and the earliest open one that it reaches.
    std::vector<std::uint32_t> found_;
    std::vector<std::uint32_t> lowest_;
    std::uint32_t count_ = 0;
    /// The objects whose component is not complete.
    std::vector<object_id> open_;
    std::vector<bool> is_open_;
    /// The objects that are being searched, each with its next edge.
    std::vector<std::pair<object_id, std::size_t>> path_;
    std::vector<std::uint32_t> rings_;
};

} // namespace

ownership::ownership(std::span<const object> objects)
    : parents(objects.size(), nobody), counts(objects.size()) {
    parents[root_number] = root_number;
    for (std::vector<object_id> pending{root_number}; !pending.empty();) {
        const object& owner = objects[pending.back()];
        pending.pop_back();
        for (const mention& each : owner.mentions) {
            counts[each.target] += each.role == mention::kind::owns ? 1U : 0U;
            if (each.role != mention::kind::observes && !is_reached(each.target) &&
                objects[each.target]) {
                parents[each.target] = owner.number;
                pending.push_back(each.target);
            }
        }
    }
}

std::vector<gain> gains_of(const version& old, const version& now) {
    std::vector<gain> all;
    for (const object& each : now.objects) {
        const std::span<const mention> before = old.objects[each.number].mentions;
        if (!each || std::ranges::equal(each.mentions, before)) {
            continue;
        }
        std::vector<mention> olds{before.begin(), before.end()};
        std::vector<mention> news{each.mentions.begin(), each.mentions.end()};
        std::ranges::sort(olds);
        std::ranges::sort(news);
        std::vector<mention> added;
        std::ranges::set_difference(news, olds, std::back_inserter(added));
        for (const mention& one : added) {
            if (one.role != mention::kind::lists) {
                all.push_back({each.number, one});
            }
        }
    }
    return all;
}

std::vector<std::uint32_t> find_rings(std::span<const object> objects) {
    return ring_finder{objects}.run();
}

} // namespace tool::merging
