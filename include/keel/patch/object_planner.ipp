#pragma once

#include <keel/patch/object_planner.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/core/slice.hpp>
#include <keel/format/kept.hpp>
#include <keel/patch/kept_edit.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<void> object_planner::plan(const vector<object_change>& changes, wire_editor& wires,
                                  vector<object_edit>& edits) {
    result<void> status;
    for (std::size_t index = 0; status && index < changes.size(); ++index) {
        const object_change& each = changes[index];
        any_object* const target = with_.values.object_at(each.number);
        const bool is_made = objects_.is_made(each);
        with_.path.object = objects_.id_at(each.number);
        planner_.runs_user_code = false;
        if (each.number == 0) {
            status = plan_root(each, edits);
        } else if (target == nullptr && !is_made) {
            status = each.fields.is_erasure() ? planner_.differ("it has been removed already")
                                              : planner_.miss({"the graph has no such object"});
        } else if (!is_made) {
            status = plan_object(each, *target, edits);
        }
        if (status && target != nullptr && !each.fields.is_erasure() && !each.wires.empty()) {
            status = wires.examine(*target, each);
        }
    }
    return status ? with_.values.end_values() : status;
}

result<void> object_planner::plan_root(const object_change& wanted, vector<object_edit>& edits) {
    for (const std::size_t side : {old_side, new_side}) {
        result<saved_type> type =
            parse_root_type(with_.values.known_types(), wanted.fields.sides[side]);
        if (!type) {
            return type.error();
        }
        root_types_[side] = std::move(*type);
    }
    object_edit edit{};
    const result<bool> changes = planner_.plan(
        root_, {&root_types_[old_side], &root_types_[new_side]}, wanted.fields, edit.fields);
    if (changes && *changes) {
        edit.runs_user_code = planner_.runs_user_code;
        edits.push_back(std::move(edit));
    }
    return changes ? result<void>{} : changes.error();
}

result<void> object_planner::plan_object(const object_change& wanted, any_object& target,
                                         vector<object_edit>& edits) {
    if (wanted.fields.is_erasure() && with_.options.stale != stale::refuse) {
        return {};
    }
    if (result<void> allowed = wanted.fields.is_insertion() && !objects_.enters(wanted)
                                   ? planner_.differ("it is there already")
                                   : result<void>{};
        !allowed) {
        return allowed;
    }
    const vector<const saved_type*>* fields[2]{};
    for (const std::size_t side : {old_side, new_side}) {
        if (wanted.fields.sides[side].is_present) {
            const result<const vector<const saved_type*>*> found =
                with_.values.fields_of(wanted.fields.sides[side].index);
            if (!found) {
                return found.error();
            }
            fields[side] = *found;
        }
    }
    const change split =
        wanted.fields.is_whole ? split_record(wanted.fields, fields, with_.walker) : change{};
    const change& parts = wanted.fields.is_whole ? split : wanted.fields;
    object_edit edit{objects_.id_at(wanted.number), object_ptr{&target}, fields_of(target)};
    const bool replaces_kept =
        parts.is_marked || (wanted.fields.is_insertion() &&
                            (with_.patch.data.has_kept_data || kept_of(target) != nullptr));
    result<void> status = replaces_kept ? edit.kept.plan(with_.values, parts) : result<void>{};
    status = status ? edit.state.plan(with_.values, target, parts, wanted.fields.is_whole) : status;
    if (!status) {
        return with_.path.locate(status.error());
    }
    for (std::size_t index = 0; status && index < parts.parts.size(); ++index) {
        const change& each = parts.parts[index];
        edit_planner::saved_types types{};
        for (const std::size_t side : {old_side, new_side}) {
            types.sides[side] =
                each.sides[side].is_present ? (*fields[side])[each.sides[side].index] : nullptr;
        }
        if (!edit.state.takes(each) && !edit.kept.takes(each)) {
            status = planner_.plan_field(edit.owner, types, each, edit.fields);
        }
    }
    if (status && (replaces_kept || edit.state.is_planned() || !edit.fields.parts.empty() ||
                   !edit.fields.converted.empty())) {
        edit.runs_user_code = planner_.runs_user_code;
        edits.push_back(std::move(edit));
    }
    return status;
}

field_owner object_planner::fields_of(const any_object& target) {
    std::uint32_t& number = class_numbers_[&type_of(target)];
    if (number == 0) {
        const class_info* const info = types_.find(type_of(target));
        class_shapes_.push_back(info != nullptr ? lineage_shapes(*info) : vector<const shape*>{});
        number = static_cast<std::uint32_t>(class_shapes_.size());
    }
    return {&target, slice_of(class_shapes_[number - 1])};
}

} // namespace keel::inline KEEL_ABI::detail
