#include "sequences.hpp"

#include <keel/core/sort.hpp>

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <utility>

namespace tool::merging {
namespace {

/// Pairs the equal starts and ends of a hunk, and takes them out of it.
void trim(std::span<const list_key> olds, std::span<const list_key> news, hunk& part,
          std::vector<std::size_t>& partners) {
    const auto has_both = [&] { return part.old_size() != 0 && part.new_size() != 0; };
    while (has_both() && olds[part.old_first] == news[part.new_first]) {
        partners[part.old_first++] = part.new_first++;
    }
    while (has_both() && olds[part.old_end - 1] == news[part.new_end - 1]) {
        partners[--part.old_end] = --part.new_end;
    }
}

/// Aligns the elements of a hunk that each list has once. If there are none, it aligns all.
void align_rare(std::span<const list_key> olds, std::span<const list_key> news, const hunk& part,
                std::vector<std::size_t>& partners) {
    const std::array lists{olds.subspan(part.old_first, part.old_size()),
                           news.subspan(part.new_first, part.new_size())};
    std::unordered_map<list_key, std::array<std::size_t, 2>> counts;
    for (const std::size_t list : {0U, 1U}) {
        for (const list_key each : lists[list]) {
            ++counts[each][list];
        }
    }
    constexpr std::array<std::size_t, 2> once{1, 1};
    const bool has_rare =
        std::ranges::any_of(counts, [&](const auto& each) { return each.second == once; });
    std::array<detail::vector<std::uint64_t>, 2> chosen;
    std::array<std::vector<std::size_t>, 2> indices;
    for (const std::size_t list : {0U, 1U}) {
        for (std::size_t index = 0; index < lists[list].size(); ++index) {
            if (!has_rare || counts[lists[list][index]] == once) {
                chosen[list].push_back(lists[list][index]);
                indices[list].push_back(index);
            }
        }
    }
    const detail::vector<std::size_t> found = detail::align(chosen[0], chosen[1]);
    for (std::size_t index = 0; index < found.size(); ++index) {
        if (found[index] != no_partner) {
            partners[part.old_first + indices[0][index]] =
                part.new_first + indices[1][found[index]];
        }
    }
}

template <class Test>
key_list filtered(const key_list& list, Test is_wanted) {
    key_list wanted;
    std::ranges::copy_if(list, std::back_inserter(wanted), is_wanted);
    return wanted;
}

/// One call of `merge_orders`. It first orders the elements that all three lists have, and then
/// inserts the others among them.
class order_merger {
public:
    order_merger(const three<key_list>& lists, const std::vector<bool>& kept, side winner,
                 key_order precedes)
        : lists_(lists), kept_(kept), winner_(winner), precedes_(precedes),
          positions_(for_each_side([&](side each) { return positions_in(lists[each], size()); })) {}

    merged_order run() {
        const auto is_common = [&](list_key each) {
            return kept_[each] && positions_[base][each] != no_partner &&
                   positions_[ours][each] != no_partner && positions_[theirs][each] != no_partner;
        };
        const key_list common = order_common(
            for_each_side([&](side each) { return filtered(lists_[each], is_common); }));
        key_list all = weave(common, true, [&](side, list_key each) { return kept_[each]; });
        return {std::move(all), std::move(disputed_)};
    }

private:
    /// Where a branch wants an element: before the element `gap` of the fixed ones. Within a gap,
    /// `rank` orders those that followed different elements of the base.
    struct placement {
        std::size_t gap;
        std::size_t rank;
        list_key what;
    };

    [[nodiscard]] std::size_t size() const noexcept { return kept_.size(); }

