#pragma once

#include "objects.hpp"
#include "prefab_finder.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace tool::merging {

/// Says which members go with one that an instance has `$removed`. The file names only that one,
/// and its prefab says what it owns.
class removal_scope {
public:
    /// What a removal does to another member.
    enum class effect : std::uint8_t { none, removes, unknown };

    /// `instance` is the version that has the removals.
    removal_scope(workspace& work, const object& instance, prefab_finder& prefabs) noexcept
        : work_(work), instance_(instance), prefabs_(prefabs) {}

    /// Both are local ids. The prefab is read only if the ids themselves do not tell.
    effect effect_of(const std::string& removed, std::string_view member);

    /// The key of the instance's prefab.
    std::string_view key();

private:
    using prefab = detail::prefab_base;

    /// What one removal takes out of its prefab.
    struct removed_part {
        /// Null if it was not found.
        const prefab* source = nullptr;
        std::set<object_id> objects = {};
    };

    /// The objects of the prefab that the instance still has.
    const std::set<object_id>& kept_of(const prefab& source);

    workspace& work_;
    object instance_;
    prefab_finder& prefabs_;
    std::map<std::string, removed_part> parts_;
    std::map<const prefab*, std::set<object_id>> kept_;
};

} // namespace tool::merging
