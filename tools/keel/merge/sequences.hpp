#pragma once

// Merges of sequences whose elements have been replaced by small numbers, called keys. Equal
// elements have equal keys.

#include "sides.hpp"

#include <keel/patch/alignment.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace tool::merging {

using detail::no_partner;

using list_key = std::uint32_t;
using key_list = std::vector<list_key>;

/// Says whether one element belongs before another, when nothing else decides. It must not depend
/// on which side is ours.
using key_order = function_ref<bool(list_key, list_key)>;

/// Gives out keys from 0. The texts must outlive it.
class key_table {
public:
    list_key key_of(std::string_view text) {
        const auto [entry, is_new] = keys_.insert({text, texts_.size()});
        if (is_new) {
            texts_.push_back(text);
        }
        return static_cast<list_key>(entry->second);
    }

    [[nodiscard]] std::string_view operator[](list_key which) const noexcept {
        return texts_[which];
    }
    [[nodiscard]] std::size_t size() const noexcept { return texts_.size(); }

private:
    name_table keys_;
    std::vector<std::string_view> texts_;
};

/// For each key below `count`, its last index in the list, or `no_partner`.
std::vector<std::size_t> positions_in(const key_list& list, std::size_t count);

/// `detail::align` for lists that may repeat elements often. It pairs equal starts and ends first,
/// then the elements that each list has once, and then does the same between those.
std::vector<std::size_t> match_equal(std::span<const list_key> olds,
                                     std::span<const list_key> news);

/// The elements that two lists have between two that are paired.
struct hunk {
    std::size_t old_first;
    std::size_t old_end;
    std::size_t new_first;
    std::size_t new_end;

    [[nodiscard]] std::size_t old_size() const noexcept { return old_end - old_first; }
    [[nodiscard]] std::size_t new_size() const noexcept { return new_end - new_first; }
};

/// The hunks that are not empty. `count` is the length of the new list.
std::vector<hunk> hunks_of(const std::vector<std::size_t>& partners, std::size_t count);

/// Joins what two branches have inserted at one place. What both have is there once, and each
/// branch's other neighbours stay together.
key_list join_runs(const key_list& one, const key_list& other, key_order precedes);

struct merged_order {
    key_list keys;
    /// The elements that the branches put in different places. Each has the winner's place.
    key_list disputed;
};

/// Merges lists that repeat no key. The result has the keys that are `kept` and that a branch
/// lists. An appended element stays at the end, and any other follows its nearest predecessor.
merged_order merge_orders(const three<key_list>& lists, const std::vector<bool>& kept, side winner,
                          key_order precedes);

/// For each key below `count`, whether it `survives` in the lists.
std::vector<bool> survivors_of(const three<key_list>& lists, std::size_t count);

/// Merges lists of distinct names whose order cannot clash. With `keeps_all`, a name stays even if
/// one branch has removed it.
std::vector<std::string_view> merge_names(const three<std::vector<std::string_view>>& lists,
                                          bool keeps_all = false);

} // namespace tool::merging
