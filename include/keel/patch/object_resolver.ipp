#pragma once

#include <keel/patch/object_resolver.hpp>

#include <keel/format/attachments.hpp>
#include <keel/format/id_builder.hpp>
#include <keel/format/kept.hpp>
#include <keel/object/link_state.hpp>

#include <atomic>
#include <cstddef>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool object_resolver::has_class(const any_object& target, const change& fields) const {
    const std::string_view name =
        patch_.schema()
            .definition(fields.sides[fields.is_insertion() ? new_side : old_side].index)
            .name;
    const class_info* const info = types_.find_saved(name);
    return kept_class_name_of(target) == name ||
           (info != nullptr && info->type() == type_of(target));
}

void object_resolver::resolve(const vector<object_change>& changes) {
    is_new_.resize(patch_.data.objects.size());
    for (const object_change& each : changes) {
        if (each.number == 0) {
            continue;
        }
        object_ptr& found = target_.objects[each.number - 1];
        if (found.get() == nullptr && each.fields.is_insertion() &&
            target_.is_origin_of(patch_, new_side)) {
            found = lock_owner(*id_at(each.number));
            revived_[&each] = 1;
        }
        if (found.get() != nullptr && !has_class(*found.get(), each.fields)) {
            found = {};
        }
        if (found.get() == nullptr && each.fields.is_insertion()) {
            values_.add_new_object(each);
            is_new_[each.number - 1] = true;
            made_.push_back(&each);
        }
    }
    for (std::size_t index = 0; index < is_new_.size(); ++index) {
        side_block* const outside = patch_.data.objects[index].outside.get();
        if (!is_new_[index]) {
            values_.add_object(static_cast<object_id>(index + 1),
                               outside != nullptr ? object_ptr::adopt(outside->lock())
                                                  : std::move(target_.objects[index]));
        }
    }
}

void object_resolver::give_ids() {
    for (const object_change* const each : made_) {
        const any_object* const made = values_.object_at(each->number);
        const id_record& id = *id_at(each->number);
        if (made == nullptr) {
            continue;
        }
        if (target_.is_origin_of(patch_, new_side) &&
            id.owner.load(std::memory_order_acquire) == 0) {
            keel_retain(id);
            replace_id(*made, &id);
            note_id_given(&id);
        } else {
            id_buffer room;
            assign_id(*made, text_of(id, room), &id, is_filed(id));
        }
        note_owner(*find_id(*made), *made);
    }
}

} // namespace keel::inline KEEL_ABI::detail
