#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/type_info.hpp>
#include <keel/prefab/link.hpp>
#include <keel/signal/connection.hpp>
#include <keel/value/value.hpp>

#include <array>
#include <span>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

/// `type` is the class that the link is declared with.
KEEL_API result<connection> wire_to_link(const catalog& types, any_object& sender,
                                         std::string_view signal_name, const link_address& target,
                                         const type_info& type, std::string_view slot_name,
                                         std::span<const value> constants);

} // namespace detail

/// Wires a signal to a slot of the object that a link names, whose file need not be loaded. The
/// wire delivers whenever the link finds its object. The slot is one of T's, or of the object's own
/// class if the link finds it now.
///
///     keel::wire(types, *lever, "pulled", keel::link<Door>{assets, "cellar.keel", "door"},
///     "open");
template <detail::keel_class Sender, class T, class... Constants>
result<connection> wire(const catalog& types, Sender& sender, std::string_view signal_name,
                        const link<T>& target, std::string_view slot_name,
                        Constants&&... constants) {
    const std::array<value, sizeof...(Constants)> given{
        value(std::forward<Constants>(constants))...};
    return detail::wire_to_link(types, detail::whole_of(sender), signal_name, keel_address(target),
                                type_of<T>(), slot_name, {given.data(), given.size()});
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/prefab/link_wiring.ipp>
#endif
