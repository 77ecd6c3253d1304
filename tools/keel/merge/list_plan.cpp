#include "list_plan.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

namespace tool::merging {
namespace {

/// Why it is not sure what a branch has done to an element of the base.
enum class doubt : std::uint8_t {
    none,
    /// Other elements stand in its place, and any of them may be its edited form.
    replaced,
    /// Its value is now elsewhere, or the value in its place was elsewhere.
    moved,
};

/// One way to explain how a branch came from the base.
struct reading {
    /// For each element of the base, the index of its equal or edited form, or `no_partner`.
    std::vector<std::size_t> partners;
    std::vector<doubt> doubts = {};
    /// The new elements, by the index of the base's element that they precede.
    std::map<std::size_t, key_list> insertions = {};
};

/// Comparing every element of a hunk with every other is worth at most this many comparisons.
constexpr std::size_t most_comparisons = 4096;

/// One call of `plan_list`.
class list_planner {
public:
    using plan = std::optional<std::vector<list_element>>;

    explicit list_planner(const plain_lists& lists) : lists_(lists), olds_(lists.keys[base]) {}

    plan run() {
        const bool has_one_length =
            lists_.keys[ours].size() == olds_.size() && lists_.keys[theirs].size() == olds_.size();
        three<reading> forward;
        three<reading> backward;
        three<reading> in_place;
        bool is_in_place = true;
        for (const side branch : branches) {
            const key_list& news = lists_.keys[branch];
            const std::vector<std::size_t> equal = match_equal(olds_, news);
            if (news.size() == olds_.size()) {
                in_place[branch] = read_in_place(news);
            }
            const bool is_simpler =
                news.size() == olds_.size() &&
                differences(news) < cost(equal, news) + (has_one_length ? 1 : 0);
            forward[branch] = is_simpler ? in_place[branch] : read(equal, news);
            backward[branch] = is_simpler ? in_place[branch] : read(match_backward(news), news);
            is_in_place = is_in_place && is_simpler;
        }
        plan merged = combine(forward);
        if (!merged || (!is_in_place && !is_same(*merged, combine(backward)))) {
            return std::nullopt;
        }
        // A list that never changes its length may be a grid, in which nothing shifts.
        if (const plan other = has_one_length && !is_in_place ? combine(in_place) : std::nullopt;
            other && std::ranges::all_of(*other, is_settled) && !is_same(*merged, other)) {
            return std::nullopt;
        }
        return check_repeats(*merged, is_in_place) ? merged : std::nullopt;
    }

private:
    static bool is_same(const std::vector<list_element>& one, const plan& other) {
        const auto outcome = [](const list_element& each) {
            return is_settled(each) ? list_element{changed_one(each)} : each;
        };
        const auto outcomes = [&](const std::vector<list_element>& all) {
            std::vector<list_element> found;
            std::ranges::transform(all, std::back_inserter(found), outcome);
            std::erase(found, list_element{no_key});
            return found;
        };
        return other && outcomes(one) == outcomes(*other);
    }

    [[nodiscard]] std::size_t differences(const key_list& news) const {
        std::size_t count = 0;
        for (std::size_t index = 0; index < news.size(); ++index) {
            count += olds_[index] != news[index] ? 1U : 0U;
        }
        return count;
    }

    /// How many elements are inserted, removed or edited.
    static std::size_t cost(const std::vector<std::size_t>& partners, const key_list& news) {
        std::size_t sum = 0;
        for (const hunk& each : hunks_of(partners, news.size())) {
            sum += std::max(each.old_size(), each.new_size());
        }
        return sum;
    }

    /// Of several equal elements, this takes the first for the one that was added or removed.
    [[nodiscard]] std::vector<std::size_t> match_backward(const key_list& news) const {
        std::vector<std::size_t> partners = match_equal(key_list{olds_.rbegin(), olds_.rend()},
                                                        key_list{news.rbegin(), news.rend()});
        std::ranges::reverse(partners);
        for (std::size_t& each : partners) {
            each = each == no_partner ? each : news.size() - 1 - each;
        }
        return partners;
    }

