#pragma once

#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/runtime.hpp>

namespace keel::inline KEEL_ABI {

/// Called when a wire cannot deliver, on the thread that fired its signal: an argument does not fit
/// the slot, or wires loop without end. Inside `keel::fire` or `keel::call`, the first such error
/// is their result instead. It is also called if a slot of `keel::connect` cannot get an argument.
using wire_error_handler = void (*)(const error& failure);

namespace detail {

/// The default handler.
KEEL_API void print_wire_error(const error& failure);

} // namespace detail

/// Replaces the handler, and returns the one before. Null restores the default, which prints to
/// stderr. A handler that a plugin sets is removed when that plugin is unloaded.
KEEL_PER_MODULE inline wire_error_handler
set_wire_error_handler(wire_error_handler handler) noexcept {
    return detail::exchange_handler<detail::service_kind::wire_error_handler>(
        handler, &detail::print_wire_error);
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/wire/errors.ipp>
#endif
