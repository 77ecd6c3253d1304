#pragma once

// What the bytes of an `instance_state` say.

#include <keel/core/config.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The ids of the objects inside an instance. Each is the `prefix` and then its "local" id, the one
/// that it has in the prefab's file, unless it has an alias. It refers to the text that it is
/// given.
class member_ids {
public:
    /// An object that had its id before it became part of the prefab.
    struct alias {
        std::string_view local;
        std::string_view id;
    };

    std::string_view prefix;

    /// Reads `instance_state::ids`, as far as it is sound.
    KEEL_API static member_ids read(std::string_view saved);
    [[nodiscard]] KEEL_API std::string saved() const;

    [[nodiscard]] const vector<alias>& aliases() const noexcept { return aliases_; }
    KEEL_API void add(alias added);

    /// Null if the object has none.
    [[nodiscard]] const alias* alias_of(std::string_view local) const noexcept {
        const auto* const found = aliases_.empty() ? nullptr : by_local_.find(local);
        return found != nullptr ? &aliases_[found->second] : nullptr;
    }

    [[nodiscard]] KEEL_API std::string id_of(std::string_view local) const;

    /// Empty if no object inside could have this id.
    [[nodiscard]] KEEL_API std::string_view local_of(std::string_view id) const noexcept;

    /// Whether the prefix is the one that an instance with this id gets.
    [[nodiscard]] bool has_prefix_of(std::string_view root) const noexcept {
        return prefix.size() == root.size() + 1 && prefix.starts_with(root) && prefix.back() == '/';
    }

private:
    vector<alias> aliases_;
    name_table by_local_;
    name_table by_id_;
};

/// What an instance must remember that its objects do not show. Most have nothing. It refers to the
/// text that it is given.
struct instance_notes {
    /// A difference from the prefab that `on_loaded` has made, by its name and its value's hash.
    struct hook_write {
        std::string_view name;
        std::uint64_t hash;
    };

    /// The names of the overrides that have the prefab's own value.
    name_list pins;
    vector<hook_write> hook_writes;
    /// The overrides that have no place in the prefab, as `park` writes them.
    std::string_view orphans;
    /// In the same form, those that `on_loaded` has overwritten.
    std::string_view overwritten;

    /// Reads `instance_state::notes`, as far as they are sound.
    KEEL_API static instance_notes read(std::string_view saved);
    [[nodiscard]] KEEL_API std::string saved() const;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/state.ipp>
#endif
