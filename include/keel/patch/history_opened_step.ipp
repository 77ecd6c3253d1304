#pragma once

#include <keel/patch/history_opened_step.hpp>

#include <keel/format/persistent_id.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// The keys in the baseline of what a patch writes, and of the dead objects that it needs.
inline vector<const void*> keys_of(const history_baseline& baseline, const patch_data& patch,
                                   const vector<object_change>& changes) {
    vector<const void*> keys;
    for (const object_change& each : changes) {
        const void* const key =
            each.number != 0 ? patch.objects[each.number - 1].id.get() : baseline.root_key();
        if (baseline.has(key)) {
            keys.push_back(key);
        }
    }
    for (const patch_object& each : patch.objects) {
        if (const id_record* const id = each.id.get();
            id != nullptr && lock_owner(*id).get() == nullptr && baseline.has(id)) {
            keys.push_back(id);
        }
    }
    return keys;
}

opened_step::opened_step(const tracked_graph& graph, const history_baseline& baseline,
                         const history_step& step, bool is_undo)
    : view{patch, is_undo} {
    step.unpack(patch);
    patch.origins[old_side] = patch.origins[new_side] = &graph;
    changes = view.changes();
    keys = changes ? keys_of(baseline, patch, *changes) : vector<const void*>{};
}

vector<object_ptr> opened_step::living_objects() const {
    vector<object_ptr> found;
    found.reserve(patch.objects.size());
    for (const patch_object& each : patch.objects) {
        found.push_back(each.id.get() != nullptr ? lock_owner(*each.id.get()) : object_ptr{});
    }
    return found;
}

vector<object_ptr> opened_step::objects_with(function_ref<bool(const change&)> is_wanted) const {
    vector<object_ptr> found;
    for (const object_change& each : *changes) {
        if (each.number != 0 && !each.fields.is_erasure() && is_wanted(each.fields)) {
            found.push_back(lock_owner(*patch.objects[each.number - 1].id.get()));
        }
    }
    erase_if(found, [](const object_ptr& each) { return each.get() == nullptr; });
    return found;
}

bool opened_step::lacks_an_object() const {
    vector<bool> is_made(patch.objects.size());
    for (const object_change& each : *changes) {
        if (each.fields.is_insertion()) {
            is_made[each.number - 1] = true;
        }
    }
    bool is_lacking = false;
    for (std::size_t index = 0; index < is_made.size(); ++index) {
        const id_record* const id = patch.objects[index].id.get();
        is_lacking =
            is_lacking || (id != nullptr && !is_made[index] && lock_owner(*id).get() == nullptr);
    }
    return is_lacking;
}

} // namespace keel::inline KEEL_ABI::detail
