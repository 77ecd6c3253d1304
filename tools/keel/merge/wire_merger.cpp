#include "wire_merger.hpp"

#include "objects.hpp"
#include "sequences.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace tool::merging {
namespace {

auto ends_of(const wire& each) {
    return std::tuple{each.signal, each.target, each.slot};
}

bool are_wires_equal(value_merger& values, const wire& one, const wire& other) {
    const auto are_equal = [&](const value& left, const value& right) {
        return values.are_equal(left, right);
    };
    return ends_of(one) == ends_of(other) && one.flags == other.flags &&
           std::ranges::equal(one.constants, other.constants, are_equal);
}

/// One call of `merge_wires`.
class wire_merger {
public:
    wire_merger(merge_state& state, value_merger& values, const three<object>& versions)
        : state_(state), values_(values), versions_(versions) {}

    std::vector<wire> run() {
        for (const side each : all_sides) {
            pair_up(each);
        }
        std::vector<std::optional<wire>> merged;
        std::vector<bool> kept;
        kept.reserve(wires_.size());
        for (const wire_versions& each : wires_) {
            kept.push_back(merged.emplace_back(merge(each)).has_value());
        }
        const auto by_ends = [&](list_key one, list_key other) {
            const auto spelt = [&](const wire& each) {
                return std::tuple{each.signal, state_.work.id_of(each.target), each.slot};
            };
            return spelt(any_of(wires_[one])) < spelt(any_of(wires_[other]));
        };
        const merged_order order = merge_orders(keys_, kept, state_.winner, by_ends);
        if (!order.disputed.empty()) {
            state_.clashes.add(place_of(any_of(wires_[std::ranges::min(order.disputed, by_ends)])),
                               "ours and theirs put the wire at different positions");
        }
        std::vector<wire> all;
        for (const list_key each : order.keys) {
            all.push_back(merged[each].value_or(wire{}));
        }
        return all;
    }

private:
    /// One wire in each version, or null.
    using wire_versions = three<const wire*>;

    static const wire& any_of(const wire_versions& each) {
        return **std::ranges::find_if(each, [](const wire* own) { return own != nullptr; });
    }

    [[nodiscard]] std::string place_of(const wire& each) const {
        return concatenate({merging::place_of(state_.work, versions_[ours].number, each.signal),
                            " -> ", merging::place_of(state_.work, each.target, each.slot)});
    }

    /// Finds the key of each of a version's wires. Those of the base are preferred.
    void pair_up(side which) {
        const std::span<const wire> own = versions_[which].wires;
        keys_[which].assign(own.size(), no_key);
        for (const auto& [needs_base, needs_equal] :
             {std::pair{true, true}, {true, false}, {false, true}, {false, false}}) {
            // For each group of wires with the same ends, how many at its start are paired.
            std::map<const key_list*, std::size_t> taken;
            for (std::size_t index = 0; index < own.size(); ++index) {
                const key_list& group = groups_[ends_of(own[index])];
                std::size_t& first = taken[&group];
                while (first < group.size() && wires_[group[first]][which] != nullptr) {
                    ++first;
                }
                for (std::size_t at = first; at < group.size() && keys_[which][index] == no_key;
                     ++at) {
                    wire_versions& known = wires_[group[at]];
                    if (known[which] == nullptr && needs_base == (known[base] != nullptr) &&
                        (!needs_equal || are_wires_equal(values_, any_of(known), own[index]))) {
                        known[which] = &own[index];
                        keys_[which][index] = group[at];
                    }
                }
            }
        }
        for (std::size_t index = 0; index < own.size(); ++index) {
            if (keys_[which][index] == no_key) {
                keys_[which][index] = static_cast<list_key>(wires_.size());
                groups_[ends_of(own[index])].push_back(keys_[which][index]);
                wires_.emplace_back()[which] = &own[index];
            }
        }
    }

    std::optional<wire> merge(const wire_versions& each) {
        const auto copy_of = [&](side which) {
            return each[which] == nullptr ? std::nullopt : std::optional{*each[which]};
        };
        const auto is_unchanged = [&](side branch) {
            return each[base] == nullptr || each[branch] == nullptr
                       ? each[base] == each[branch]
                       : are_wires_equal(values_, *each[base], *each[branch]);
        };
        if (state_.is_held(any_of(each).target, false)) {
            return copy_of(state_.winner);
        }
        if (each[ours] != nullptr && each[theirs] != nullptr) {
            return merge_both(each);
        }
        const side having = each[ours] != nullptr ? ours : theirs;
        if (each[having] == nullptr || !versions_[base]) {
            if (each[having] != nullptr) {
                state_.clashes.add(place_of(*each[having]),
                                   concatenate({"both sides add the object; only ", name_of(having),
                                                " has the wire"}));
            }
            return copy_of(state_.winner);
        }
        if (each[base] == nullptr || is_unchanged(having)) {
            return each[base] == nullptr ? copy_of(having) : std::nullopt;
        }
        state_.clashes.add(place_of(*each[having]),
                           concatenate({name_of(having), " edits the wire, ",
                                        name_of(opposite(having)), " removes it"}));
        if (having == state_.winner) {
            add_mentions(state_.work, std::span{each[having], 1}, state_.contested);
        }
        return copy_of(state_.winner);
    }

    wire merge_both(const wire_versions& each) {
        wire made = *each[state_.winner];
        if (each[base] != nullptr) {
            const std::size_t old = each[base]->flags;
            made.flags = old ^ ((old ^ each[ours]->flags) | (old ^ each[theirs]->flags));
        } else if (each[ours]->flags != each[theirs]->flags) {
            state_.clashes.add(place_of(made), "both sides add the wire, with different flags");
        }
        const std::size_t count =
            std::max(each[ours]->constants.size(), each[theirs]->constants.size());
        const std::size_t least = changed_one(for_each_side([&](side which) {
            return each[which] == nullptr ? 0 : each[which]->constants.size();
        }));
        made.constants.resize(count);
        for (std::size_t index = 0; index < count; ++index) {
            const three<value> constants = for_each_side([&](side which) {
                return each[which] != nullptr && index < each[which]->constants.size()
                           ? each[which]->constants[index]
                           : value{};
            });
            made.constants[index] =
                values_.merge(concatenate({place_of(made), ", argument ", index + 1}), constants,
                              each[base] == nullptr);
        }
        while (made.constants.size() > least && !made.constants.back()) {
            made.constants.pop_back();
        }
        return made;
    }

    merge_state& state_;
    value_merger& values_;
    const three<object>& versions_;
    /// By key.
    std::vector<wire_versions> wires_;
    three<key_list> keys_;
    /// The keys of the wires that have the same ends.
    std::map<decltype(ends_of(wire{})), key_list> groups_;
};

} // namespace

std::span<const wire> merge_wires(merge_state& state, value_merger& values,
                                  const three<object>& versions) {
    if (std::ranges::equal(versions[ours].wires, versions[theirs].wires)) {
        return versions[ours].wires;
    }
    return state.work.keep(wire_merger{state, values, versions}.run());
}

const wire* first_changed_wire(value_merger& values, std::span<const wire> olds,
                               std::span<const wire> news) {
    const auto [old, now] =
        std::ranges::mismatch(olds, news, [&](const wire& one, const wire& other) {
            return are_wires_equal(values, one, other);
        });
    if (now != news.end()) {
        return &*now;
    }
    return old != olds.end() ? &*old : nullptr;
}

} // namespace tool::merging
