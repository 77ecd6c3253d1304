#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/stream/schema.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Finds the program's field, enumerator or alternative for each of a file's.

namespace keel::inline KEEL_ABI::detail {

inline constexpr std::size_t unpaired = ~std::size_t{0};

using name_list = std::vector<std::string_view>;

inline const std::string_view* find_name(const name_list& names, std::string_view name) noexcept {
    const auto found = std::find(names.begin(), names.end(), name);
    return found == names.end() ? nullptr : &*found;
}

/// For each saved name, the position of its partner, or `unpaired`. No two have one partner.
inline std::vector<std::size_t> pair_names(const name_list& saved, const name_list& current,
                                           std::span<const shape* const> owners) {
    const auto in = [](const name_list& names) {
        return [&names](std::string_view name) { return find_name(names, name); };
    };
    // The program may have given an old name to something new. A file from before the renaming is
    // one that has none of the later names.
    const auto is_superseded = [&](std::string_view name) {
        return std::any_of(owners.begin(), owners.end(), [&](const shape* owner) {
            return std::any_of(
                owner->renamings.begin(), owner->renamings.end(), [&](const renaming& each) {
                    return each.old_name == name &&
                           find_renamed(each.new_name, owners, in(saved)) == nullptr &&
                           find_renamed(each.new_name, owners, in(current)) != nullptr;
                });
        });
    };
    std::vector<std::size_t> partners;
    std::vector<bool> is_taken(current.size());
    for (const std::string_view original : saved) {
        const std::size_t index = partners.size();
        const auto* const found = find_renamed(original, owners, [&](std::string_view name) {
            if (is_superseded(name) && (name == original || find_name(saved, name) == nullptr)) {
                return static_cast<const std::string_view*>(nullptr);
            }
            // In an unchanged type it is in the same place.
            return index < current.size() && current[index] == name ? &current[index]
                                                                    : find_name(current, name);
        });
        const auto partner =
            found == nullptr ? unpaired : static_cast<std::size_t>(found - current.data());
        const bool is_free = partner != unpaired && !is_taken[partner];
        partners.push_back(is_free ? partner : unpaired);
        if (is_free) {
            is_taken[partner] = true;
        }
    }
    return partners;
}

/// An alternative is known by its label, and among equal labels by its order. Failing that, a
/// number or a handle may have changed its type where it stands.
inline std::vector<std::size_t> pair_alternatives(const saved_type& saved, const shape& current) {
    std::vector<std::string> untaken;
    untaken.reserve(current.labels.size());
    for (const label_source label : current.labels) {
        untaken.push_back(label());
    }
    std::vector<std::size_t> partners;
    for (const saved_type& choice : saved.parts) {
        const auto found = std::find(untaken.begin(), untaken.end(), choice.name);
        const bool exists = found != untaken.end() && !found->empty();
        partners.push_back(exists ? static_cast<std::size_t>(found - untaken.begin()) : unpaired);
        if (exists) {
            found->clear();
        }
    }
    for (std::size_t index = 0; index < partners.size() && index < untaken.size(); ++index) {
        const type_code was = saved.parts[index].code;
        const shape& now = current.parts[index]();
        const bool is_alike =
            (is_number(was) && is_number(now.code)) || (is_handle(was) && was == now.code);
        if (partners[index] == unpaired && !untaken[index].empty() && is_alike &&
            now.name.empty()) {
            partners[index] = index;
        }
    }
    return partners;
}

} // namespace keel::inline KEEL_ABI::detail
