#pragma once

#include "objects.hpp"
#include "prefab_finder.hpp"

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

namespace tool::merging {

/// Says which members go with one that an instance has `$removed`. The file names only that one,
/// and its prefab says what it owns.
class removal_scope {
public:
    /// `instance` is the version that has the removals.
    removal_scope(workspace& work, const object& instance, prefab_finder& prefabs) noexcept
        : work_(work), instance_(instance), prefabs_(prefabs) {}

    /// The local ids of the members that go with this one. There are none if no prefab that has it
    /// is found.
    std::vector<std::string_view> owned_by(std::string_view removed);

private:
    using prefab = detail::prefab_base;

    /// The key of the instance's prefab.
    std::string_view key();

    /// The objects of the prefab that the instance still has.
    const std::set<object_id>& kept_of(const prefab& source);

    workspace& work_;
    object instance_;
    prefab_finder& prefabs_;
    std::optional<std::string_view> key_;
    std::map<const prefab*, std::set<object_id>> kept_;
};

} // namespace tool::merging
