#pragma once

#include "sides.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace tool::merging {

/// Remembers which objects share an array. Values do not say, because all arrays with equal
/// elements have one number. Objects that share one in any file share it in the result.
class array_sharing {
public:
    /// Stands for the user of an array that lies inside another.
    static constexpr object_id inside_array = ~object_id{0};

    /// Notes that two objects, or two places of one, mention the same array.
    void join(std::size_t array, object_id one, object_id other) {
        const std::size_t first = root_of(add(array, one));
        const std::size_t second = root_of(add(array, other));
        // The older group stays the root, so that paths are short.
        parents_[std::max(first, second)] = std::min(first, second);
    }

    /// A number that the users of one array have in common. An object that shares none has none.
    [[nodiscard]] std::optional<std::size_t> group_of(std::size_t array, object_id user) const {
        const auto found = groups_.find({array, user});
        return found == groups_.end() ? std::nullopt : std::optional{root_of(found->second)};
    }

    /// Whether `join` has been called for the array.
    [[nodiscard]] bool knows(std::size_t array) const {
        const auto found = groups_.lower_bound({array, 0});
        return found != groups_.end() && found->first.first == array;
    }

private:
    std::size_t add(std::size_t array, object_id user) {
        const auto [entry, is_new] = groups_.try_emplace({array, user}, parents_.size());
        if (is_new) {
            parents_.push_back(entry->second);
        }
        return entry->second;
    }

    [[nodiscard]] std::size_t root_of(std::size_t group) const noexcept {
        while (parents_[group] != group) {
            group = parents_[group];
        }
        return group;
    }

    std::map<std::pair<std::size_t, object_id>, std::size_t> groups_;
    std::vector<std::size_t> parents_;
};

} // namespace tool::merging
