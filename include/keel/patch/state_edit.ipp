#pragma once

#include <keel/patch/state_edit.hpp>

#include <keel/format/instance_support.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<void> state_edit::plan(patch_loader& values, const any_object& target, const change& fields,
                              bool is_whole) {
    const vector<const saved_type*>* types = nullptr;
    for (const std::size_t side : {old_side, new_side}) {
        const change::side& own = fields.sides[side];
        if (own.is_present && has_state_fields(*values.known_types().definitions[own.index])) {
            types = *values.fields_of(own.index); // the caller has asked for them already
            first_[side] = types->size() - state_field_count;
        }
    }
    const instance_state* const present = instance_of(target);
    if (first_[new_side] == none) {
        is_planned_ = present != nullptr && (is_whole || first_[old_side] != none);
        return {};
    }

    state_ = make_box<instance_state>();
    if (present != nullptr) {
        state_->base = present->base;
        state_->ids = present->ids;
        state_->notes = present->notes;
    }
    std::size_t count = 0;
    for (const change& each : fields.parts) {
        if (each.is_erasure() || !each.is_whole || !takes(each)) {
            continue;
        }
        const change::side& wanted = each.sides[new_side];
        if (result<void> read = values.read_state(*(*types)[wanted.index], wanted.value,
                                                  wanted.index - first_[new_side], *state_);
            !read) {
            return read;
        }
        ++count;
    }
    // A part of a state means nothing to an object that has stopped being an instance.
    is_planned_ = count == state_field_count || (count != 0 && present != nullptr);
    return {};
}

void state_edit::exchange(any_object& target) {
    if (!is_planned_) {
        return;
    }
    state_ = exchange_instance(target, std::move(state_));
    instance_state* const now = instance_of(target);
    if (now != nullptr && state_) {
        now->listing = std::move(state_->listing);
    }
    if (instance_support* const support = now != nullptr ? instance_support::find() : nullptr) {
        support->list(target);
    }
}

} // namespace keel::inline KEEL_ABI::detail
