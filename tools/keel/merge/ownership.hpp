#pragma once

#include "workspace.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace tool::merging {

/// Who owns whom, among the objects of one version. All lists go by number.
struct ownership {
    static constexpr object_id nobody = ~object_id{0};

    explicit ownership(std::span<const object> objects);

    [[nodiscard]] bool is_reached(object_id number) const noexcept {
        return parents[number] != nobody;
    }

    /// The owner through which the root reaches the object first, or `nobody`.
    std::vector<object_id> parents;
    /// How many handles of reached objects own it. An instance's list of stubs does not count.
    std::vector<std::uint32_t> counts;
};

/// A handle or a wire that a branch has, and the same object of the base lacks.
struct gain {
    object_id holder;
    mention what;
};

/// All of those, but for an instance's list of stubs.
std::vector<gain> gains_of(const version& old, const version& now);

/// For each object that owns itself through others or directly, a number above zero that those of
/// its ring share. What an override puts into a member counts as owned by that member.
std::vector<std::uint32_t> find_rings(std::span<const object> objects);

} // namespace tool::merging
