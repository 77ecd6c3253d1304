#pragma once

#include <keel/instance/handle_lists.hpp>

#include <keel/core/tables.hpp>
#include <keel/patch/value_walker.hpp>

namespace keel::inline KEEL_ABI::detail {

vector<std::string> name_handles(const prefab_base& base, const typed_value& list,
                                 object_id shift) {
    const value_parts parts = value_walker{}.split(*list.type, list.value.bytes);
    vector<std::string> names;
    number_table occurrences;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const object_id target = list.value.part(parts[index]).target();
        const std::string_view local = target != 0 ? base.local_id(target - shift) : "";
        names.push_back(handle_name(target != 0 ? &local : nullptr,
                                    static_cast<std::size_t>(occurrences[target]++)));
    }
    return names;
}

void rewrite_handles(value_builder& out, const typed_value& list, const edit_list& edits,
                     std::size_t depth, const instance_stub* owner,
                     function_ref<bool(object_id)> is_dropped) {
    using action = override_name::action;
    using fate = override_value::fate;
    value_walker walker;
    const value_parts parts = walker.split(*list.type, list.value.bytes);
    const bool owns = list.type->parts[0].code == type_code::ref;
    vector<object_id> targets;
    vector<bool> stays;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const object_id target = targets.push_back(list.value.part(parts[index]).target());
        stays.push_back(!owns || target == 0 || !is_dropped(target));
    }

    const vector<std::string> names =
        edits.empty() ? vector<std::string>{} : name_handles(*owner->base, list, owner->shift);
    name_table by_name;
    for (std::size_t index = 0; index < names.size(); ++index) {
        by_name.insert({names[index], index});
    }
    for (override_edit* const each : edits) {
        if (each->name.what == action::erase && each->name.steps.size() == depth + 1) {
            const place_step& step = each->name.steps.back();
            const std::string_view id = step.text;
            const auto* const found =
                by_name.find(step.is_quoted ? handle_name(&id, 0) : step.text);
            each->outcome = found != nullptr ? fate::applied : fate::needless;
            if (found != nullptr) {
                stays[found->second] = false;
            }
        }
    }

    // What is inserted before each element, then after the last one, and then appended.
    vector<vector<object_id>> inserted(parts.size() + 2);
    for (override_edit* const each : edits) {
        if (!each->name.inserts() || each->name.steps.size() != depth ||
            !is_handle_list(*each->saved.type)) {
            continue;
        }
        std::size_t gap = each->name.what == action::append ? parts.size() + 1 : 0;
        for (const std::string& anchor : each->name.arguments) {
            const auto* const found = by_name.find(anchor);
            gap = gap == 0 && found != nullptr && stays[found->second] ? found->second + 1 : gap;
        }
        const value_parts added = walker.split(*each->saved.type, each->saved.value.bytes);
        for (std::size_t index = 0; index < added.size(); ++index) {
            inserted[gap].push_back(each->saved.value.part(added[index]).target());
        }
        each->outcome = fate::applied;
    }

    vector<object_id> all;
    for (std::size_t gap = 0; gap < inserted.size(); ++gap) {
        all.append(inserted[gap].begin(), inserted[gap].end());
        if (gap < parts.size() && stays[gap]) {
            all.push_back(targets[gap]);
        }
    }
    out.put_varint(all.size());
    for (const object_id each : all) {
        out.put_handle(each, owns);
    }
}

} // namespace keel::inline KEEL_ABI::detail
