#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/object/ref.hpp>
#include <keel/signal/connection.hpp>
#include <keel/value/value.hpp>
#include <keel/wire/from_signal.hpp>

#include <array>
#include <span>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

/// The items of a compound that stands alone, or else `given` itself.
KEEL_API std::span<const value> listed_constants(std::span<const value> given);

KEEL_API result<connection> wire_by_name(const catalog& types, any_object& sender,
                                         std::string_view signal_name, any_object& target,
                                         std::string_view slot_name,
                                         std::span<const value> constants);

} // namespace detail

/// Wires a described signal to a described slot, or to another signal. Unlike a connection, a wire
/// is saved with the graph. Arguments convert as values do, and `constants` take the place of the
/// slot's first arguments. A compound alone is the list of constants.
///
///     keel::wire(types, *button, "clicked", *speaker, "play", "creak");
template <detail::keel_class Sender, detail::keel_class Target, class... Constants>
result<connection> wire(const catalog& types, Sender& sender, std::string_view signal_name,
                        Target& target, std::string_view slot_name, Constants&&... constants) {
    const std::array<value, sizeof...(Constants)> given{
        value(std::forward<Constants>(constants))...};
    return detail::wire_by_name(types, detail::whole_of(sender), signal_name,
                                detail::whole_of(target), slot_name, {given.data(), given.size()});
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/wiring.ipp>
#endif