    key_list order_common(const three<key_list>& common) {
        if (common[ours] == common[base] || common[theirs] == common[base] ||
            common[ours] == common[theirs]) {
            return changed_one(common);
        }
        three<std::vector<bool>> is_moved;
        for (const side branch : branches) {
            is_moved[branch].resize(size());
            const std::vector<std::size_t> partners = match_equal(common[base], common[branch]);
            for (std::size_t index = 0; index < partners.size(); ++index) {
                is_moved[branch][common[base][index]] = partners[index] == no_partner;
            }
        }
        const key_list still = filtered(common[base], [&](list_key each) {
            return !is_moved[ours][each] && !is_moved[theirs][each];
        });
        const key_list merged =
            weave(still, false, [&](side branch, list_key each) { return is_moved[branch][each]; });
        // Two moves may each rest on an element that the other has moved, and so undo each other.
        const std::vector<std::size_t> now = positions_in(merged, size());
        for (const side branch : branches) {
            for (std::size_t index = 1; disputed_.empty() && index < common[branch].size();
                 ++index) {
                const list_key first = common[branch][index - 1];
                const list_key second = common[branch][index];
                if (positions_[base][first] > positions_[base][second] &&
                    now[first] > now[second]) {
                    disputed_ = {first, second};
                }
            }
        }
        return disputed_.empty() ? merged : common[winner_];
    }

    template <class Test>
    std::vector<placement> place(side branch, const std::vector<std::size_t>& fixed,
                                 std::size_t last_gap, bool may_append, Test is_placed) const {
        const key_list& list = lists_[branch];
        std::size_t appended = list.size();
        while (may_append && appended != 0 && positions_[base][list[appended - 1]] == no_partner) {
            --appended;
        }
        std::vector<placement> placed;
        placement next{};
        for (std::size_t index = 0; index < list.size(); ++index) {
            next.what = list[index];
            if (index >= appended) {
                next = {last_gap, no_partner, next.what};
            }
            if (fixed[next.what] != no_partner) {
                next.gap = fixed[next.what] + 1;
            } else if (is_placed(branch, next.what)) {
                placed.push_back(next);
            }
            if (positions_[base][next.what] != no_partner) {
                next.rank = positions_[base][next.what] + 1;
            }
        }
        detail::sort(placed, [](const placement& left, const placement& right) {
            return left.gap < right.gap;
        });
        return placed;
    }

    /// Inserts the elements that each branch `is_placed` among the `fixed` ones.
    template <class Test>
    key_list weave(const key_list& fixed, bool may_append, Test is_placed) {
        const std::vector<std::size_t> indices = positions_in(fixed, size());
        three<std::vector<placement>> placed;
        std::vector<std::size_t> ranks(size(), no_partner);
        for (const side branch : branches) {
            placed[branch] = place(branch, indices, fixed.size(), may_append, is_placed);
            for (const placement& each : placed[branch]) {
                ranks[each.what] = std::min(ranks[each.what], each.rank);
            }
        }
        drop_disputed(placed[winner_], placed[opposite(winner_)]);
        const auto comes_first = [&](list_key one, list_key other) {
            return ranks[one] != ranks[other] ? ranks[one] < ranks[other] : precedes_(one, other);
        };
        key_list all;
        three<std::size_t> next{};
        for (std::size_t gap = 0; gap <= fixed.size(); ++gap) {
            three<key_list> runs;
            for (const side branch : branches) {
                for (std::size_t& at = next[branch];
                     at < placed[branch].size() && placed[branch][at].gap == gap; ++at) {
                    runs[branch].push_back(placed[branch][at].what);
                }
            }
            if (!runs[ours].empty() || !runs[theirs].empty()) {
                const key_list joined = join_runs(runs[ours], runs[theirs], comes_first);
                all.insert(all.end(), joined.begin(), joined.end());
            }
            if (gap != fixed.size()) {
                all.push_back(fixed[gap]);
            }
        }
        return all;
    }

    /// Takes from the loser each element that the winner has in another gap, or in another order.
    void drop_disputed(const std::vector<placement>& winning, std::vector<placement>& losing) {
        std::vector<std::size_t> indices(size(), no_partner);
        for (std::size_t index = 0; index < winning.size(); ++index) {
            indices[winning[index].what] = index;
        }
        std::vector<placement> left;
        std::size_t last = 0;
        for (const placement& each : losing) {
            const std::size_t index = indices[each.what];
            if (index != no_partner && (winning[index].gap != each.gap || index < last)) {
                disputed_.push_back(each.what);
                continue;
            }
            last = index == no_partner ? last : index;
            left.push_back(each);
        }
        losing = std::move(left);
    }

