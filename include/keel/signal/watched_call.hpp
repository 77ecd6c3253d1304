#pragma once

// Callables that check before each call that their owner still exists, and where it is.

#include <keel/core/config.hpp>
#include <keel/core/type_list.hpp>
#include <keel/signal/function_key.hpp>
#include <keel/signal/receiver.hpp>
#include <keel/signal/slot.hpp>
#include <keel/signal/target.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// A member function known at compile time, which takes its object as the first argument.
///
/// GCC 12 ignores a member pointer's class when it decides linkage. Without the second parameter,
/// two files that each have a `Hud::show` in an unnamed namespace would share one instance.
template <auto Method, class = decltype(Method)>
struct fixed_method {
    template <class Target, class... Arguments>
        requires std::is_invocable_v<bound_method<Method, Target>, Arguments...>
    decltype(auto) operator()(Target& target, Arguments&&... arguments) const {
        return bound_method<Method, Target>{__builtin_addressof(target)}(
            std::forward<Arguments>(arguments)...);
    }

    static bool keel_calls(const function_key& function) noexcept
        requires function_pointer<decltype(Method)>
    {
        return function.is(Method);
    }
};

/// The pointer that a callable stands for.
template <auto Method, class Pointer>
constexpr Pointer called_pointer(fixed_method<Method, Pointer> /*callable*/) noexcept {
    return Method;
}

template <function_pointer Pointer>
constexpr Pointer called_pointer(Pointer callable) noexcept {
    return callable;
}

/// Whether a word among the first `size` bytes at `bytes` is an address inside `owner`.
KEEL_API bool points_into(const void* bytes, std::size_t size, const void* owner,
                          std::size_t owner_size) noexcept;

/// Whether a callable may hold an address inside the Owner that was at `owner`. Only trivially
/// copyable captures can be searched. An Owner that is just a `receiver` is a member of a class of
/// unknown size, so the answer for it is always yes.
template <class Callable, class Owner>
bool may_hold_address(const Callable& callable, const Owner* owner) noexcept {
    if constexpr (std::is_empty_v<Callable>) {
        return false;
    } else if constexpr (std::is_trivially_copy_constructible_v<Callable> &&
                         !std::is_same_v<Owner, receiver>) {
        return points_into(__builtin_addressof(callable), sizeof(Callable), owner, sizeof(Owner));
    } else {
        return true;
    }
}

/// Tells the assertion handler that a slot was dropped. The program goes on afterwards, since the
/// slot was never called with the old address.
KEEL_COLD KEEL_API void report_dropped_call();

/// A callable and the watch on its owner. It is called only while the owner lives, and gets the
/// owner as its first argument if TakesOwner.
template <class Watch, class Callable, bool TakesOwner>
class watched_call {
public:
    /// Whether the callable may have captured an address that becomes wrong: its owner is a
    /// receiver, which can move, and is not passed to it.
    static constexpr bool may_go_stale = !TakesOwner && is_instance_of<Watch, receiver_watch>;

    /// `owner` is the present address of the watch's target. It is needed only if `may_go_stale`.
    template <class Given>
    watched_call(Watch watched, Given&& callable, const watched_by<Watch>* owner = nullptr)
        : watched_(std::move(watched)), callable_(std::forward<Given>(callable)),
          first_address_(owner) {}

    /// False if the call was dropped.
    template <class... Arguments>
        requires(TakesOwner && std::is_invocable_v<Callable&, watched_by<Watch>&, Arguments...>) ||
                (!TakesOwner && std::is_invocable_v<Callable&, Arguments...>)
    bool operator()(Arguments&&... arguments) {
        const auto owner = lock();
        if (!owner) {
            return false;
        }
        static_cast<void>(bound_to(owner)(std::forward<Arguments>(arguments)...));
        return true;
    }

    /// A pointer or a strong handle to the owner. It is null if the call must be dropped.
    [[nodiscard]] auto lock() const {
        auto owner = watched_.lock();
        if constexpr (may_go_stale) {
            if (owner && owner != first_address_ &&
                detail::may_hold_address(callable_, first_address_)) {
                report_dropped_call();
                owner = nullptr;
            }
        }
        return owner;
    }

    /// What to call with the arguments. `owner` is what `lock` gave.
    template <class Locked>
    decltype(auto) bound_to([[maybe_unused]] const Locked& owner) noexcept {
        if constexpr (TakesOwner) {
            return bound_call<Callable, watched_by<Watch>>{__builtin_addressof(*owner), callable_};
        } else {
            return (callable_);
        }
    }

    [[nodiscard]] bool keel_calls(const function_key& function) const noexcept
        requires stands_for_function<Callable>
    {
        if constexpr (requires { requires has_table_place<decltype(called_pointer(callable_))>; }) {
            const auto owner = watched_.lock();
            return function.is(called_pointer(callable_),
                               owner ? __builtin_addressof(*owner) : nullptr);
        } else {
            return detail::calls_function(callable_, function);
        }
    }

    /// Any thread may ask.
    [[nodiscard]] bool expired() const noexcept { return watched_.expired(); }

private:
    Watch watched_;
    Callable callable_;
    const watched_by<Watch>* first_address_;
};

template <class Watch, class Callable, bool TakesOwner>
inline constexpr bool may_drop_call<watched_call<Watch, Callable, TakesOwner>> = true;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/signal/watched_call.ipp>
#endif
