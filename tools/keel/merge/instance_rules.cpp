#include "instance_rules.hpp"

#include "objects.hpp"
#include "overrides.hpp"
#include "ownership.hpp"
#include "removal.hpp"
#include "sequences.hpp"
#include "value_merger.hpp"

#include <keel/format/instances.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace tool::merging {
namespace {

bool is_instance(const object& each) noexcept {
    return each && each.type->is_instance;
}

/// The object with the values that `model` has for the fields that `is_taken` names.
template <class Test>
object with_fields_of(workspace& work, const object& own, const object& model, Test is_taken) {
    field_list fields = fields_of(work, own);
    std::erase_if(fields, [&](const field& each) { return is_taken(each.name); });
    for (const field& each : fields_of(work, model)) {
        if (is_taken(each.name)) {
            fields.push_back(each);
        }
    }
    return with_fields(work, own, fields);
}

/// Gives one instance the same stubs in all versions.
void share_stubs_of(workspace& work, three<version>& versions, object_id number) {
    const three<object> instances = for_each_side([&](side each) {
        const object& own = versions[each].objects[number];
        return is_instance(own) ? own : object{};
    });
    const three<value> lists = for_each_side([&](side each) {
        return find_field(fields_of(work, instances[each]), detail::members_field);
    });
    const saved_type* const type =
        newest_of(for_each_side([&](side each) { return lists[each].type; }));
    if (lists[ours] == lists[base] && lists[theirs] == lists[base]) {
        return;
    }
    three<std::vector<std::string_view>> ids;
    three<std::set<object_id>> listed;
    for (const side each : all_sides) {
        for (const object_id stub : handles_in(work, lists[each])) {
            if (stub != 0 && listed[each].insert(stub).second) {
                ids[each].push_back(work.id_of(stub));
            }
        }
    }
    three<std::vector<object_id>> stubs;
    for (const std::string_view id : merge_names(ids, true)) {
        const object_id stub = work.find(id);
        // In some version it may be a whole object, or the member of another instance.
        const bool is_only_stub = std::ranges::all_of(all_sides, [&](side each) {
            const object& own = versions[each].objects[stub];
            return !own || (own.type->is_member && listed[each].contains(stub));
        });
        const side lister = *std::ranges::find_if(
            newest_first, [&](side each) { return listed[each].contains(stub); });
        for (const side each : all_sides) {
            if (instances[each] && is_only_stub && !listed[each].contains(stub)) {
                versions[each].objects[stub] = {versions[lister].objects[stub].type, stub};
            }
            if (is_only_stub || listed[each].contains(stub)) {
                stubs[each].push_back(stub);
            }
        }
    }
    for (const side each : all_sides) {
        if (!instances[each] || stubs[each].empty()) {
            continue;
        }
        binary_writer out;
        put_handles(out, stubs[each]);
        field_list fields = fields_of(work, instances[each]);
        std::erase_if(fields, [](const field& any) { return any.name == detail::members_field; });
        // keel's own fields come before the overrides.
        const auto place = std::ranges::find_if(fields, [](const field& any) {
            return any.name != detail::prefab_field && any.name != detail::prefix_field &&
                   any.name != detail::ids_field;
        });
        fields.insert(place, {detail::members_field, {type, work.keep(chars_of(out))}});
        versions[each].objects[number] = with_fields(work, instances[each], fields);
    }
}

/// Finds the clashes among the overrides of one instance that all three versions have.
class override_checker {
public:
    override_checker(merge_state& state, object_id number)
        : state_(state), number_(number), table_(state.work, state.versions_of(number)) {
        value_merger values{state};
        for (const field_table::row& row : table_.rows) {
            for (const side branch : branches) {
                const value& own = row.values[branch];
                if (own && !values.are_equal(own, row.values[base]) &&
                    !values.are_equal(own, row.values[opposite(branch)])) {
                    override_name parsed = parse_override(row.name);
                    changes_[branch].emplace(
                        std::pair{std::move(parsed.local_id), std::move(parsed.steps)}, row.name);
                }
            }
        }
    }

