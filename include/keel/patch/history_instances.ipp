#pragma once

#include <keel/patch/history_instances.hpp>

#include <keel/format/instance_support.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/patch/change_values.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

void catch_up_instances(const patch_data& patch, const vector<object_change>& changes) {
    const image_schema& schema = *patch.schema.get();
    instance_support* const support = schema.has_instances ? instance_support::find() : nullptr;
    if (support == nullptr) {
        return;
    }
    vector<object_ptr> roots;
    for (const object_change& each : changes) {
        if (each.number == 0 || each.fields.is_erasure()) {
            continue;
        }
        bool has_new_base = each.fields.is_whole;
        for (const change& field : each.fields.parts) {
            has_new_base =
                has_new_base ||
                (!field.is_erasure() &&
                 field_type_of(schema, each.fields, field, new_side).name == state_fields[0]);
        }
        object_ptr target = lock_owner(*patch.objects[each.number - 1].id.get());
        if (has_new_base && target.get() != nullptr && instance_of(*target.get()) != nullptr) {
            roots.push_back(std::move(target));
        }
    }
    if (!roots.empty()) {
        // The step has been done. An instance that cannot follow keeps its base, as in a reload.
        static_cast<void>(support->catch_up(roots, nullptr));
    }
}

} // namespace keel::inline KEEL_ABI::detail
