#pragma once

// Makes a wire between two ports. Typed wires, wires by name and loaded wires all end here.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/signal/connection.hpp>
#include <keel/value/value.hpp>
#include <keel/wire/from_signal.hpp>
#include <keel/wire/port.hpp>

#include <span>

namespace keel::inline KEEL_ABI::detail {

/// Fails if the slot cannot take the constants and the signal's arguments. If either object is
/// being destroyed, it makes no wire and returns an empty connection.
KEEL_API result<connection> make_wire(any_object& sender, const port& source, any_object& target,
                                      const port& slot, std::span<const value> constants);

/// For a typed wire, whose types were checked at compile time. A constant that does not fit fails
/// an assertion.
KEEL_API connection make_typed_wire(any_object& sender, const port& source, any_object& target,
                                    const port& slot, std::span<const value> constants);

/// Whether the wire's constants equal these.
KEEL_API bool has_constants(const wire_state& wire, std::span<const value> constants);

/// The type in which a wire keeps a constant for this parameter, if a file has it as a `saved`.
KEEL_API const shape& constant_shape(type_code saved, const shape& parameter) noexcept;

/// Fills the empty list with the first `count` arguments of a saved wire, as `make_wire` takes
/// them.
KEEL_COLD KEEL_API result<void> read_constants(const port& slot, std::size_t count,
                                               constant_reader read, vector<value>& constants);

/// What each port's `wiring` points to.
inline constexpr wire_operations wiring_functions{
    &make_wire, &has_constants, &constant_shape, &read_constants,
    [](const value& constant) noexcept { return keel_view(constant); }};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/wire/make.ipp>
#endif
