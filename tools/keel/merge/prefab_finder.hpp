#pragma once

#include "files.hpp"

#include <keel/instance/prefab_base.hpp>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tool::merging {

/// Reads the prefabs that a merge needs from the disk. Only a prefab says which of an instance's
/// members lie inside another.
class prefab_finder {
public:
    /// It refers to `options`.
    explicit prefab_finder(const merge_options& options) noexcept : options_(options) {}

    /// The prefab with this key that has this member. It is null if no folder has one that loads.
    const keel::detail::prefab_base* find(std::string_view key, std::string_view member);

    /// The keys that `find` was asked for, and for which no folder has a prefab that loads.
    [[nodiscard]] std::vector<std::string> missing_keys() const;

private:
    const merge_options& options_;
    /// For each key, the prefabs that it leads to from the folders.
    std::map<std::string, std::vector<keel::detail::base_ptr>> known_;
};

} // namespace tool::merging
