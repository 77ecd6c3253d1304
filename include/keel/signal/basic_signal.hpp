#pragma once

#include <keel/core/assertion.hpp>
#include <keel/core/config.hpp>
#include <keel/core/signature.hpp>
#include <keel/core/type_list.hpp>
#include <keel/signal/any_signal.hpp>
#include <keel/signal/collect.hpp>
#include <keel/signal/connection.hpp>
#include <keel/signal/forwarder.hpp>
#include <keel/signal/function_key.hpp>
#include <keel/signal/owned_slot.hpp>
#include <keel/signal/slot.hpp>
#include <keel/signal/slot_list.hpp>
#include <keel/signal/target.hpp>
#include <keel/signal/watched_call.hpp>

#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Whether a member function with these Parameters can be called on a Target.
template <class Pointer, class Target, class... Parameters>
constexpr bool has_method(type_list<Parameters...>) noexcept {
    return std::is_invocable_v<Pointer, Target&, Parameters...>;
}

/// As `require_slot`, for a function and its target, which are called as a Bound.
template <class Pointer, class Bound, class... Arguments>
constexpr bool require_method() noexcept {
    if constexpr (longest_prefix<Bound, type_list<Arguments...>>() == no_prefix &&
                  std::is_member_pointer_v<Pointer>) {
        constexpr bool is_callable = requires {
            requires detail::has_method<Pointer, typename Bound::keel_target>(
                parameters_of<Pointer>{});
        };
        if constexpr (!is_callable) {
            static_assert(
                always_false<Bound>,
                "keel: this member cannot be called on this target; it must be a function "
                "of the target's class, const if the target is, and not declared &&");
            return false;
        } else {
            return require_slot<Bound, Arguments...>();
        }
    } else {
        return require_slot<Bound, Arguments...>();
    }
}

/// Puts a new node, whose code is in the calling module, at the end of a signal's list.
KEEL_PER_MODULE KEEL_ALWAYS_INLINE connection link_slot(slot_list& list, slot_node& node,
                                                        slot_target target) noexcept {
#if KEEL_MAY_BE_PLUGIN
    if (!this_module.is_known_to_stay()) [[unlikely]] {
        node.disconnect_on_unload(this_module);
    }
#endif
    list.append(node);
    list.track(node, target);
    return connection{node};
}

namespace bases {

/// The ways to connect a slot, which are the same for each spelling of `signal`.
template <class Result, class... Arguments>
class basic_signal : public any_signal {
    static_assert((!std::is_rvalue_reference_v<Arguments> && ...),
                  "keel: several slots cannot each move from one argument; take it by value or by "
                  "reference");

public:
    using keel_result = Result;

    /// Connects a member function until `target` is destroyed: `opened.connect(&Hud::show, hud)`.
    /// The connection does not keep the target alive. The function may also be a free one that
    /// takes the target first.
    ///
    /// The target is an object, a facet or a `receiver`, given by reference, pointer or handle.
    /// Anything else must be in a `std::shared_ptr` or `std::weak_ptr`, or be given as
    /// `keel::untracked(target)`.
    template <class Function, class Target, class = per_module>
        requires function_pointer<Function> || std::is_member_pointer_v<Function>
    KEEL_PER_MODULE connection connect(Function function, Target&& target) {
        detail::expects(function != nullptr, "keel: the slot is null");
        return connect_method<Function>(function, std::forward<Target>(target));
    }

    /// The same, for a function that is a constant: `opened.connect<&Hud::show>(hud)`. It is called
    /// directly, and so may be inlined.
    template <auto Method, class Target, class = per_module>
    KEEL_PER_MODULE connection connect(Target&& target) {
        return connect_method<decltype(Method)>(fixed_method<Method>{},
                                                std::forward<Target>(target));
    }

    /// Connects a free function, which is then called directly.
    template <auto Function>
    connection connect() {
        return add({}, fixed_function<Function>{});
    }

    /// Connects any callable, and keeps it until it is disconnected.
    template <class Callable, class = per_module>
        requires(!std::is_base_of_v<any_signal, std::remove_cvref_t<Callable>>)
    KEEL_PER_MODULE connection connect(Callable&& callable) {
        if constexpr (std::is_pointer_v<std::remove_reference_t<Callable>>) {
            detail::expects(callable != nullptr, "keel: the slot is null");
        }
        return add({}, std::forward<Callable>(callable));
    }

    /// Connects a callable until `owner` is destroyed. The owner is given in the same ways as a
    /// member function's target. The callable may take the owner before the signal's arguments, and
    /// must do so to use a `receiver` that moves.
    template <class Owner, class Callable, class = per_module>
        requires(!function_pointer<std::decay_t<Owner>> &&
                 !std::is_member_pointer_v<std::decay_t<Owner>>)
    KEEL_PER_MODULE connection connect(Owner&& owner, Callable&& callable) {
        using stored = std::decay_t<Callable>;
        static_assert(!std::is_base_of_v<any_signal, stored>,
                      "keel: this would fire a copy of the signal, which has no slots; write "
                      "connect(signal) without an owner");
        constexpr bool takes_owner =
            longest_prefix<stored, type_list<passed<Arguments>...>>() == no_prefix;
        return detail::add_owned_slot<takes_owner>(
            owner, std::forward<Callable>(callable),
            [this]<class Slot>(slot_target target, Slot&& slot) {
                return this->add(target, std::forward<Slot>(slot));
            });
    }

