#pragma once

// Finds the wires of an object's signals, for listing and saving them.

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/any_object.hpp>
#include <keel/value/value.hpp>
#include <keel/wire/state.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Whether it still counts as a wire: it is connected, and its signal is still in its sender. If
/// the signal was moved out, the wire goes on working as a plain connection, which is not listed or
/// saved.
KEEL_API bool is_in_place(const wire_state& wire);

/// A quick test. If it is false, `outgoing_wires` would be empty.
KEEL_API bool has_wires(const any_object& sender) noexcept;

/// The sender's wires, in the order that they were made.
KEEL_API vector<const wire_state*> outgoing_wires(const any_object& sender);

/// The same, in place of what `found` holds, so that a loop over senders allocates once.
KEEL_API void list_outgoing_wires(const any_object& sender, vector<const wire_state*>& found);

/// The wire's constants as `keel::wire` takes them, with `keel::from_signal` in any gap.
KEEL_API compound constants_of(const wire_state& wire);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/wire/outgoing.ipp>
#endif
