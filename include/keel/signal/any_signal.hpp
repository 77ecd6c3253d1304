#pragma once

#include <keel/core/config.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/signature.hpp>
#include <keel/core/type_list.hpp>
#include <keel/signal/connection.hpp>
#include <keel/signal/function_key.hpp>
#include <keel/signal/receiver.hpp>
#include <keel/signal/slot.hpp>
#include <keel/signal/slot_list.hpp>
#include <keel/signal/target.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {

template <class... Arguments>
class signal;

} // namespace keel::inline KEEL_ABI

namespace keel::inline KEEL_ABI::detail {
namespace bases {

/// What every signal has, whatever its arguments.
class any_signal {
public:
    /// How many slots are connected.
    [[nodiscard]] std::size_t size() const noexcept { return list_ == nullptr ? 0 : list_->size; }
    /// Whether no slot is connected.
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }

    /// Disconnects the slots that were connected with this target or owner, and returns how many.
    /// None is called again, even by a firing under way. Wires stay, because they are data.
    ///
    /// The target is given as to `connect`, but needs no `keel::untracked`, and may be null. A
    /// facet stands for its whole object. Another signal is a target too.
    template <class Target>
        requires(!function_pointer<std::decay_t<Target>>)
    std::size_t disconnect(Target&& target) {
        return disconnect_target(std::forward<Target>(target), nullptr);
    }

    /// The same, but only those that call this function: `opened.disconnect(&Hud::show, hud)`.
    /// Either form finds slots that either form of `connect` made.
    template <function_pointer Function, class Target>
    std::size_t disconnect(Function function, Target&& target) {
        return disconnect_target(std::forward<Target>(target), function);
    }

    template <auto Function, class Target>
    std::size_t disconnect(Target&& target) {
        return disconnect(Function, std::forward<Target>(target));
    }

    /// Disconnects a free function that was connected without a target.
    template <function_pointer Function>
    std::size_t disconnect(Function function) {
        static_assert(std::is_pointer_v<Function>,
                      "keel: a member function is disconnected from one target; write "
                      "disconnect(&Class::function, target)");
        const function_key key{function};
        return list_ == nullptr ? 0 : list_->remove_target(list_->free_functions(), &key);
    }

    template <auto Function>
    std::size_t disconnect() {
        return disconnect(Function);
    }

    /// Disconnects every slot, wires included. None is called again, even by a firing under way.
    KEEL_API void disconnect_all() noexcept;

    /// Firing a blocked signal does nothing. A firing that is under way goes on.
    void block(bool is_blocked = true) { keel_slot_list(*this).block(is_blocked); }
    /// Lets the signal fire again, however often it was blocked.
    void unblock() { block(false); }
    /// Whether `block` is in effect, so that firing does nothing.
    [[nodiscard]] bool blocked() const noexcept { return list_ != nullptr && list_->is_blocked(); }

    /// The signal's list, which is made on first use.
    friend slot_list& keel_slot_list(any_signal& owner) {
        if (owner.list_ == nullptr) {
            owner.list_ = new slot_list;
        }
        return *owner.list_;
    }

protected:
    constexpr any_signal() noexcept = default;
    constexpr any_signal(const any_signal&) noexcept {}
    any_signal(any_signal&& other) noexcept : list_(detail::exchange(other.list_, nullptr)) {}

    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns nothing
    any_signal& operator=(const any_signal&) noexcept { return *this; }

    any_signal& operator=(any_signal&& other) noexcept {
        any_signal old{std::move(other)};
        detail::swap_values(list_, old.list_);
        return *this;
    }

    /// It loops because a callable's destructor may connect to the signal again.
    ~any_signal() {
        while (list_ != nullptr) {
            detail::exchange(list_, nullptr)->abandon();
        }
    }

    slot_list* list_ = nullptr;

private:
    /// `function` is a `function_pointer`, or `nullptr` for any function.
    template <class Target, class Function>
    std::size_t disconnect_target(Target&& target, Function function) {
        using owner = typename member_owner<Function>::type;
        using given = std::remove_cvref_t<Target>;
        if (list_ == nullptr) {
            return 0;
        }
        if constexpr (weak_handle<given>) {
            return disconnect_target(target.lock(), function);
        } else if constexpr (is_instance_of<given, untracked>) {
            return disconnect_target(target.operator->(), function);
        } else if constexpr (shared_handle<given>) {
            return remove_calls(function, target.get(), slot_target::at(target.get()));
        } else if constexpr (target_handle<given, owner> && !has_signature<given>) {
            return target ? remove_slots_of(detail::target_of<owner>(target), function) : 0;
        } else {
            static_assert(std::is_lvalue_reference_v<Target> &&
                              !std::is_base_of_v<connection, given> &&
                              (tracked<given> || std::is_base_of_v<any_signal, given> ||
                               !has_signature<given>),
                          "keel: disconnect takes a slot's target; to disconnect a lambda, keep "
                          "its connection and call connection.disconnect()");
            return remove_slots_of(detail::target_of<owner>(target), function);
        }
    }

    /// A tracked target is looked for by its address too, since it may have been given as
    /// `keel::untracked`. A signal is not: it may be the first member of such a target.
    template <class Target, class Function>
    std::size_t remove_slots_of(Target& target, Function function) {
        incoming_list* incoming = nullptr;
        if constexpr (tracked_as_receiver<Target>) {
            incoming = &keel_receiver_block(target).incoming;
        } else if constexpr (tracked<Target>) {
            incoming = keel_incoming(target);
        } else if constexpr (std::is_base_of_v<any_signal, Target>) {
            slot_list* const other = static_cast<const any_signal&>(target).list_;
            incoming = other != nullptr ? &other->incoming : nullptr;
        } else if constexpr (std::is_base_of_v<receiver, Target>) {
            require_tracked<Target>();
        }
        constexpr bool is_signal = is_instance_of<std::remove_const_t<Target>, signal>;
        slot_target found = slot_target::at(is_signal ? nullptr : __builtin_addressof(target));
        found.incoming = incoming;
        return remove_calls(function, __builtin_addressof(target), found);
    }

    /// Disconnects the slots of `found` that call `function` on `target`.
    template <class Function, class Target>
    std::size_t remove_calls([[maybe_unused]] Function function, [[maybe_unused]] Target* target,
                             slot_target found) {
        if constexpr (function_pointer<Function>) {
            function_key key{function};
            key.aim_at(function, target);
            return list_->remove_target(found, &key);
        } else {
            return list_->remove_target(found, nullptr);
        }
    }
};

} // namespace bases

using bases::any_signal;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/signal/any_signal.ipp>
#endif
