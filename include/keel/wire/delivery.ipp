#pragma once

#include <keel/wire/delivery.hpp>

#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/weak.hpp>
#include <keel/value/conversion_services.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/value.hpp>
#include <keel/wire/error_trap.hpp>
#include <keel/wire/far_slot.hpp>
#include <keel/wire/frame.hpp>
#include <keel/wire/listener.hpp>

#include <array>
#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Converts the element of `from` that the slot's parameter at `index` takes. `from` must have one
/// element for each parameter that it is spread over.
inline result<void*> convert_spread_argument(const wire_state& wire, std::size_t index, part from,
                                             value& kept) {
    std::size_t wanted = 0;
    for (const feed& each : wire.feeds) {
        wanted += each.how == feed::step::spread ? 1U : 0U;
    }
    // A struct, a tuple or a container that comes in a value is spread like a compound of its
    // parts.
    part whole = unwrapped(from);
    const result<value> parts = whole.type != nullptr && whole.type->code != type_code::compound
                                    ? take_apart(whole)
                                    : value{};
    whole = parts && parts->has_value() ? keel_view(*parts) : whole;
    part found;
    if (whole.type == nullptr || whole.type->code != type_code::compound ||
        whole.type->actions->list(whole.address, wire.feeds[index].element, {&found, 1}) !=
            wanted) {
        return make_error(errc::wrong_type, {"the slot needs a compound of ", wanted});
    }
    return convert_argument(found, wire.slot->parameters[index], kept);
}

/// Converts one argument into `kept`, and returns its address.
inline result<void*> make_argument(const wire_state& wire, std::size_t index, part from,
                                   value& kept) {
    // If either end is in a flow graph, keys become assets from the cache of that graph's host.
    const conversion_services* services =
        wire.has_target() ? conversion_services::of(*wire.target) : nullptr;
    if (services == nullptr && wire.is_hooked()) {
        services = conversion_services::of(*wire.sender);
    }
    const conversion_services::scope current{services};
    return wire.feeds[index].how == feed::step::spread
               ? convert_spread_argument(wire, index, from, kept)
               : convert_argument(from, wire.slot->parameters[index], kept);
}

/// Like `make_argument`, but it reports an error and returns null if the slot must not be
/// called. It is not inlined, so that its locals have left the stack when the slot fires further
/// wires.
KEEL_NOINLINE inline void* prepare_argument(const wire_state& wire, std::size_t index, part from,
                                            value& kept) {
    // A conversion is user code, and may destroy the target. That would disconnect most wires. One
    // that fires once is disconnected already, so it needs a weak handle to notice.
    const weak<any_object> watched{wire.node->is_once ? wire.target : nullptr};
    const result<void*> made = make_argument(wire, index, from, kept);
    if (!made) {
        error failure = about_argument(index, made.error());
        failure.set_path(wire.text());
        wire_error_trap::report(failure);
        return nullptr;
    }
    return wire.node->is_once && watched.expired() ? nullptr : *made;
}

/// The object that a wire between files leads to now, or null. One of another class is an error.
KEEL_NOINLINE inline object_ptr far_target_of(const wire_state& wire) {
    const far_slot& slot = far_slot::of(*wire.slot);
    object_ptr target = slot.target.get()->lock();
    if (target.get() == nullptr || type_of(*target.get()).is_a(*slot.owner)) {
        return target;
    }
    error failure = make_error(errc::wrong_type, {"the target is a ", type_of(*target.get()).name(),
                                                  ", not a ", slot.owner->name()});
    failure.set_path(wire.text());
    wire_error_trap::report(failure);
    return {};
}

/// Whether a wire between files has a target. Only then is one that fires once used up.
KEEL_NOINLINE inline bool begin_far_delivery(const wire_state& wire) {
    const bool has_target = far_target_of(wire).get() != nullptr;
    if (has_target && wire.node->is_once) {
        wire.node->disconnect();
    }
    return has_target;
}

/// It is a function of its own, so that the unused result takes no room in `deliver_from`.
KEEL_NOINLINE inline void call_slot(const wire_state& wire, argument_list arguments) {
    if (!wire.node->is_far) [[likely]] {
        static_cast<void>(wire.slot->invoke(*wire.target, arguments, false));
    } else if (const object_ptr target = far_target_of(wire); target.get() != nullptr) {
        static_cast<void>(wire.slot->invoke(*target.get(), arguments, false));
    }
}

/// Puts the addresses of the arguments from `index` on in `made`, and calls the slot. It recurses
/// after each converted argument, so that only those take room on the stack.
inline void deliver_from(const wire_state& wire, argument_list fired, void** made,
                         std::size_t index) {
    for (; index < wire.feeds.size(); ++index) {
        const feed& source = wire.feeds[index];
        const parameter& wanted = wire.slot->parameters[index];
        if (source.how == feed::step::as_value || source.how == feed::step::nothing) {
            made[index] = const_cast<value*>(&source.constant);
            continue;
        }
        if (source.how == feed::step::pass) {
            made[index] = source.is_constant ? const_cast<void*>(keel_view(source.constant).address)
                                             : fired[source.argument];
            continue;
        }
        const part from =
            source.is_constant
                ? keel_view(source.constant)
                : part{&wire.source->parameters[source.argument].type(), fired[source.argument]};
        if (value_storage number; source.how == feed::step::number &&
                                  wanted.type().actions->from_number(peek(from).number, &number)) {
            made[index] = &number;
            return deliver_from(wire, fired, made, index + 1);
        }
        value kept;
        made[index] = prepare_argument(wire, index, from, kept);
        if (made[index] != nullptr) {
            deliver_from(wire, fired, made, index + 1);
        }
        return;
    }
    if (wire.has_target()) {
        call_slot(wire, made);
    }
}

void wire_relay::deliver(slot_node& node, argument_list fired) {
    if (!node.is_wire) {
        auto& listener = static_cast<listener_node&>(node);
        listener.hear(listener, fired);
        return;
    }
    const wire_state& wire = wire_node::of(node);
    if (wire_frame frame{wire, relay_depth};
        frame.may_deliver() && (!node.is_far || begin_far_delivery(wire))) {
        std::array<void*, most_parameters> made; // NOLINT(*-member-init)
        deliver_from(wire, fired, made.data(), 0);
    }
}

} // namespace keel::inline KEEL_ABI::detail
