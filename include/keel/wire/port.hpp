#pragma once

// The run-time description of a signal or a slot, which `port_table.hpp` builds for each class.

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/signal/signal.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <span>
#include <string>

namespace keel::inline KEEL_ABI::detail {

struct port;
struct wire_state;

/// One parameter of a signal or a slot.
struct parameter {
    /// The parameter's owning type: a string for `std::string_view`, a `ref` for an object.
    shape_source type;
    /// It is a reference through which the slot may write.
    bool is_mutable;
    /// It is a reference to an object, so the `ref` must not be empty.
    bool needs_object;
};

/// The address of each argument, as its parameter's owning type.
using argument_list = void* const*;

inline constexpr std::size_t most_parameters = 16;

/// Reads the constant for one of a slot's parameters from a file. It leaves `constant` empty if the
/// signal gives that argument.
using constant_reader = function_ref<result<void>(std::size_t index, held& constant)>;

/// The functions that a save or a load needs for wires. They bring in all the code that converts
/// and compares values. They are reached only through a port, so the linker drops that code from a
/// program that describes no signal or slot.
struct wire_operations {
    /// See `make_wire`.
    result<connection> (*make)(any_object& sender, const port& source, any_object& target,
                               const port& slot, std::span<const value> constants);
    /// See `has_constants`.
    bool (*has_constants)(const wire_state& wire, std::span<const value> constants);
    /// See `constant_shape`.
    const shape& (*constant_shape)(type_code saved, const shape& parameter) noexcept;
    /// See `read_constants`.
    result<void> (*read_constants)(const port& slot, std::size_t count, constant_reader read,
                                   vector<value>& constants);
    /// Gives what a constant holds.
    part (*view)(const value& constant) noexcept;
};

/// A described signal or slot. It is constant data. A signal can stand for a slot: calling it fires
/// it.
struct port {
    member_notes notes;
    slice<const parameter> parameters;
    /// Null for void.
    shape_source returns = nullptr;

    /// Calls the member. It gives an empty value unless the caller `wants_result`.
    result<value> (*invoke)(any_object& target, argument_list arguments,
                            bool wants_result) = nullptr;

    /// Identifies how the arguments are passed. If a wire's ports have the same signature and it
    /// has no constants, the signal calls the slot's `direct`. Otherwise it calls its own `relay`.
    const type_identity* signature = nullptr;

    /// Gives the function that passes a signal's arguments straight to this member. It is not
    /// stored itself, because the cast to `erased_call` is not a constant expression.
    erased_call (*direct)() noexcept = nullptr;

    // These are null for a slot.
    erased_call (*relay)() noexcept = nullptr;
    any_signal& (*locate)(any_object& owner) noexcept = nullptr;

    const wire_operations* wiring = nullptr;
    /// The module that this constant is in.
    code_module* home = &this_module;
    /// Whether it is a const member function.
    bool is_const = false;

    /// Set only for a `far_slot`, which is not constant. It gives up one count of that.
    void (*release_far)(const port& self) noexcept = nullptr;

    [[nodiscard]] bool is_signal() const noexcept { return locate != nullptr; }
    [[nodiscard]] bool is_far() const noexcept { return release_far != nullptr; }
};

/// The name and the parameters, for messages: `open(f32, string)`.
KEEL_API std::string signature_text(const port& member);

/// Converts `from` for the parameter. It leaves the new value in `kept`, and returns the address to
/// pass.
KEEL_API result<void*> convert_argument(part from, const parameter& to, value& kept);

/// The error with "argument 2: " before its reason. `index` counts from zero.
KEEL_COLD KEEL_API error about_argument(std::size_t index, const error& cause);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/wire/port.ipp>
#endif
