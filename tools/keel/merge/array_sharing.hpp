#pragma once

#include "sides.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace tool::merging {

/// Where an array is mentioned: an object, and how many equal arrays that mentions before it.
using array_user = std::pair<object_id, std::size_t>;

/// Gives the user of each mention, while a message is read or written in order.
class array_users {
public:
    /// The following mentions are this object's.
    void start(object_id holder) {
        if (std::exchange(holder_, holder) != holder) {
            counts_.clear();
        }
    }

    /// All mentions inside other arrays count as one user.
    array_user next(std::size_t array) {
        return depth == 0 ? array_user{holder_, counts_[array]++} : array_user{~object_id{0}, 0};
    }

    /// How many arrays the next mention lies in.
    std::size_t depth = 0;

private:
    object_id holder_ = 0;
    std::map<std::size_t, std::size_t> counts_;
};

/// Remembers which objects share an array. Values do not say, because all arrays with equal
/// elements have one number. Objects that share one in any file share it in the result.
class array_sharing {
public:
    /// Notes that two objects, or two places of one, mention the same array.
    void join(std::size_t array, array_user one, array_user other) {
        const std::size_t first = root_of(add(array, one));
        const std::size_t second = root_of(add(array, other));
        // The older group stays the root, so that paths are short.
        parents_[std::max(first, second)] = std::min(first, second);
    }

    /// A number that the users of one array have in common. An object that shares none has none.
    [[nodiscard]] std::optional<std::size_t> group_of(std::size_t array, array_user user) const {
        const auto found = groups_.find({array, user});
        return found == groups_.end() ? std::nullopt : std::optional{root_of(found->second)};
    }

    /// Whether `join` has been called for the array.
    [[nodiscard]] bool knows(std::size_t array) const {
        const auto found = groups_.lower_bound({array, {}});
        return found != groups_.end() && found->first.first == array;
    }

private:
    std::size_t add(std::size_t array, array_user user) {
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

    std::map<std::pair<std::size_t, array_user>, std::size_t> groups_;
    std::vector<std::size_t> parents_;
};

} // namespace tool::merging
