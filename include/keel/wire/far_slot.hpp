#pragma once

// A wire between files leads from its sender back to that sender, and its slot is a `far_slot`. So
// saves, clones, streams and patches treat it as any other wire, and it owns and touches nothing of
// the other file. It finds the real target by its link each time that it fires.

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/object/link_state.hpp>
#include <keel/object/type_info.hpp>
#include <keel/wire/port.hpp>
#include <keel/wire/state.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The parts of a far slot's name, such as `Door.open@cellar.keel:door`.
struct far_name {
    /// The class or facet that describes the slot. With it, a load knows the slot's parameters
    /// while the other file is not loaded.
    std::string_view class_name;
    std::string_view slot_name;
    std::string_view address;

    /// All parts are empty unless the name has that form.
    KEEL_API static far_name of(std::string_view name) noexcept;

    [[nodiscard]] bool is_far() const noexcept { return !address.empty(); }
    [[nodiscard]] KEEL_API std::string text() const;
};

/// Stands for one slot of the object that a link leads to. It is a copy of that slot's port with
/// another name, and its wires own it.
struct far_slot final : port, counted<far_slot> {
    /// `type` is the class or facet that describes `slot`.
    KEEL_API far_slot(const port& slot, const type_info& type, std::string_view class_name,
                      link_ptr address);

    /// The port must be `is_far`.
    static far_slot& of(const port& slot) noexcept {
        return const_cast<far_slot&>(static_cast<const far_slot&>(slot));
    }

    const port* real;
    const type_info* owner;
    link_ptr target;
    std::string name;
};

using far_slot_ptr = counted_ptr<far_slot>;

/// Makes a connected, ordinary wire into a wire between files. It keeps its connection, its
/// constants and its place among its sender's wires.
KEEL_API void move_to_far_slot(wire_state& wire, far_slot& slot) noexcept;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/wire/far_slot.ipp>
#endif
