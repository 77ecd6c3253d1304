#include "graph_clashes.hpp"

#include "instance_rules.hpp"
#include "objects.hpp"

#include <keel/format/instances.hpp>

#include <algorithm>
#include <utility>

namespace tool::merging {
namespace {

/// An instance or a stub has the class that it stands for as its base. Empty if that is not known.
std::string_view real_class_of(const layout& type) noexcept {
    if (!type.is_instance && !type.is_member) {
        return type.name();
    }
    return type.definition().bases.empty() ? std::string_view{} : type.definition().bases[0]->name;
}

} // namespace

graph_clashes::graph_clashes(merge_state& state, edit_finder edits_of)
    : state_(state), edits_of_(edits_of),
      owners_(for_each_side([&](side each) { return ownership{state.versions[each]->objects}; })) {
    for (const side branch : branches) {
        for (const gain& each : gains_of(*state.versions[base], *state.versions[branch])) {
            gains_[branch].emplace(each.what.target, each);
        }
    }
}

void graph_clashes::check_deletions() {
    for (const object& old : state_.versions[base]->objects) {
        const object_id number = old.number;
        if (!old || (state_.has(ours, number) && state_.has(theirs, number))) {
            continue;
        }
        const side keeper = state_.has(ours, number) ? ours : theirs;
        if (!state_.has(keeper, number)) {
            for (const mention& each : old.mentions) {
                lost_with_owners_[each.target] += each.role == mention::kind::owns ? 1U : 0U;
            }
            continue;
        }
        const std::string deletion =
            concatenate({name_of(opposite(keeper)), " deletes ", state_.work.id_of(number), ", "});
        bool has_clash = false;
        for (const std::string& name : edits_of_(keeper, number)) {
            state_.clashes.add(place_of(state_.work, number, name),
                               concatenate({deletion, name_of(keeper), " edits it"}));
            has_clash = true;
        }
        // A deletion follows an object that has only been moved.
        const bool has_more_owners = owners_[keeper].counts[number] > owners_[base].counts[number];
        for (auto [each, end] = gains_[keeper].equal_range(number); each != end; ++each) {
            if (each->second.what.role != mention::kind::owns || has_more_owners) {
                state_.clashes.add(describe(keeper, each->second),
                                   concatenate({deletion, name_of(keeper), " uses it here"}));
                has_clash = true;
            }
        }
        if (has_clash && keeper == state_.winner) {
            revive(number);
        }
    }
}

void graph_clashes::check_new_classes() {
    for (const side user : branches) {
        for (const auto& [number, each] : gains_[user]) {
            if (!state_.has_two_classes(number) || !state_.has(base, number)) {
                continue;
            }
            const three<object> versions = state_.versions_of(number);
            const std::string_view needed = real_class_of(*versions[user].type);
            const layout& now = *versions[opposite(user)].type;
            if (needed.empty() || real_class_of(now).empty() ||
                needed != real_class_of(*versions[base].type) ||
                std::ranges::count(now.levels, needed, &saved_definition::name) != 0) {
                continue;
            }
            state_.clashes.add(describe(user, each),
                               concatenate({name_of(opposite(user)), " makes ",
                                            state_.work.id_of(number), " a ", real_class_of(now),
                                            ", ", name_of(user), " uses it here as a ", needed}));
            if (user == state_.winner) {
                revive(number);
            }
        }
    }
}

bool graph_clashes::check(std::span<const object> merged, const ownership& owners) {
    const std::size_t before = held_count_;
    // Each step may mend what the next would find, and would then be reported in other words.
    check_contested();
    if (held_count_ == before) {
        check_moves(owners);
        check_rings(merged, owners);
    }
    if (held_count_ == before) {
        check_unowned(merged, owners);
    }
    return held_count_ != before;
}

void graph_clashes::check_contested() {
    for (const object_id each : std::exchange(state_.undivided, {})) {
        revive(each);
    }
    for (const mention& each : std::exchange(state_.contested, {})) {
        if (state_.has_deleted(state_.loser, each.target)) {
            revive(each.target);
        }
    }
}

void graph_clashes::check_moves(const ownership& merged) {
    const bool is_first = state_.clashes.lines().empty();
    for (object_id number = 1; number < merged.counts.size(); ++number) {
        if (!is_moved_twice(number, merged)) {
            continue;
        }
        if (is_first || (gains_[ours].contains(number) && gains_[theirs].contains(number))) {
            state_.clashes.add(state_.work.id_of(number),
                               concatenate({"ours puts it in ", describe_owner(ours, number),
                                            ", theirs in ", describe_owner(theirs, number)}));
        }
        hold(number);
    }
}

bool graph_clashes::is_moved_twice(object_id number, const ownership& merged) {
    const auto counts = for_each_side([&](side each) { return owners_[each].counts[number]; });
    if (merged.counts[number] <= std::max(counts[ours], counts[theirs]) ||
        !state_.has(ours, number) || !state_.has(theirs, number)) {
        return false;
    }
    if (state_.versions[ours]->objects[number].type->is_member) {
        // The prefab has a member's first place, so handles to it tell nothing by themselves.
        const auto has_moved = [&](side branch) {
            return std::ranges::any_of(state_.versions[branch]->objects, [&](const object& each) {
                return each && each.type->is_instance &&
                       std::ranges::count(each.mentions, mention{number, mention::kind::lists}) !=
                           0 &&
                       is_moved_member(state_.work, each, number);
            });
        };
        return has_moved(ours) && has_moved(theirs);
    }
    // Each branch may also give a shared object, such as a material, another owner.
    const auto lost = lost_with_owners_.find(number);
    const std::uint32_t before =
        counts[base] - (lost == lost_with_owners_.end() ? 0 : lost->second);
    return (counts[ours] == 1 && counts[theirs] == 1) ||
           merged.counts[number] + before > counts[ours] + counts[theirs];
}

void graph_clashes::check_rings(std::span<const object> objects, const ownership& merged) {
    const std::vector<std::uint32_t> rings = find_rings(objects);
    // For each ring that no branch has, a handle in it from each branch.
    std::map<std::uint32_t, three<const gain*>> culprits;
    for (const side branch : branches) {
        for (const auto& [target, each] : gains_[branch]) {
            const object_id holder = each.what.member != 0 ? each.what.member : each.holder;
            if (each.what.role != mention::kind::owns || rings[target] == 0 ||
                rings[target] != rings[holder] ||
                (branch == state_.loser && state_.is_held(target, true))) {
                continue;
            }
            if (rings_[branch].empty()) {
                rings_[branch] = find_rings(state_.versions[branch]->objects);
            }
            const std::vector<std::uint32_t>& own = rings_[branch];
            if (!merged.is_reached(target) || own[target] == 0 || own[target] != own[holder]) {
                culprits[rings[target]][branch] = &each;
            }
        }
    }
    for (const auto& [ring, gained] : culprits) {
        if (gained[ours] == nullptr || gained[theirs] == nullptr) {
            continue;
        }
        const auto move_of = [&](side branch) {
            return concatenate({name_of(branch), " puts ",
                                state_.work.id_of(gained[branch]->what.target), " in ",
                                describe(branch, *gained[branch])});
        };
        state_.clashes.add(
            describe(ours, *gained[ours]),
            concatenate({move_of(ours), ", ", move_of(theirs), "; they would own each other"}));
        hold(gained[state_.loser]->what.target);
    }
}

void graph_clashes::check_unowned(std::span<const object> objects, const ownership& merged) {
    const ownership& winning = owners_[state_.winner];
    const bool is_first = state_.clashes.lines().empty();
    std::vector<bool> is_seen(objects.size());
    for (const object& each : objects) {
        if (!each || merged.is_reached(each.number)) {
            continue;
        }
        // If each branch has let go of one owner, the object just goes, unless one still uses it.
        const bool is_wanted = std::ranges::any_of(branches, [&](side branch) {
            return gains_[branch].contains(each.number) ||
                   (state_.has(branch, each.number) &&
                    (!state_.has(base, each.number) || !edits_of_(branch, each.number).empty()));
        });
        if (!is_wanted) {
            continue;
        }
        object_id top = each.number;
        while (winning.is_reached(top) && !is_seen[top] &&
               !merged.is_reached(winning.parents[top])) {
            is_seen[top] = true;
            top = winning.parents[top];
        }
        const bool is_let_go = std::ranges::all_of(branches, [&](side branch) {
            return state_.has(branch, top) &&
                   owners_[branch].counts[top] < owners_[base].counts[top];
        });
        if (is_let_go || is_first) {
            state_.clashes.add(
                state_.work.id_of(each.number),
                "one side edits or uses it, but together they remove all its owners");
        }
        if (winning.is_reached(top) && !is_seen[top]) {
            hold(top);
        }
    }
}

void graph_clashes::hold(object_id number) {
    state_.held.resize(state_.work.count());
    held_count_ += state_.held[number] ? 0U : 1U;
    state_.held[number] = true;
    const object_id parent = owners_[state_.winner].parents[number];
    if (parent != ownership::nobody && state_.has_deleted(state_.loser, parent)) {
        revive(parent);
    }
}

void graph_clashes::revive(object_id number) {
    state_.held.resize(state_.work.count());
    const auto is_missing = [&](object_id each) {
        return !state_.held[each] && state_.has(state_.winner, each) &&
               (state_.has_deleted(state_.loser, each) || state_.has_two_classes(each));
    };
    for (std::vector<object_id> pending{number}; !pending.empty();) {
        const object_id next = pending.back();
        pending.pop_back();
        if (!is_missing(next)) {
            continue;
        }
        state_.held[next] = true;
        ++held_count_;
        pending.push_back(owners_[state_.winner].parents[next]);
        for (const side each : {base, state_.winner}) {
            for (const mention& inner : state_.versions[each]->objects[next].mentions) {
                if (inner.role != mention::kind::observes) {
                    pending.push_back(inner.target);
                }
            }
        }
    }
}

std::string graph_clashes::describe(side branch, const gain& which) {
    workspace& work = state_.work;
    const auto has_target = [&](const std::vector<mention>& all) {
        return std::ranges::any_of(all, [&](const mention& each) {
            return each.target == which.what.target && each.role == which.what.role;
        });
    };
    const object& holder = state_.versions[branch]->objects[which.holder];
    const field_list olds = fields_of(work, state_.versions[base]->objects[which.holder]);
    std::string_view name;
    for (const field& each : fields_of(work, holder)) {
        std::vector<mention> now;
        std::vector<mention> before;
        add_mentions(work, each.contents, now);
        add_mentions(work, has_target(now) ? find_field(olds, each.name) : value{}, before);
        if (has_target(now) && each.name != detail::members_field) {
            if (!has_target(before)) {
                return place_of(work, which.holder, each.name);
            }
            name = each.name;
        }
    }
    for (const wire& each : holder.wires) {
        std::vector<mention> now;
        add_mentions(work, std::span{&each, 1}, now);
        name = has_target(now) ? each.signal : name;
    }
    return place_of(work, which.holder, name);
}

std::string graph_clashes::describe_owner(side branch, object_id number) {
    for (auto [each, end] = gains_[branch].equal_range(number); each != end; ++each) {
        if (each->second.what.role == mention::kind::owns) {
            return describe(branch, each->second);
        }
    }
    const object_id parent = owners_[branch].parents[number];
    return parent == ownership::nobody ? "nothing"
                                       : describe(branch, {parent, {number, mention::kind::owns}});
}

} // namespace tool::merging