    /// `mentioned` has, for each branch, the objects that it has given a new handle or wire.
    void run(const three<std::set<object_id>>& mentioned, prefab_finder& prefabs,
             std::vector<object_id>& removed_stubs) {
        for (const side branch : branches) {
            removal_scope scope{state_.work, state_.versions_of(number_)[branch], prefabs};
            std::optional<bool> may_clash;
            for (const auto& [where, name] : changes_[branch]) {
                if (is_removal(where)) {
                    const std::set<object_id>& others = mentioned[opposite(branch)];
                    may_clash = may_clash ? *may_clash : uses_a_member(opposite(branch), others);
                    if (*may_clash) {
                        check_removal(branch, where.first, name, scope, others, removed_stubs);
                    }
                } else if (!where.second.empty() && !where.second[0].starts_with('$')) {
                    check_overlap(branch, where, name);
                }
            }
        }
    }

    /// Whether the loser's field of that name must give way.
    [[nodiscard]] bool is_lost(std::string_view name) const { return lost_names_.contains(name); }

    [[nodiscard]] bool has_clash() const noexcept { return !lost_names_.empty(); }

private:
    /// A local id, and the steps to a place in that member.
    using place = std::pair<std::string, std::vector<std::string>>;

    /// What any version of the instance has for one member.
    struct named_member {
        std::vector<std::string_view> overrides;
        object_id stub = 0;
    };
    using member_map = std::map<std::string, named_member, std::less<>>;

    static bool is_removal(const place& where) noexcept {
        return where.second.size() == 1 && where.second[0] == removed_word;
    }

    /// By local id.
    const member_map& members() {
        if (members_.empty()) {
            for (const field_table::row& row : table_.rows) {
                members_[parse_override(row.name).local_id].overrides.push_back(row.name);
            }
            for (const member& each : members_of(state_.work, state_.versions_of(number_)[ours])) {
                members_[std::string{each.local_id}].stub = each.stub;
            }
        }
        return members_;
    }

    /// Whether a branch has done anything that a removal could clash with.
    bool uses_a_member(side branch, const std::set<object_id>& mentioned) {
        const auto is_edit = [](const auto& change) {
            return !change.first.first.empty() && !is_removal(change.first);
        };
        const auto is_mentioned = [&](const auto& each) {
            return mentioned.contains(each.second.stub);
        };
        return std::ranges::any_of(changes_[branch], is_edit) ||
               std::ranges::any_of(members(), is_mentioned);
    }

    /// Those of `members` that a removal takes.
    std::vector<member_map::const_iterator> taken_with(const std::string& id,
                                                       removal_scope& scope) {
        const member_map& all = members();
        std::vector<member_map::const_iterator> taken;
        for (auto each = all.lower_bound(id); each != all.end() && each->first.starts_with(id);
             ++each) {
            if (is_within(each->first, id)) {
                taken.push_back(each);
            }
        }
        for (const std::string_view owned : scope.owned_by(id)) {
            if (const auto each = all.find(owned); each != all.end() && !is_within(owned, id)) {
                taken.push_back(each);
            }
        }
        return taken;
    }

    void report(side branch, std::string_view name, std::string_view own, std::string_view other) {
        const bool is_ours = branch == ours;
        state_.clashes.add(
            place_of(state_.work, number_, name),
            concatenate({"ours ", is_ours ? own : other, ", theirs ", is_ours ? other : own}));
    }

    /// Looks for the other branch's changes to the removed member, and to all that goes with it.
    void check_removal(side branch, const std::string& id, std::string_view name,
                       removal_scope& scope, const std::set<object_id>& mentioned,
                       std::vector<object_id>& removed_stubs) {
        const auto& others = changes_[opposite(branch)];
        const std::vector<member_map::const_iterator> taken = taken_with(id, scope);
        bool is_disputed = false;
        const auto dispute = [&](std::string_view verb, std::string_view what) {
            is_disputed = true;
            report(branch, name, "removes the member", concatenate({verb, what}));
        };
        for (const auto& entry : taken) {
            const auto& [local_id, own] = *entry;
            for (auto each = others.lower_bound({local_id, {}});
                 each != others.end() && each->first.first == local_id; ++each) {
                if (!is_removal(each->first)) {
                    dispute("sets ", each->second);
                }
            }
            if (mentioned.contains(own.stub)) {
                dispute("adds a handle or a wire to ", state_.work.id_of(own.stub));
                if (branch == state_.winner) {
                    removed_stubs.push_back(own.stub);
                }
            }
        }
        // The older overrides of those members went with them, and come back with them.
        for (std::size_t index = 0; is_disputed && index < taken.size(); ++index) {
            const std::vector<std::string_view>& names = taken[index]->second.overrides;
            lost_names_.insert(names.begin(), names.end());
        }
    }

