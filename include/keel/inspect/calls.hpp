#pragma once

// Calls slots and fires signals by name.

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/object/ref.hpp>
#include <keel/value/value.hpp>
#include <keel/wire/port.hpp>

#include <array>
#include <span>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Converts the arguments and calls a signal or a slot. If a wire fails meanwhile, that error is
/// the result.
KEEL_API result<value> invoke_with(any_object& target, const port& member,
                                   std::span<const value> given);

/// Finds a signal or a slot by name, and calls it.
KEEL_API result<value> call_port(const catalog& types, any_object& target, std::string_view name,
                                 member_kind kind, std::span<const value> given);

KEEL_API result<void> fire_port(const catalog& types, any_object& sender, std::string_view name,
                                std::span<const value> given);

} // namespace detail

/// Calls a described member function, and gives what it returns. The arguments are values, or what
/// values are made from, and are converted as by `value::as`. One compound may stand for them all,
/// and several may stand for one struct.
///
///     keel::call(types, *door, "turn_to", 45);
template <detail::keel_class T, class... Arguments>
result<value> call(const catalog& types, T& target, std::string_view name,
                   Arguments&&... arguments) {
    const std::array<value, sizeof...(Arguments)> given{
        value(std::forward<Arguments>(arguments))...};
    return detail::call_port(types, detail::whole_of(target), name, member_kind::slot,
                             {given.data(), given.size()});
}

/// `call` for a caller that has the arguments as values already. It copies none of them.
template <detail::keel_class T>
result<value> call_with(const catalog& types, T& target, std::string_view name,
                        std::span<const value> arguments) {
    return detail::call_port(types, detail::whole_of(target), name, member_kind::slot, arguments);
}

/// Fires a described signal, with arguments as for `call`.
template <detail::keel_class T, class... Arguments>
result<void> fire(const catalog& types, T& sender, std::string_view name,
                  Arguments&&... arguments) {
    const std::array<value, sizeof...(Arguments)> given{
        value(std::forward<Arguments>(arguments))...};
    return detail::fire_port(types, detail::whole_of(sender), name, {given.data(), given.size()});
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/calls.ipp>
#endif
