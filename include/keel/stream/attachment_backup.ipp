#pragma once

#include <keel/stream/attachment_backup.hpp>

#include <keel/format/attachments.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/wire/outgoing.hpp>
#include <keel/wire/state.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The sender's wires, without those that lead to other files. A stream leaves those alone.
inline vector<const wire_state*> near_wires(const any_object& sender) {
    vector<const wire_state*> wires = outgoing_wires(sender);
    erase_if(wires, [](const wire_state* each) { return each->slot->is_far(); });
    return wires;
}

void attachment_backup::add(any_object& target, extent replaced) {
    old_object& before = objects_.push_back({object_ptr{&target}, replaced != extent::fields});
    const side_block* const side = existing_side_block(target);
    if (side == nullptr) {
        return;
    }
    before.wires_made = side->wires_made;
    if (before.has_new_wires && has_wires(target)) {
        for (const wire_state* const each : near_wires(target)) {
            before.wires.push_back({connection{*each->node}, each->source, observe(each->target),
                                    each->slot, constants_of(*each), each->order,
                                    each->node->is_blocked, each->node->is_once});
        }
    }
    if (kept_data* const kept = kept_of(target)) {
        before.kept = make_box<kept_data>();
        before.kept->layout =
            replaced == extent::everything ? std::move(kept->layout) : kept->layout;
        before.kept->untouched = kept->untouched;
        before.kept->values.swap(kept->values);
        if (before.has_new_wires) {
            before.kept->wires.swap(kept->wires);
        }
    }
    if (const instance_state* const state = instance_of(target)) {
        before.state = make_box<instance_state>();
        before.state->base = state->base;
        before.state->ids = state->ids;
        before.state->notes = state->notes;
    }
}

void attachment_backup::restore() {
    for (vector<old_object> all = std::move(objects_); old_object & each : all) {
        any_object& target = *each.target.get();
        if (each.has_new_wires) {
            restore_wires(each);
        }
        restore_kept(each);
        exchange_instance(target, std::move(each.state));
        if (instance_support* const support = instance_support::find();
            support != nullptr && instance_of(target) != nullptr) {
            support->list(target);
        }
    }
}

void attachment_backup::restore_wires(const old_object& before) {
    any_object& sender = *before.target.get();
    // A new wire comes last. So from the first difference on, all are made again.
    std::size_t same = 0;
    vector<connection> others;
    for (const wire_state* const each : near_wires(sender)) {
        const connection link{*each->node};
        if (others.empty() && same < before.wires.size() && before.wires[same].link == link) {
            link.block(before.wires[same++].is_blocked);
        } else {
            others.push_back(link);
        }
    }
    for (const connection& each : others) {
        each.disconnect();
    }
    for (; same < before.wires.size(); ++same) {
        const old_wire& old = before.wires[same];
        const auto target =
            object_ptr::adopt(old.target.get() ? old.target.get()->lock() : nullptr);
        const result<connection> made =
            target.get() == nullptr
                ? connection{}
                : old.slot->wiring->make(sender, *old.source, *target.get(), *old.slot,
                                         {old.constants.data(), old.constants.size()});
        if (made && *made) {
            wire_node::of(keel_node(*made)).order = old.order;
            made->block(old.is_blocked);
            if (old.is_once) {
                made->once();
            }
        }
    }
    if (side_block* const side = existing_side_block(sender)) {
        side->wires_made = before.wires_made;
    }
}

void attachment_backup::restore_kept(const old_object& before) {
    if (!before.kept) {
        discard_kept_of(*before.target.get());
        return;
    }
    kept_data& kept = keep_for(*before.target.get());
    kept.layout = before.kept->layout;
    kept.untouched.swap(before.kept->untouched);
    kept.values.swap(before.kept->values);
    if (before.has_new_wires) {
        kept.wires.swap(before.kept->wires);
    }
}

} // namespace keel::inline KEEL_ABI::detail
