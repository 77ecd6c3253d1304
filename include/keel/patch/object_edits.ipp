#pragma once

#include <keel/patch/object_edits.hpp>

namespace keel::inline KEEL_ABI::detail {

result<void> object_edits::write() {
    // All are logged first, since one object's setter may change another.
    for (object_edit& each : all) {
        if (each.runs_user_code) {
            each.logged = each.id != nullptr ? writer_.log(each.owner)
                                             : vector<logged_value>{writer_.log(root_)};
        }
    }
    result<void> status;
    while (status && begun_ < all.size()) {
        object_edit& each = all[begun_++];
        path_.object = each.id;
        if (each.id != nullptr) {
            each.kept.exchange(*each.target.get());
            each.state.exchange(*each.target.get());
        }
        status = each.id != nullptr ? writer_.write(each.owner, each.fields)
                                    : writer_.write(root_, each.fields);
    }
    return status;
}

bool object_edits::runs_user_code() const noexcept {
    bool does = false;
    for (const object_edit& each : all) {
        does = does || each.runs_user_code;
    }
    return does;
}

void object_edits::undo() {
    for (; begun_ != 0; --begun_) {
        object_edit& each = all[begun_ - 1];
        path_.object = each.id;
        if (each.id != nullptr) {
            writer_.undo(each.owner, each.fields);
            each.kept.exchange(*each.target.get());
            each.state.exchange(*each.target.get());
        } else {
            writer_.undo(root_, each.fields);
        }
    }
    for (const object_edit& each : all) {
        path_.object = each.id;
        if (!each.logged.empty() && each.id != nullptr) {
            writer_.put_back(each.owner, each.logged);
        } else if (!each.logged.empty()) {
            writer_.put_back(root_, each.logged[0]);
        }
    }
}

void object_edits::list_changes(vector<changed_field>& changed) {
    for (const object_edit& each : all) {
        if (each.id == nullptr) {
            continue;
        }
        if (each.fields.converted.empty()) {
            for (const place_edit& inner : each.fields.parts) {
                changed.push_back({each.target, inner.field->notes.name});
            }
            continue;
        }
        // A `converted` function sets whichever fields it likes.
        const logged_value* next = each.logged.begin();
        for (const shape* const type : each.owner.shapes) {
            for (const field_shape& field : type->fields) {
                if (held old; writer_.has_changed(field, each.owner.address, *next++, old)) {
                    changed.push_back({each.target, field.notes.name});
                }
            }
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