    const three<key_list>& lists_;
    const std::vector<bool>& kept_;
    side winner_;
    key_order precedes_;
    three<std::vector<std::size_t>> positions_;
    key_list disputed_;
};

} // namespace

std::vector<std::size_t> positions_in(const key_list& list, std::size_t count) {
    std::vector<std::size_t> positions(count, no_partner);
    for (std::size_t index = 0; index < list.size(); ++index) {
        positions[list[index]] = index;
    }
    return positions;
}

std::vector<std::size_t> match_equal(std::span<const list_key> olds,
                                     std::span<const list_key> news) {
    // Each round looks at every element that is left, so their number is bounded.
    constexpr int rounds = 6;
    std::vector<std::size_t> partners(olds.size(), no_partner);
    std::size_t paired = 0;
    for (int round = 0; round < rounds; ++round) {
        for (hunk part : hunks_of(partners, news.size())) {
            trim(olds, news, part, partners);
            if (part.old_size() != 0 && part.new_size() != 0) {
                align_rare(olds, news, part, partners);
            }
        }
        const auto unpaired = static_cast<std::size_t>(std::ranges::count(partners, no_partner));
        if (std::exchange(paired, olds.size() - unpaired) == olds.size() - unpaired) {
            break;
        }
    }
    return partners;
}

std::vector<hunk> hunks_of(const std::vector<std::size_t>& partners, std::size_t count) {
    std::vector<hunk> all;
    hunk next{};
    for (std::size_t index = 0; index <= partners.size(); ++index) {
        next.old_end = index;
        next.new_end = index == partners.size() ? count : partners[index];
        if (next.new_end == no_partner) {
            continue;
        }
        if (next.old_size() != 0 || next.new_size() != 0) {
            all.push_back(next);
        }
        next.old_first = index + 1;
        next.new_first = next.new_end + 1;
    }
    return all;
}

key_list join_runs(const key_list& one, const key_list& other, key_order precedes) {
    if (one.empty() || other.empty()) {
        return one.empty() ? other : one;
    }
    // The matching may depend on which list comes first, so that must not depend on the sides.
    if (std::ranges::lexicographical_compare(other, one, precedes)) {
        return join_runs(other, one, precedes);
    }
    key_list joined;
    const auto append = [&](std::span<const list_key> keys) {
        joined.insert(joined.end(), keys.begin(), keys.end());
    };
    std::size_t done = 0;
    for (const hunk& each : hunks_of(match_equal(one, other), other.size())) {
        append(std::span{one}.subspan(done, each.old_first - done));
        done = each.old_end;
        std::span first = std::span{one}.subspan(each.old_first, each.old_size());
        std::span second = std::span{other}.subspan(each.new_first, each.new_size());
        if (!first.empty() && !second.empty() && precedes(second[0], first[0])) {
            std::swap(first, second);
        }
        append(first);
        append(second);
    }
    append(std::span{one}.subspan(done));
    return joined;
}

merged_order merge_orders(const three<key_list>& lists, const std::vector<bool>& kept, side winner,
                          key_order precedes) {
    return order_merger{lists, kept, winner, precedes}.run();
}

std::vector<bool> survivors_of(const three<key_list>& lists, std::size_t count) {
    std::vector<three<bool>> has(count);
    for (const side each : all_sides) {
        for (const list_key listed : lists[each]) {
            has[listed][each] = true;
        }
    }
    std::vector<bool> kept(count);
    std::transform(has.begin(), has.end(), kept.begin(), survives);
    return kept;
}

std::vector<std::string_view> merge_names(const three<std::vector<std::string_view>>& lists,
                                          bool keeps_all) {
    key_table names;
    three<key_list> keys;
    for (const side each : all_sides) {
        for (const std::string_view name : lists[each]) {
            keys[each].push_back(names.key_of(name));
        }
    }
    const std::vector<bool> kept =
        keeps_all ? std::vector<bool>(names.size(), true) : survivors_of(keys, names.size());
    const auto by_text = [&](list_key one, list_key other) { return names[one] < names[other]; };
    // Where both have moved a name, the result must not depend on which side is ours.
    const side winner = lists[ours] < lists[theirs] ? ours : theirs;
    std::vector<std::string_view> merged;
    for (const list_key each : merge_orders(keys, kept, winner, by_text).keys) {
        merged.push_back(names[each]);
    }
    return merged;
}

} // namespace tool::merging
