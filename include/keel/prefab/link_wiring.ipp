#pragma once

#include <keel/prefab/link_wiring.hpp>

#include <keel/archive/far_targets.hpp>
#include <keel/catalog/lookup.hpp>
#include <keel/inspect/wiring.hpp>
#include <keel/wire/far_slot.hpp>
#include <keel/wire/state.hpp>

namespace keel::inline KEEL_ABI::detail {

/// `wire_to_link`, except that an error does not name the wire yet.
inline result<connection> find_far_slot_and_wire(const catalog& types, any_object& sender,
                                                 std::string_view signal_name, link_state* target,
                                                 const type_info& type, std::string_view slot_name,
                                                 std::span<const value> constants) {
    const result<const found_name*> from =
        learn_port(types, sender, signal_name, member_kind::signal);
    const result<void> valid =
        target != nullptr ? check_address(target->key(), target->id()) : check_address({}, {});
    if (!from || !valid) {
        return from ? valid.error() : from.error();
    }
    const object_ptr present = target->lock();
    const bool is_there = present.get() != nullptr && type_of(*present.get()).is_a(type);
    const class_info* const info = types.find(is_there ? type_of(*present.get()) : type);
    if (info == nullptr) {
        return creatable(nullptr, type.qualified_name()).error();
    }
    const result<const port*> slot = find_port(*info, slot_name, member_kind::slot);
    if (!slot) {
        return slot.error();
    }
    const far_slot_ptr made_slot = make_far_slot(*info, **slot, link_ptr{target});
    const port& source = *(*from)->member;
    return source.wiring->make(sender, source, sender, *made_slot.get(), constants);
}

result<connection> wire_to_link(const catalog& types, any_object& sender,
                                std::string_view signal_name, const link_address& target,
                                const type_info& type, std::string_view slot_name,
                                std::span<const value> constants) {
    result<connection> made = find_far_slot_and_wire(types, sender, signal_name, target.state.get(),
                                                     type, slot_name, listed_constants(constants));
    if (made) {
        return made;
    }
    error failure = made.error();
    failure.set_path(wire_text(type_of(sender).name(), signal_name, type.name(), slot_name));
    return failure;
}

} // namespace keel::inline KEEL_ABI::detail
