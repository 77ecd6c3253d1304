#pragma once

// What the fields of an instance mean. docs/format.md has their grammar.

#include "objects.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace tool::merging {

inline constexpr std::string_view removed_word = "$removed";
inline constexpr std::string_view moved_word = "$moved";

/// Whether a local id is `outer`, or that of an object inside the nested instance `outer`.
inline bool is_within(std::string_view id, std::string_view outer) noexcept {
    return id.starts_with(outer) && (id.size() == outer.size() || id[outer.size()] == '/');
}

/// The parts of an override's name, such as `lid: position.x`.
struct override_name {
    /// Without quotes. It is empty for the instance's root.
    std::string local_id;
    /// `position`, `.x`; or `stock`, `["gold"]`. A key has no `+` or `-` before it.
    std::vector<std::string> steps;

    /// Whether it is `$removed`, `$moved` or another of keel's own words.
    [[nodiscard]] bool is(std::string_view word) const noexcept {
        return steps.size() == 1 && steps[0] == word;
    }
};

override_name parse_override(std::string_view name);

/// Whether an instance that lacks this field has an empty list or map there.
bool is_empty_if_absent(std::string_view name);

/// An object inside an instance, for which the file has a stub.
struct member {
    object_id stub;
    std::string_view local_id;
};

/// The stubs that an instance lists.
std::vector<member> members_of(workspace& work, const object& instance);

} // namespace tool::merging
