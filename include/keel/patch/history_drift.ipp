#pragma once

#include <keel/patch/history_drift.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

void step_drift::add(const void* key, const image_record& record) {
    const bool is_root = record && record.number == 0;
    if (numbers_.find(key) == 0) {
        entries_.push_back({key, is_root ? id_handle{} : id_handle{&id_of_key(key)}, {}});
        numbers_[key] = static_cast<std::uint32_t>(entries_.size());
    }
    if (image_record& own = entries_[numbers_.find(key) - 1].record; !own && record) {
        own = record;
        has_records_ = true;
        has_root_ = has_root_ || is_root;
    }
}

void step_drift::add(const step_drift& later) {
    for (const entry& each : later.entries_) {
        add(each.key, each.record);
    }
}

bool step_drift::affects(const patch_data& step,
                         const vector<object_change>& changes) const noexcept {
    bool does = false;
    for (const object_change& each : changes) {
        // An object that returns may belong to an instance, although the reload did not see it.
        does = does || (each.number == 0 ? has_root_ : each.fields.is_insertion());
    }
    for (const patch_object& each : step.objects) {
        does = does || (each.id.get() != nullptr && has(each.id.get()));
    }
    return does;
}

void step_drift::swap_ids(id_swaps& swaps) {
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        entry& each = entries_[index];
        swaps.apply_to(each.record);
        if (const id_record* const later = swaps.successor_of(each.key)) {
            numbers_[later] = static_cast<std::uint32_t>(index + 1);
            numbers_.erase(each.key);
            each.key = later;
            each.id = id_handle{later};
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
