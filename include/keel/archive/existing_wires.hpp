#pragma once

// A wire's `order` is used only to place it among kept wires. These two values are special.

#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/signal/connection.hpp>
#include <keel/value/value.hpp>
#include <keel/wire/state.hpp>

#include <cstdint>
#include <span>

namespace keel::inline KEEL_ABI::detail {

/// A file made this wire, and `wires_made` does not count it. So if it is removed, the next save
/// needs no Ports section.
inline constexpr std::uint64_t order_from_file = ~std::uint64_t{0};
/// A constructor made this wire, and the stream's writer does not know of it.
inline constexpr std::uint64_t order_not_sent = order_from_file - 1;

/// The wires that loaded objects have before the file's wires are made, because a constructor or a
/// setter made them.
///
/// If the file has the same wire, the existing one is used. If the file lacks it but knows its
/// signal and slot, it was removed before the save, and is removed again. Otherwise a later release
/// added it, and it stays.
class existing_wires {
public:
    explicit existing_wires(const catalog& types) noexcept : types_(types) {}

    KEEL_API void clear() noexcept;

    /// Forgets which signals and slots the file knew.
    void forget_known() noexcept { known_.clear(); }

    /// The wires of one sender must be added together, in order. One that `was_sent` came with
    /// an earlier message, so it is removed unless it is taken.
    KEEL_COLD KEEL_API void add(const wire_state& wire, bool was_sent);

    [[nodiscard]] bool has_sender(const any_object& sender) const noexcept {
        return next_of_.find(&sender) != 0;
    }

    /// Records that the file knows this signal or slot.
    KEEL_NOINLINE KEEL_API void note_known(const port& member);

    /// Called with each wire of the file in turn. It gives the existing wire that is the same, if
    /// using that keeps the file's order, and otherwise an empty connection.
    KEEL_COLD KEEL_API connection take(const wire_ends& ends, std::span<const value> constants,
                                       bool is_once);

    /// Deals with those that were not taken. A clone `knows_all` signals and slots, because this
    /// program wrote it.
    KEEL_COLD KEEL_API void remove_the_rest(bool knows_all);

private:
    /// One existing wire. It is taken once a wire of the file has matched it.
    struct entry {
        connection link;
        /// Valid while the link is connected.
        const wire_state* state;
        bool was_sent;
        bool is_taken = false;
    };

    /// It goes by name, because a plugin has its own copy of each port.
    [[nodiscard]] KEEL_COLD inline bool is_known(const any_object& owner, const port& member) const;

    const catalog& types_;
    vector<entry> wires_;
    /// For each sender, the index of its first wire that may still be taken, plus one.
    address_map next_of_;
    address_map known_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/existing_wires.ipp>
#endif
