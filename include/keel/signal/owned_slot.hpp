#pragma once

#include <keel/core/config.hpp>
#include <keel/core/type_list.hpp>
#include <keel/signal/connection.hpp>
#include <keel/signal/target.hpp>
#include <keel/signal/watched_call.hpp>

#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Connects a callable until `owner` is destroyed. With TakesOwner, the callable gets the owner
/// before its other arguments.
///
/// `add(target, slot)` makes the connection. `target` is the owner's `slot_target`, and `slot` is
/// the callable or a `watched_call` of it.
template <bool TakesOwner, class Owner, class Callable, class Add>
connection add_owned_slot(Owner& owner, Callable&& callable, Add add) {
    using given = std::remove_cv_t<Owner>;
    if constexpr (weak_handle<given>) {
        const auto locked = owner.lock();
        return locked ? detail::add_owned_slot<TakesOwner>(locked, std::forward<Callable>(callable),
                                                           add)
                      : connection{};
    } else {
        using watch_type = decltype(detail::watch<void>(owner));
        using call = watched_call<watch_type, std::decay_t<Callable>, TakesOwner>;
        slot_target target;
        if constexpr (shared_handle<given>) {
            target = slot_target::at(owner.get());
        } else if constexpr (is_instance_of<given, untracked>) {
            target = slot_target::at(owner.operator->());
        } else if constexpr (!is_instance_of<watch_type, no_watch>) {
            target.incoming = keel_incoming(detail::target_of<void>(owner));
            if (target.incoming == nullptr) {
                return {};
            }
        }
        if constexpr (TakesOwner || call::may_go_stale || shared_handle<given>) {
            return add(target, call{detail::watch<void>(owner), std::forward<Callable>(callable),
                                    detail::receiver_in<watch_type>(owner)});
        } else {
            return add(target, std::forward<Callable>(callable));
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
