#pragma once

#include <keel/core/assertion.hpp>
#include <keel/core/config.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/type_list.hpp>
#include <keel/signal/connection.hpp>
#include <keel/signal/forwarder.hpp>
#include <keel/signal/owned_slot.hpp>
#include <keel/signal/receiver.hpp>
#include <keel/signal/slot.hpp>
#include <keel/signal/slot_list.hpp>
#include <keel/signal/target.hpp>
#include <keel/signal/watched_call.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

namespace bases {

/// What every signal has, whatever its arguments.
class any_signal {
public:
    /// How many slots are connected.
    [[nodiscard]] std::size_t size() const noexcept { return list_ == nullptr ? 0 : list_->size; }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }

    /// Disconnects every slot, wires included. None is called again, even by a firing under way.
    KEEL_API void disconnect_all() noexcept;

    /// Firing a blocked signal does nothing. A firing that is under way goes on.
    void block(bool is_blocked = true) { keel_slot_list(*this).is_blocked = is_blocked; }
    void unblock() { block(false); }
    [[nodiscard]] bool blocked() const noexcept { return list_ != nullptr && list_->is_blocked; }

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
};

} // namespace bases

using bases::any_signal;

} // namespace detail

/// Calls its slots, in the order that they were connected. It is one pointer, and belongs to one
/// thread; others reach it through a `queue`.
///
/// A slot may disconnect any slot, connect new ones (which run from the next firing), fire again,
/// throw, or destroy a receiver or the signal. If it throws or destroys the signal, no further
/// slot runs.
///
/// Connections follow a moved signal, to it and from it. A copy starts with none, and assigning a
/// copy changes nothing, so a class that has signals can still be copied.
template <class... Arguments>
class signal : public detail::any_signal {
    static_assert((!std::is_rvalue_reference_v<Arguments> && ...),
                  "keel: several slots cannot each move from one argument; take it by value or by "
                  "reference");

public:
    using keel_arguments = detail::type_list<Arguments...>;

    constexpr signal() noexcept = default;

    /// Fires. An argument declared by value is copied once, so no slot can change it for the next.
    // NOLINTNEXTLINE(performance-unnecessary-value-param)
    void operator()(Arguments... arguments) const {
        if (list_ != nullptr) {
            detail::fire_slots<detail::passed<Arguments>...>(*list_, arguments...);
        }
    }

    /// Connects a member function until `target` is destroyed: `opened.connect<&Hud::show>(hud)`.
    /// The connection does not keep the target alive.
    ///
    /// The target is an object, a facet or a `receiver`, given by reference, pointer or handle.
    /// Anything else must be in a `std::shared_ptr` or `std::weak_ptr`, or be given as
    /// `keel::untracked(target)`.
    template <auto Method, class Target>
    connection connect(Target&& target) {
        using given = std::remove_cvref_t<Target>;
        using owner = detail::owner_of<Method>;
        if constexpr (detail::is_instance_of<given, untracked>) {
            return add_method<Method>(nullptr, *detail::watch<owner>(target).lock());
        } else if constexpr (detail::weak_handle<given>) {
            const auto locked = target.lock();
            return locked ? connect<Method>(locked) : connection{};
        } else if constexpr (detail::shared_handle<given>) {
            using call =
                detail::watched_call<typename given::weak_type, detail::fixed_method<Method>, true>;
            return add(nullptr, call{detail::watch<owner>(target), detail::fixed_method<Method>{}});
        } else {
            auto& found = detail::target_of<owner>(target);
            using found_type = std::remove_reference_t<decltype(found)>;
            if constexpr (!std::is_lvalue_reference_v<Target> &&
                          std::is_base_of_v<found_type, given>) {
                static_assert(detail::always_false<Target>,
                              "keel: this receiver is a temporary; connect one that will last");
            } else if constexpr (detail::require_tracked<found_type>()) {
                if (detail::incoming_list* const incoming = keel_incoming(found)) {
                    return add_method<Method>(incoming, found);
                }
            }
            return {};
        }
    }

    /// Connects a free function, which is then called directly.
    template <auto Function>
    connection connect() {
        return add(nullptr, detail::fixed_function<Function>{});
    }

    /// Connects any callable, and keeps it until it is disconnected.
    template <class Callable, class = detail::per_module>
        requires(!std::is_base_of_v<detail::any_signal, std::remove_cvref_t<Callable>>)
    KEEL_PER_MODULE connection connect(Callable&& callable) {
        if constexpr (std::is_pointer_v<std::remove_reference_t<Callable>>) {
            detail::expects(callable != nullptr, "keel: the slot is null");
        }
        return add(nullptr, std::forward<Callable>(callable));
    }

    /// Connects a callable until `owner` is destroyed. The owner is given in the same ways as a
    /// member function's target. The callable may take the owner before the signal's arguments, and
    /// must do so to use a `receiver` that moves.
    template <class Owner, class Callable, class = detail::per_module>
    KEEL_PER_MODULE connection connect(Owner&& owner, Callable&& callable) {
        using stored = std::decay_t<Callable>;
        static_assert(!std::is_base_of_v<detail::any_signal, stored>,
                      "keel: this would fire a copy of the signal, which has no slots; write "
                      "connect(signal) without an owner");
        constexpr bool takes_owner =
            detail::longest_prefix<stored, detail::type_list<detail::passed<Arguments>...>>() ==
            detail::no_prefix;
        return detail::add_owned_slot<takes_owner>(
            owner, std::forward<Callable>(callable),
            [this]<class Slot>(detail::incoming_list* incoming, Slot&& slot) {
                return this->add(incoming, std::forward<Slot>(slot));
            });
    }

    /// Fires `next` whenever this fires, until either is destroyed.
    template <class... Others>
    connection connect(signal<Others...>& next) {
        detail::slot_list& list = keel_slot_list(next);
        return add(&list.incoming, detail::forwarder<detail::passed<Others>...>{&list});
    }

private:
    /// In these functions, `incoming` is the list of the receiver whose destruction disconnects the
    /// slot, or null.
    template <auto Method, class Target>
    connection add_method(detail::incoming_list* incoming, Target& target) {
        const void* const address = __builtin_addressof(target);
        return add_as<detail::bound_method<Method, Target>, void*>(incoming,
                                                                   const_cast<void*>(address));
    }

    template <class Callable, class = detail::per_module>
    KEEL_PER_MODULE connection add(detail::incoming_list* incoming, Callable&& callable) {
        using stored = std::decay_t<Callable>;
        return add_as<stored, stored>(incoming, std::forward<Callable>(callable));
    }

    /// Adds a node that holds a Stored, and is called as a Called.
    template <class Called, class Stored, class Given, class = detail::per_module>
    KEEL_PER_MODULE connection add_as(detail::incoming_list* incoming, Given&& given) {
        if constexpr (detail::require_slot<Called, detail::passed<Arguments>...>()) {
            detail::slot_list& list = keel_slot_list(*this);
            detail::slot_node& node = detail::node_with<Stored>::make(
                detail::erase_call(&detail::call_slot<Called, detail::passed<Arguments>...>),
                std::forward<Given>(given));
            if constexpr (!std::is_same_v<Called, Stored>) {
                node.alignment_bits = 0; // marks a method_node
            }
#if KEEL_MAY_BE_PLUGIN
            if (!detail::this_module.is_known_to_stay()) [[unlikely]] {
                node.disconnect_on_unload(detail::this_module);
            }
#endif
            list.append(node);
            if (incoming != nullptr) {
                incoming->add(node);
            }
            return connection{node};
        } else {
            return {};
        }
    }
};

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/signal/signal.ipp>
#endif
