#include "graph_merger.hpp"

#include "graph_clashes.hpp"
#include "handle_stripper.hpp"
#include "instance_rules.hpp"
#include "object_merger.hpp"
#include "ownership.hpp"
#include "pointer_merger.hpp"
#include "sequences.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace tool::merging {
namespace {

/// One call of `merge_graphs`. It merges each object, looks for clashes in the graph that they
/// make, and starts again with the objects of those held where the winner has them.
class graph_merger {
public:
    /// `removed` has the objects that must not be in the result.
    graph_merger(merge_state& state, std::vector<object_id> removed)
        : state_(state), work_(state.work), removed_(std::move(removed)) {}

    version run() {
        object_merger comparer{state_};
        const auto edits_of = [&](side branch, object_id number) {
            return comparer.edits_of(branch, number);
        };
        graph_clashes checks{state_, edits_of};
        checks.check_deletions();
        checks.check_new_classes();
        // Each round mends all the clashes that it sees, so few are needed. If a chain of them
        // goes on, every object gets the winner's place.
        constexpr int most_rounds = 24;
        for (int round = 0;; ++round) {
            if (round == most_rounds) {
                state_.held.assign(work_.count(), true);
            }
            merge_objects(checks.owners_in(state_.loser));
            const ownership owners{merged_.objects};
            if (round == most_rounds || !checks.check(merged_.objects, owners)) {
                keep_only([&](object_id number) { return owners.is_reached(number); });
                break;
            }
        }
        drop_unused_stubs();
        merge_order();
        merged_.ports =
            merge_names(for_each_side([&](side each) { return state_.versions[each]->ports; }));
        return std::move(merged_);
    }

private:
    void merge_objects(const ownership& losing) {
        object_merger objects{state_};
        const auto is_held = [&](object_id target, bool is_owning) {
            return is_owning && state_.is_held(target, true);
        };
        handle_stripper stripper{work_, is_held};
        merged_.objects.assign(work_.count(), {});
        for (object_id number = 0; number < work_.count(); ++number) {
            const three<bool> has =
                for_each_side([&](side each) { return state_.has(each, number); });
            const bool is_own_held = number != root_number && state_.is_held(number, true);
            const object& winning = state_.versions[state_.winner]->objects[number];
            object& made = merged_.objects[number];
            if (has[ours] && has[theirs] && !(is_own_held && state_.has_two_classes(number))) {
                made = objects.merge(number, is_own_held ? losing.parents[number] : 0);
                if (made.type->is_instance && !state_.held.empty()) {
                    made = with_moves_of(work_, made, winning, state_.held);
                }
            } else if (is_own_held || (survives(has) && winning)) {
                made = winning;
            } else if (survives(has)) {
                made = stripper.strip(state_.versions[state_.loser]->objects[number]);
            }
        }
        for (const object_id number : removed_) {
            merged_.objects[number] = {};
        }
    }

    /// Removes the other objects, and every handle and wire that leads to one that is not there.
    template <class Test>
    void keep_only(Test is_kept) {
        std::vector<bool> is_there(work_.count());
        for (object& each : merged_.objects) {
            if (each && is_kept(each.number)) {
                is_there[each.number] = true;
            } else {
                each = {};
            }
        }
        const auto is_missing = [&](object_id target, bool) { return !is_there[target]; };
        handle_stripper stripper{work_, is_missing};
        for (object& each : merged_.objects) {
            each = stripper.strip(each);
        }
    }

    /// Removes the stubs of members that nothing mentions any longer.
    void drop_unused_stubs() {
        std::vector<bool> is_used(work_.count(), true);
        bool has_stubs = false;
        for (const object& each : merged_.objects) {
            if (each && each.type->is_member) {
                is_used[each.number] = !each.wires.empty();
                has_stubs = true;
            }
        }
        if (!has_stubs) {
            return;
        }
        for (const object& holder : merged_.objects) {
            for (const mention& each : holder.mentions) {
                is_used[each.target] = is_used[each.target] || each.role != mention::kind::lists;
            }
        }
        keep_only([&](object_id number) { return is_used[number]; });
    }

    /// The order of a text means nothing to a load, so it cannot clash.
    void merge_order() {
        const three<key_list> orders =
            for_each_side([&](side each) { return state_.versions[each]->order; });
        std::vector<bool> kept(work_.count());
        for (const object& each : merged_.objects) {
            kept[each.number] = each.number != root_number;
        }
        const auto by_id = [&](list_key one, list_key other) {
            return work_.id_of(one) < work_.id_of(other);
        };
        const side first = std::ranges::lexicographical_compare(orders[ours], orders[theirs], by_id)
                               ? ours
                               : theirs;
        merged_.order = merge_orders(orders, kept, first, by_id).keys;
    }

    merge_state& state_;
    workspace& work_;
    std::vector<object_id> removed_;
    version merged_;
};

} // namespace

version merge_graphs(workspace& work, const three<version>& versions, side winner,
                     prefab_finder& prefabs, clash_list& clashes) {
    merge_state state{work, for_each_side([&](side each) { return &versions[each]; }), winner,
                      clashes};
    three<version> with_merged_pointers;
    merge_pointers(state, with_merged_pointers);
    version losing = *state.versions[state.loser];
    std::vector<object_id> removed = settle_overrides(state, prefabs, losing);
    state.versions[state.loser] = &losing;
    return graph_merger{state, std::move(removed)}.run();
}

} // namespace tool::merging
