#include "object_merger.hpp"

#include "handle_stripper.hpp"
#include "overrides.hpp"
#include "sequences.hpp"
#include "wire_merger.hpp"

#include <keel/format/instances.hpp>

#include <algorithm>
#include <utility>

namespace tool::merging {

object object_merger::merge(object_id number, object_id ignored_parent) {
    const three<object> versions = state_.versions_of(number);
    const object& winning = versions[state_.winner];
    const object& losing = versions[state_.loser];
    if (losing == versions[base] || losing == winning) {
        return winning;
    }
    if (winning == versions[base] && ignored_parent == 0 && !mentions_held(winning) &&
        !mentions_held(losing)) {
        return losing;
    }
    const std::size_t clashes_before = state_.clashes.additions();
    const layout* const type = choose_class(versions);
    values_.ignored_parent = ignored_parent;
    const field_list fields = type == nullptr ? field_list{} : merge_fields(versions, *type);
    values_.ignored_parent = 0;
    if (type == nullptr ||
        (state_.clashes.additions() != clashes_before && state_.has_two_classes(number))) {
        state_.undivided.push_back(number);
        return winning;
    }
    return with_fields(work_, {type, number, {}, merge_wires(state_, values_, versions)}, fields);
}

std::vector<std::string> object_merger::edits_of(side branch, object_id number) {
    three<object> versions = state_.versions_of(number);
    if (versions[branch] == versions[base]) {
        return {};
    }
    const auto is_deleted = [&](object_id target, bool) {
        return state_.has_deleted(branch, target);
    };
    handle_stripper stripper{work_, is_deleted, true};
    const object old = stripper.strip(versions[base]);
    const object now = stripper.strip(versions[branch]);
    std::vector<std::string> edits;
    if (old.type->name() != now.type->name()) {
        return {"$class"};
    }
    versions = {old};
    versions[branch] = now;
    for (const field_table::row& row : field_table{work_, versions}.rows) {
        const value& before = row.values[base];
        const value& after = row.values[branch];
        const auto is_in_all = [&] {
            return new_fields_.is_same_everywhere(branch, now.type->name(), row.name);
        };
        bool is_edit = true;
        if (before && after) {
            std::string gained;
            is_edit = !values_.are_equal(before, after) &&
                      !(state_.convert.convert(after, before.type, gained) == before &&
                        !gained.empty() && !now.type->is_instance && is_in_all());
        } else if (!now.type->is_instance) {
            is_edit = before ? declares(*now.type, row.name) : !is_in_all();
        }
        if (is_edit && row.name != detail::members_field) {
            edits.emplace_back(row.name);
        }
    }
    if (const wire* const changed = first_changed_wire(values_, old.wires, now.wires)) {
        edits.emplace_back(changed->signal);
    }
    return edits;
}

const layout* object_merger::choose_class(const three<object>& versions) {
    const three<std::string_view> names = for_each_side([&](side each) {
        return versions[each] ? versions[each].type->name() : std::string_view{};
    });
    if (names[ours] == names[theirs]) {
        // An instance may or may not name its root's class, as a base.
        const auto has_base = [&](side each) { return versions[each].type->levels.size() > 1; };
        if (versions[ours].type->is_instance && has_base(ours) != has_base(theirs)) {
            return versions[has_base(ours) ? ours : theirs].type;
        }
        const auto shape_of = [&](side each) -> const void* {
            const layout* const type = versions[each].type;
            if (type == nullptr || !type->is_instance) {
                return type;
            }
            return type->levels.size() > 1 ? type->definition().bases[0] : nullptr;
        };
        return versions[changed_side(for_each_side(shape_of))].type;
    }
    if (versions[base] && (names[ours] == names[base] || names[theirs] == names[base])) {
        return versions[changed_side(names)].type;
    }
    state_.clashes.add(place_of(work_, versions[ours].number, "$class"),
                       concatenate({"ours has ", names[ours], ", theirs has ", names[theirs]}));
    return nullptr;
}

field_list object_merger::merge_fields(const three<object>& versions, const layout& type) {
    const field_table table{work_, versions};
    std::vector<value> values;
    std::vector<bool> kept;
    kept.reserve(table.rows.size());
    for (const field_table::row& row : table.rows) {
        kept.push_back(static_cast<bool>(values.emplace_back(merge_field(versions, type, row))));
    }
    const auto by_name = [&](list_key one, list_key other) {
        return table.rows[one].name < table.rows[other].name;
    };
    const side first =
        std::ranges::lexicographical_compare(table.order[ours], table.order[theirs], by_name)
            ? ours
            : theirs;
    field_list fields;
    for (const list_key each : merge_orders(table.order, kept, first, by_name).keys) {
        fields.push_back({table.rows[each].name, values[each]});
    }
    const auto prefab = std::ranges::find(fields, detail::prefab_field, &field::name);
    if (type.is_instance && prefab != fields.end()) {
        std::rotate(fields.begin(), prefab, prefab + 1);
    }
    return fields;
}

value object_merger::merge_field(const three<object>& versions, const layout& type,
                                 field_table::row row) {
    three<value>& values = row.values;
    const std::string place = place_of(work_, versions[ours].number, row.name);
    if (!versions[base]) {
        // Nothing says that both mean one object by this id, so they must agree on all of it.
        if (!values_.are_equal(values[ours], values[theirs])) {
            const auto text_of = [&](const value& own) {
                return own ? state_.text.text(*own.type, own.bytes) : "nothing";
            };
            state_.clashes.add(
                place, concatenate({"both sides add the object; ours has ", text_of(values[ours]),
                                    ", theirs has ", text_of(values[theirs])}));
            add_mentions(work_, values[state_.winner], state_.contested);
        }
        return values[state_.winner];
    }
    const bool is_instance_everywhere =
        std::ranges::all_of(versions, [](const object& each) { return each.type->is_instance; });
    if (is_instance_everywhere && is_empty_if_absent(row.name)) {
        const saved_type* const list =
            newest_of(for_each_side([&](side each) { return values[each].type; }));
        for (value& each : values) {
            each = each ? each : value{list, {"\0", 1}};
        }
        const value merged = values_.merge(place, values);
        return merged.bytes[0] == '\0' ? value{} : merged;
    }
    // A branch that has given the object another class has removed the fields which that lacks.
    for (const side branch : branches) {
        const object& other = versions[opposite(branch)];
        if (!values[base] && values[branch] && !values[opposite(branch)] &&
            versions[branch].type->name() != type.name() && !declares(*other.type, row.name)) {
            state_.clashes.add(
                place, concatenate({name_of(branch), " sets it, ", name_of(opposite(branch)),
                                    " makes the object a ", type.name()}));
            return values[state_.winner];
        }
    }
    return values_.merge(place, values, type.is_instance && !values[base]);
}

bool object_merger::mentions_held(const object& whole) const noexcept {
    return !state_.held.empty() && std::ranges::any_of(whole.mentions, [&](const mention& each) {
        return state_.is_held(each.target, each.role == mention::kind::owns);
    });
}

} // namespace tool::merging
