#pragma once

#include "sequences.hpp"

#include <cstddef>
#include <optional>
#include <vector>

namespace tool::merging {

/// Three versions of a list whose elements have no identity.
struct plain_lists {
    three<key_list> keys;
    std::size_t key_count;
    key_order precedes;
    /// How many parts two elements have in common. It is zero for those without parts.
    function_ref<std::size_t(list_key, list_key)> likeness;
    /// Each version ascends by `precedes`, so the list may be a set.
    bool is_ascending = false;
    /// Equal numbers are often unrelated, as the zeros of two points are.
    bool has_numbers = false;
};

/// One element of a merged list: its key in each version, or `no_key` where that lacks it. It may
/// still be removed or edited by one branch, and edited by the other.
using list_element = three<list_key>;

inline constexpr list_key no_key = ~list_key{0};

/// Whether the element is what `changed_one` gives, because the branches do not differ about it.
inline bool is_settled(const list_element& element) noexcept {
    return element[ours] == element[base] || element[theirs] == element[base] ||
           element[ours] == element[theirs];
}

/// Aligns both branches with the base. It gives nothing if there are several ways to do that, and
/// they lead to different results.
std::optional<std::vector<list_element>> plan_list(const plain_lists& lists);

} // namespace tool::merging
