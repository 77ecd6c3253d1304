#pragma once

#include <keel/core/config.hpp>
#include <keel/wire/port.hpp>
#include <keel/wire/state.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Delivers through a wire that cannot call its slot directly, because it has constants, or
/// converts or drops an argument. It also calls listeners.
struct wire_relay {
    /// Builds the slot's arguments by the wire's feeds, and calls the slot. If an argument does not
    /// convert, it reports a wire error instead. A node that is no wire must be a listener.
    KEEL_NOINLINE KEEL_API static void deliver(slot_node& node, argument_list fired);
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/wire/delivery.ipp>
#endif