    /// Fires `next` whenever this fires, until either is destroyed. The results of its slots count
    /// as this signal's.
    template <class OtherResult, class... Others>
    connection connect(basic_signal<OtherResult, Others...>& next) {
        using forward = forwarder<passed<Others>...>;
        static_assert(std::is_same_v<Result, OtherResult> &&
                          (std::is_void_v<Result> ||
                           std::is_same_v<forward, forwarder<passed<Arguments>...>>),
                      "keel: a signal with a result connects only to one of the same type; fire "
                      "the other from a lambda");
        slot_list& list = keel_slot_list(next);
        return add({&list.incoming}, forward{&list});
    }

protected:
    constexpr basic_signal() noexcept = default;

private:
    /// `function` is a Pointer, or a `fixed_method` of one.
    template <class Pointer, class Function, class Target, class = per_module>
    KEEL_PER_MODULE connection connect_method(Function function, Target&& target) {
        using given = std::remove_cvref_t<Target>;
        using owner = typename member_owner<Pointer>::type;
        if constexpr (is_instance_of<given, untracked>) {
            auto* const found = detail::watch<owner>(target).lock();
            return add_method<Pointer>(slot_target::at(found), function, *found);
        } else if constexpr (weak_handle<given>) {
            const auto locked = target.lock();
            return locked ? connect_method<Pointer>(function, locked) : connection{};
        } else if constexpr (shared_handle<given>) {
            using call = watched_call<typename given::weak_type, Function, true>;
            return add(slot_target::at(target.get()), call{detail::watch<owner>(target), function});
        } else {
            auto& found = detail::target_of<owner>(target);
            using found_type = std::remove_reference_t<decltype(found)>;
            if constexpr (!std::is_lvalue_reference_v<Target> &&
                          std::is_base_of_v<found_type, given>) {
                static_assert(always_false<Target>,
                              "keel: this receiver is a temporary; connect one that will last");
            } else if constexpr (require_tracked<found_type>()) {
                if (incoming_list* const incoming = keel_incoming(found)) {
                    return add_method<Pointer>({incoming}, function, found);
                }
            }
            return {};
        }
    }

    /// Adds a `method_node` for a function that is a constant.
    template <class Pointer, auto Method, class Target, class = per_module>
    KEEL_PER_MODULE connection add_method(slot_target target, fixed_method<Method>,
                                          Target& object) {
        using called = bound_method<Method, Target>;
        if constexpr (require_method<Pointer, called, passed<Arguments>...>()) {
            slot_list& list = keel_slot_list(*this);
            method_node& node = detail::make_node<method_node>(call_of<called>());
            if constexpr (function_pointer<Pointer>) {
                node.calls = [](slot_node& asked, const function_key& key) noexcept {
                    return key.is(Method, detail::callable_in<called>(asked).target);
                };
            }
            node.aim_at(__builtin_addressof(object));
            return detail::link_slot(list, node, target);
        } else {
            return {};
        }
    }

    /// Adds a `method_node` that holds its function.
    template <class Pointer, class Target, class = per_module>
    KEEL_PER_MODULE connection add_method(slot_target target, Pointer function, Target& object) {
        using called = bound_call<Pointer, Target>;
        if constexpr (require_method<Pointer, called, passed<Arguments>...>()) {
            slot_list& list = keel_slot_list(*this);
            method_node& node = node_with<Pointer, method_node>::make(call_of<called>(), function);
            if constexpr (function_pointer<Pointer> && has_table_place<Pointer>) {
                node.calls = [](slot_node& asked, const function_key& key) noexcept {
                    const called call = detail::callable_in<called>(asked);
                    return key.is(call.function, call.target);
                };
            }
            node.aim_at(__builtin_addressof(object));
            return detail::link_slot(list, node, target);
        } else {
            return {};
        }
    }

    /// Adds a node that holds the callable.
    template <class Callable, class = per_module>
    KEEL_PER_MODULE connection add(slot_target target, Callable&& callable) {
        using stored = std::decay_t<Callable>;
        if constexpr (require_slot<stored, passed<Arguments>...>()) {
            slot_list& list = keel_slot_list(*this);
            if (stands_for_function<stored> && target.incoming == nullptr &&
                target.address == nullptr) {
                target = list.free_functions();
            }
            slot_node& node =
                node_with<stored>::make(call_of<stored>(), std::forward<Callable>(callable));
            node.may_lack_result = !std::is_void_v<Result> && may_lack_result<stored>;
            return detail::link_slot(list, node, target);
        } else {
            return {};
        }
    }

    /// The `slot_node::function` of a node that is called as a Called.
    template <class Called>
    static erased_call call_of() noexcept {
        if constexpr (std::is_void_v<Result>) {
            return detail::erase_call(&call_slot<Called, passed<Arguments>...>);
        } else if constexpr (may_lack_result<Called>) {
            return detail::erase_call(&try_slot<Called, Result, passed<Arguments>...>);
        } else {
            return detail::erase_call(&ask_slot<Called, Result, passed<Arguments>...>);
        }
    }
};

} // namespace bases

using bases::basic_signal;

} // namespace keel::inline KEEL_ABI::detail