    /// Looks for the other branch's changes at this place or inside it, and for those inside
    /// another alternative of a variant on the way to it.
    void check_overlap(side branch, const place& where, std::string_view name) {
        const auto& others = changes_[opposite(branch)];
        const std::vector<std::string>& steps = where.second;
        for (std::size_t depth = 1; depth <= steps.size(); ++depth) {
            const bool is_choice = depth < steps.size();
            if (is_choice && !steps[depth].starts_with('<')) {
                continue;
            }
            const place outer{where.first,
                              {steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(depth)}};
            for (auto each = others.lower_bound(outer); each != others.end(); ++each) {
                const std::vector<std::string>& inner = each->first.second;
                if (each->first.first != where.first ||
                    std::ranges::mismatch(outer.second, inner).in1 != outer.second.end()) {
                    break;
                }
                if (each->second != name &&
                    (!is_choice || (inner.size() > depth && inner[depth] != steps[depth]))) {
                    report(branch, branch == ours ? name : each->second,
                           concatenate({"sets ", name}), concatenate({"sets ", each->second}));
                    lost_names_.insert({name, each->second});
                }
            }
        }
    }

    merge_state& state_;
    object_id number_;
    field_table table_;
    /// The names of the overrides that only one branch has set so.
    three<std::multimap<place, std::string_view>> changes_;
    member_map members_;
    std::set<std::string_view> lost_names_;
};

/// The stubs that a branch has given a handle or a wire, or whose own wires it has added to.
std::set<object_id> newly_mentioned_stubs(merge_state& state, side branch) {
    std::set<object_id> stubs;
    const std::vector<object>& objects = state.versions[branch]->objects;
    for (const gain& each : gains_of(*state.versions[base], *state.versions[branch])) {
        for (const object_id end : {each.holder, each.what.target}) {
            if (objects[end].type->is_member) {
                stubs.insert(end);
            }
        }
    }
    return stubs;
}

} // namespace

void share_stubs(workspace& work, three<version>& versions) {
    for (object_id number = 1; number < work.count(); ++number) {
        const auto own = [&](side each) -> const object& { return versions[each].objects[number]; };
        if ((is_instance(own(ours)) || is_instance(own(theirs))) &&
            !(own(ours) == own(base) && own(theirs) == own(base))) {
            share_stubs_of(work, versions, number);
        }
    }
}

std::vector<object_id> settle_overrides(merge_state& state, prefab_finder& prefabs,
                                        version& losing) {
    std::vector<object_id> removed_stubs;
    three<std::set<object_id>> mentioned;
    bool has_looked = false;
    for (const object_id number : losing.order) {
        if (!is_instance(losing.objects[number])) {
            continue;
        }
        const three<object> versions = state.versions_of(number);
        if (!std::ranges::all_of(versions, is_instance) ||
            (versions[ours] == versions[base] && versions[theirs] == versions[base])) {
            continue;
        }
        if (!std::exchange(has_looked, true)) {
            mentioned = {
                {{}, newly_mentioned_stubs(state, ours), newly_mentioned_stubs(state, theirs)}};
        }
        override_checker checker{state, number};
        checker.run(mentioned, prefabs, removed_stubs);
        if (checker.has_clash()) {
            losing.objects[number] =
                with_fields_of(state.work, versions[state.loser], versions[state.winner],
                               [&](std::string_view name) { return checker.is_lost(name); });
        }
    }
    return removed_stubs;
}

bool is_moved_member(workspace& work, const object& instance, object_id stub) {
    const std::vector<member> members =
        is_instance(instance) ? members_of(work, instance) : std::vector<member>{};
    const auto found = std::ranges::find(members, stub, &member::stub);
    return found != members.end() &&
           std::ranges::any_of(instance.type->slots, [&](const layout::slot& each) {
               const override_name parsed = parse_override(each.name);
               return parsed.is(moved_word) && parsed.local_id == found->local_id;
           });
}

object with_moves_of(workspace& work, const object& instance, const object& model,
                     const std::vector<bool>& held) {
    std::set<std::string_view, std::less<>> ids;
    for (const member& each : members_of(work, instance)) {
        if (held[each.stub]) {
            ids.insert(each.local_id);
        }
    }
    if (ids.empty() || !is_instance(model)) {
        return instance;
    }
    return with_fields_of(work, instance, model, [&](std::string_view name) {
        const override_name parsed = parse_override(name);
        return parsed.is(moved_word) && ids.contains(parsed.local_id);
    });
}

} // namespace tool::merging
