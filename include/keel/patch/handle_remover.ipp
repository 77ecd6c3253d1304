#pragma once

#include <keel/patch/handle_remover.hpp>

#include <keel/codec/parts.hpp>
#include <keel/patch/owner_finder.hpp>
#include <keel/value/containers.hpp>
#include <keel/value/exchange.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/transfer.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<void> handle_remover::plan(const vector<object_change>& changes, const graph_image& image,
                                  const move_checker& checker, const part& root,
                                  function_ref<field_owner(const any_object&)> fields_of,
                                  vector<object_edit>& made) {
    const auto note = [&](object_id number, fate what) {
        const any_object* const target = with_.values.object_at(number);
        const id_record* const id = target != nullptr ? find_id(*target) : nullptr;
        if (with_.pinned.has(id)) {
            with_.values.report().add_named(load_report::kind::change, name_for(id));
        } else if (id != nullptr) {
            fates_[id] = what;
        }
    };
    for (const object_id number : checker.unsure_moves()) {
        note(number, moves);
    }
    for (const object_change& each : changes) {
        if (each.fields.is_erasure()) {
            note(each.number, leaves);
        }
    }
    if (fates_.empty() || !checker.has_moved_on()) {
        return {};
    }
    vector<object_id> owners;
    status_ = for_each_owned(image, [&](object_id owner, object_id owned) {
        // An owner that leaves too keeps what it has.
        if (fates_.find(image.id_of(owned)) != 0 && (owners.empty() || owners.back() != owner) &&
            (owner == 0 || fates_.find(image.id_of(owner)) != leaves)) {
            owners.push_back(owner);
        }
    });
    for (const object_id owner : owners) {
        const id_record* const id = with_.path.object = image.id_of(owner);
        const object_ptr target = id != nullptr ? lock_owner(*id) : object_ptr{};
        if (id != nullptr && target.get() == nullptr) {
            continue; // a getter made it
        }
        plan_owner({id, target, id != nullptr ? fields_of(*target.get()) : field_owner{}}, root,
                   made);
    }
    return status_;
}

result<void> handle_remover::plan_pinned(object_edit entering, vector<object_edit>& made) {
    removes_pinned_ = true;
    with_.path.object = entering.id;
    plan_owner(std::move(entering), {}, made);
    return status_;
}

void handle_remover::plan_owner(object_edit edit, const part& root, vector<object_edit>& made) {
    edit.runs_user_code = true;
    if (edit.id != nullptr ? plan_fields(edit.owner, edit.fields) : plan_place(root, edit.fields)) {
        made.push_back(std::move(edit));
    }
}

std::uint32_t handle_remover::fate_at(const part& place) const noexcept {
    const any_object* const target =
        place.type->code == type_code::ref && place.type->actions->stand_in == nullptr
            ? static_cast<const object_ptr*>(place.address)->get()
            : nullptr;
    const id_record* const id = target != nullptr ? find_id(*target) : nullptr;
    if (removes_pinned_) {
        return with_.pinned.has(id) ? std::uint32_t{leaves} : 0;
    }
    return id != nullptr ? fates_.find(id) : 0;
}

held handle_remover::make(const shape& type, function_ref<void(encoder&)> write) {
    transfer carrier;
    write(carrier.out);
    result<held> made = carrier.make(type);
    if (!made) {
        status_ = with_.path.locate(made.error());
        return {};
    }
    return std::move(*made);
}

bool handle_remover::plan_place(const part& place, place_edit& made) {
    const value_walker::level entered{with_.walker};
    if (!entered.fits()) {
        status_ = with_.walker.status;
    }
    const shape& type = *place.type;
    made.type = &type;
    if (!status_ || place.is_fixed || type.code == type_code::shared_array ||
        !any_shape_in(type, [](const shape& each) { return each.code == type_code::ref; })) {
        return false;
    }
    if (type.actions->stand_in != nullptr) {
        made.what = place_edit::kind::stand_in;
        return edit_copy(take_stand_in(place, made.value), made.value);
    }
    if (type.code == type_code::ref) {
        made.what = place_edit::kind::assign;
        made.value = make(type, [](encoder& out) { out.put_ref(nullptr); });
        return fate_at(place) != 0;
    }
    return type.code == type_code::record ? plan_fields({place.address, {&place.type, 1}}, made)
                                          : plan_entries(place, made);
}

bool handle_remover::edit_copy(const result<void>& taken, held& copy) {
    place_edit inner;
    if (taken && !plan_place(copy.view(), inner)) {
        return false;
    }
    status_ = !taken    ? with_.path.locate(taken.error())
              : status_ ? with_.writer.write(copy.view(), inner)
                        : status_;
    return true;
}

bool handle_remover::plan_fields(const field_owner& owner, place_edit& made) {
    for (const shape* const each : owner.shapes) {
        for (const field_shape& field : each->fields) {
            const place_path::step at{with_.path, field.notes.name};
            place_edit inner;
            inner.field = &field;
            inner.type = &field.type();
            inner.what = field.is_property() ? place_edit::kind::assign : inner.what;
            if (status_ &&
                (field.is_property()
                     ? edit_copy(take_property(field, owner.address, inner.value), inner.value)
                     : plan_place({inner.type, field.locate(owner.address)}, inner))) {
                made.parts.push_back(std::move(inner));
            }
        }
    }
    return !made.parts.empty();
}

bool handle_remover::plan_entries(const part& container, place_edit& made) {
    const bool is_map = container.type->code == type_code::map;
    const bool is_keyed = has_keys(*container.type);
    const vector<part> inside = parts_inside(container);
    for (std::size_t index = 0; status_ && index < inside.size(); index += is_map ? 2 : 1) {
        const part& first = inside[index];
        const auto copy_key = [&] {
            return is_keyed
                       ? make(*first.type,
                              [&](encoder& out) { first.type->actions->write(out, first.address); })
                       : held{};
        };
        // The patch may name a key in order to change its value, so one that only moves stays.
        if (is_map ? fate_at(first) == leaves
                   : container.type->code == type_code::list && fate_at(first) != 0) {
            made.erased.push_back({index, copy_key()});
        } else if (place_edit inner; plan_place(inside[is_map ? index + 1 : index], inner)) {
            if (!is_map || !container.type->actions->has_unique_keys) {
                inner.index = is_map ? index + 1 : index;
            }
            inner.key = copy_key();
            made.parts.push_back(std::move(inner));
        }
    }
    return made.parts.size() + made.erased.size() != 0;
}

} // namespace keel::inline KEEL_ABI::detail