    [[nodiscard]] reading read_in_place(const key_list& news) const {
        std::vector<std::size_t> equal(news.size());
        for (std::size_t index = 0; index < news.size(); ++index) {
            equal[index] = olds_[index] == news[index] ? index : no_partner;
        }
        return read(equal, news);
    }

    /// Completes a reading from the pairs of equal elements.
    [[nodiscard]] reading read(const std::vector<std::size_t>& equal, const key_list& news) const {
        reading made{equal, std::vector<doubt>(olds_.size())};
        std::vector<bool> has_left(lists_.key_count);
        std::vector<bool> has_come(lists_.key_count);
        const std::vector<hunk> hunks = hunks_of(equal, news.size());
        for (const hunk& each : hunks) {
            for (std::size_t index = each.old_first; index < each.old_end; ++index) {
                has_left[olds_[index]] = true;
            }
            for (std::size_t index = each.new_first; index < each.new_end; ++index) {
                has_come[news[index]] = true;
            }
            pair_similar(each, news, made.partners);
        }
        for (const hunk& each : hunks_of(made.partners, news.size())) {
            const bool is_edited = each.old_size() == each.new_size();
            for (std::size_t step = 0; step < each.old_size(); ++step) {
                const std::size_t index = each.old_first + step;
                made.partners[index] = is_edited ? each.new_first + step : no_partner;
                made.doubts[index] =
                    is_edited || each.new_size() == 0 ? doubt::none : doubt::replaced;
            }
            if (!is_edited && each.new_size() != 0) {
                const auto added = std::span{news}.subspan(each.new_first, each.new_size());
                made.insertions[each.old_end].assign(added.begin(), added.end());
            }
        }
        for (std::size_t index = 0; index < olds_.size(); ++index) {
            const std::size_t partner = made.partners[index];
            if (equal[index] == no_partner &&
                (has_come[olds_[index]] || (partner != no_partner && has_left[news[partner]]))) {
                made.doubts[index] = doubt::moved;
            }
        }
        return made;
    }

    /// The index of the one key that is most like `wanted`, or `no_partner`.
    [[nodiscard]] std::size_t most_alike(list_key wanted, const key_list& list, std::size_t first,
                                         std::size_t end) const {
        std::size_t best = no_partner;
        std::size_t most = 0;
        for (std::size_t index = first; index < end; ++index) {
            if (const std::size_t likeness = lists_.likeness(wanted, list[index]);
                likeness >= most) {
                best = likeness > most ? index : no_partner;
                most = likeness;
            }
        }
        return best;
    }

    /// Pairs elements that are more like each other than like any other of their hunk.
    void pair_similar(const hunk& part, const key_list& news,
                      std::vector<std::size_t>& partners) const {
        if (part.old_size() * part.new_size() > most_comparisons) {
            return;
        }
        std::size_t next = part.new_first;
        for (std::size_t index = part.old_first; index < part.old_end; ++index) {
            const std::size_t found = most_alike(olds_[index], news, part.new_first, part.new_end);
            if (found != no_partner && found >= next &&
                most_alike(news[found], olds_, part.old_first, part.old_end) == index) {
                partners[index] = found;
                next = found + 1;
            }
        }
    }

    /// Joins two insertions at one place.
    [[nodiscard]] std::optional<key_list> join(const key_list& one, const key_list& other) const {
        key_list joined;
        if (lists_.is_ascending) {
            std::ranges::set_union(one, other, std::back_inserter(joined), lists_.precedes);
            return joined;
        }
        joined = join_runs(one, other, lists_.precedes);
        const auto [one_rest, other_rest] = std::ranges::mismatch(one, other);
        const bool is_prefix = one_rest == one.end() || other_rest == other.end();
        if (lists_.has_numbers && !is_prefix && joined.size() != one.size() + other.size()) {
            return std::nullopt;
        }
        return joined;
    }

