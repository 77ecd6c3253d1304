#pragma once

#include <keel/archive/far_slot_finder.hpp>

#include <keel/archive/far_targets.hpp>
#include <keel/catalog/lookup.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/slice.hpp>
#include <keel/fwd.hpp>
#include <keel/wire/outgoing.hpp>

#include <cstddef>
#include <string>

namespace keel::inline KEEL_ABI::detail {

link_ptr link_for(const decoder& in, std::string_view address, link_state* original,
                  link_state* replaced) {
    const auto [key, id] = split_address(address);
    directory_ptr files = original != nullptr ? original->directory() : directory_ptr{};
    if (files.get() != nullptr && original->address() == address) {
        return link_ptr{original};
    }
    if (files.get() == nullptr) {
        files = directory_of(in.context->find<const asset_cache>());
    }
    if (files.get() == nullptr && replaced != nullptr) {
        files = replaced->directory();
    }
    // An edit must give back just the address that it has recorded.
    const bool is_edit = in.is_edit || in.is_transfer;
    if (files.get() == nullptr && is_edit) {
        files = likely_directory(key);
    }
    const std::string present =
        files.get() != nullptr && !is_edit ? files.get()->present_key(key) : std::string{key};
    return link_ptr::adopt(new link_state{present, id, files.get()});
}

/// The class that has the slot, if a later release has moved that from `base` to just one of the
/// classes that derive from it.
inline const class_info* only_heir_with(const catalog& types, const class_info& base,
                                        std::string_view slot_name) {
    const class_info* heir = nullptr;
    const port* found = nullptr;
    for (const class_info* const each : types.classes()) {
        const port* const own = each->type().is_a(base.type())
                                    ? find_renamed_port(*each, slot_name, member_kind::slot)
                                    : nullptr;
        if (own != nullptr && found != nullptr && own != found) {
            return nullptr;
        }
        heir = own != nullptr ? each : heir;
        found = own != nullptr ? own : found;
    }
    return heir;
}

found_end find_far_slot(const catalog& types, const decoder& in, any_object& sender,
                        const far_name& name, far_slot_ptr& made) {
    found_end found{&sender};
    const class_info* info = types.find_saved(name.class_name);
    const port* slot =
        info != nullptr ? find_renamed_port(*info, name.slot_name, member_kind::slot) : nullptr;
    if (info != nullptr && slot == nullptr) {
        const vector<const shape*> owners = lineage_shapes(*info);
        if (is_retired(name.slot_name, slice_of(owners))) {
            return found;
        }
        if (const class_info* const heir = only_heir_with(types, *info, name.slot_name)) {
            info = heir;
            slot = find_renamed_port(*heir, name.slot_name, member_kind::slot);
        }
    }
    if (slot == nullptr) {
        const error cause = info != nullptr
                                ? find_port(*info, name.slot_name, member_kind::slot).error()
                                : creatable(nullptr, name.class_name).error();
        found.status = with_port_advice(cause);
        return found;
    }
    const written_asset* const passed =
        find_by_number(in.assets, &written_asset::offset, static_cast<std::size_t>(in.offset()));
    link_state* const original = passed != nullptr ? passed->link.get() : nullptr;
    made = make_far_slot(*info, *slot, link_for(in, name.address, original, nullptr));
    found.member = made.get();
    return found;
}

connection take_over_wire(const any_object& sender, const port& source, far_slot& slot,
                          std::span<const value> constants) {
    for (const wire_state* const each : outgoing_wires(sender)) {
        if (each->source->notes.name == source.notes.name &&
            each->slot->notes.name == slot.real->notes.name &&
            source.wiring->has_constants(*each, constants) &&
            each->target == slot.target.get()->lock().get()) {
            move_to_far_slot(wire_node::of(*each->node), slot);
            return connection{*each->node};
        }
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