    [[nodiscard]] plan combine(const three<reading>& readings) const {
        std::vector<list_element> all;
        // Both have replaced the elements before this place, so they must insert the same.
        bool must_agree = false;
        for (std::size_t index = 0; index <= olds_.size(); ++index) {
            const key_list& one = inserted_at(readings[ours], index);
            const key_list& other = inserted_at(readings[theirs], index);
            if (!one.empty() || !other.empty()) {
                const std::optional<key_list> joined = join(one, other);
                if (!joined || (std::exchange(must_agree, false) && one != other)) {
                    return std::nullopt;
                }
                add_insertions(*joined, one, other, all);
            }
            if (index == olds_.size()) {
                break;
            }
            const list_element element = for_each_side([&](side each) {
                const std::size_t at = each == base ? index : readings[each].partners[index];
                return at == no_partner ? no_key : lists_.keys[each][at];
            });
            const doubt our_doubt = readings[ours].doubts[index];
            const doubt their_doubt = readings[theirs].doubts[index];
            if (element[ours] != element[base] && element[theirs] != element[base] &&
                (our_doubt != doubt::none || their_doubt != doubt::none)) {
                if (element[ours] != element[theirs] ||
                    (element[ours] == no_key && our_doubt != their_doubt)) {
                    return std::nullopt;
                }
                must_agree =
                    must_agree || (element[ours] == no_key && our_doubt == doubt::replaced);
            }
            all.push_back(element);
        }
        return all;
    }

    [[nodiscard]] const key_list& inserted_at(const reading& branch, std::size_t index) const {
        const auto found = branch.insertions.find(index);
        return found == branch.insertions.end() ? nothing_ : found->second;
    }

    /// Adds the `joined` keys, and notes which of the two insertions each came from.
    static void add_insertions(const key_list& joined, std::span<const list_key> one,
                               std::span<const list_key> other, std::vector<list_element>& all) {
        const auto take = [](std::span<const list_key>& rest, list_key wanted) {
            if (rest.empty() || rest[0] != wanted) {
                return no_key;
            }
            rest = rest.subspan(1);
            return wanted;
        };
        for (const list_key each : joined) {
            list_element& added = all.emplace_back(nowhere);
            added[ours] = take(one, each);
            added[theirs] = take(other, each);
            added[ours] = added[theirs] == no_key ? each : added[ours];
        }
    }

    /// Both may have put one value in different places, which a set cannot hold twice. Of sorted
    /// names, this keeps the first. For other lists that may be sets, it returns false.
    bool check_repeats(std::vector<list_element>& merged, bool is_in_place) const {
        if (is_in_place && !lists_.is_ascending) {
            return true;
        }
        std::vector<three<std::size_t>> counts(lists_.key_count);
        bool are_distinct = true;
        for (const side each : all_sides) {
            for (const list_key listed : lists_.keys[each]) {
                are_distinct = ++counts[listed][each] == 1 && are_distinct;
            }
        }
        std::vector<std::size_t> seen(lists_.key_count);
        for (list_element& each : merged) {
            const list_key now = is_settled(each) ? changed_one(each) : no_key;
            if (now == no_key || ++seen[now] <= std::max(counts[now][ours], counts[now][theirs])) {
                continue;
            }
            const bool is_only_moved =
                counts[now][ours] == counts[now][base] && counts[now][theirs] == counts[now][base];
            if (lists_.is_ascending && !lists_.has_numbers) {
                each = nowhere;
            } else if (are_distinct || is_only_moved) {
                return false;
            }
        }
        return true;
    }

    static constexpr list_element nowhere{no_key, no_key, no_key};

    const plain_lists& lists_;
    const key_list& olds_;
    key_list nothing_;
};

} // namespace

std::optional<std::vector<list_element>> plan_list(const plain_lists& lists) {
    return list_planner{lists}.run();
}

} // namespace tool::merging
