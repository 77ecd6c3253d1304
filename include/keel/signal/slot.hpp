#pragma once

// Stores a callable in a slot node, and calls it with as many arguments as it takes.

#include <keel/core/config.hpp>
#include <keel/core/memory.hpp>
#include <keel/core/traits.hpp>
#include <keel/core/type_list.hpp>
#include <keel/signal/function_key.hpp>
#include <keel/signal/slot_cursor.hpp>
#include <keel/signal/slot_list.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Chooses `passed<T>`.
template <class T>
constexpr auto passing() noexcept {
    if constexpr (std::is_reference_v<T>) {
        return tag<T&>{};
    } else if constexpr (std::is_trivially_copy_constructible_v<T> &&
                         sizeof(T) <= 2 * sizeof(void*)) {
        return tag<std::remove_const_t<T>>{};
    } else {
        return tag<const T&>{};
    }
}

/// The type with which a signal gives an argument to each slot. A small one goes by value. None is
/// an rvalue reference, because the next slot needs the argument too.
template <class T>
using passed = typename decltype(passing<T>())::type;

inline constexpr std::size_t no_prefix = ~std::size_t{0};

/// Whether the callable can be called with the Arguments at these indices.
template <class Callable, class Arguments, std::size_t... Index>
constexpr bool takes(std::index_sequence<Index...>) noexcept {
    return std::is_invocable_v<Callable&, type_at<Index, Arguments>...>;
}

/// The largest number of leading arguments that the callable can be called with, or `no_prefix` if
/// there is no such number.
template <class Callable, class Arguments, std::size_t Count = Arguments::size>
constexpr std::size_t longest_prefix() noexcept {
    if constexpr (takes<Callable, Arguments>(std::make_index_sequence<Count>{})) {
        return Count;
    } else if constexpr (Count == 0) {
        return no_prefix;
    } else {
        return longest_prefix<Callable, Arguments, Count - 1>();
    }
}

/// True if the callable can be a slot for these arguments. Otherwise it gives a compile error.
template <class Callable, class... Arguments>
constexpr bool require_slot() noexcept {
    constexpr bool fits = longest_prefix<Callable, type_list<Arguments...>>() != no_prefix;
    static_assert(fits, "keel: this slot cannot take the signal's arguments; its parameters must "
                        "match the first of them, in order");
    return fits;
}

/// Whether a slot's callable returns false to have itself disconnected.
template <class Callable>
inline constexpr bool may_drop_call = false;

/// Calls with as many leading arguments as the callable takes, and ignores the rest.
template <class Callable, class... Arguments>
decltype(auto) call_with_prefix(Callable& callable, Arguments&&... arguments) {
    constexpr std::size_t count = longest_prefix<Callable, type_list<Arguments...>>();
    if constexpr (count == sizeof...(Arguments)) {
        return callable(std::forward<Arguments>(arguments)...);
    } else if constexpr (count != no_prefix) {
        [[maybe_unused]] const flat_tuple<Arguments&&...> all{
            {std::forward<Arguments>(arguments)}...};
        return [&]<std::size_t... Index>(std::index_sequence<Index...>) -> decltype(auto) {
            return callable(static_cast<type_at<Index, type_list<Arguments&&...>>>(
                detail::element<Index>(all))...);
        }(std::make_index_sequence<count>{});
    }
}

/// A function known at compile time, so that a slot calls it directly.
template <auto Function>
struct fixed_function {
    template <class... Arguments>
        requires std::is_invocable_v<decltype(Function), Arguments...>
    decltype(auto) operator()(Arguments&&... arguments) const {
        return Function(std::forward<Arguments>(arguments)...);
    }

    static bool keel_calls(const function_key& function) noexcept
        requires function_pointer<decltype(Function)>
    {
        return function.is(Function);
    }
};

/// The class of a pointer to a member, or void for any other type.
template <class Pointer>
struct member_owner {
    using type = void;
};

template <class Member, class Owner>
struct member_owner<Member Owner::*> {
    using type = Owner;
};

/// The class of a pointer to a member, or void.
template <auto Pointer>
using owner_of = typename member_owner<decltype(Pointer)>::type;

/// The part of `target` that has the member. GCC 12 warns of aliasing if `.*` is left to find a
/// base.
template <auto Pointer, class Target>
auto& owner_in(Target& target) noexcept {
    return static_cast<const_like<Target, owner_of<Pointer>>&>(target);
}

/// A member function known at compile time, with the object to call it on. Method may also be a
/// free function that takes the object first.
template <auto Method, class Target>
struct bound_method {
    using keel_target = Target;

    Target* target;

    template <class... Arguments>
        requires std::is_invocable_v<decltype(Method), Target&, Arguments...>
    decltype(auto) operator()(Arguments&&... arguments) const {
        if constexpr (std::is_member_function_pointer_v<decltype(Method)>) {
            return (detail::owner_in<Method>(*target).*
                    Method)(std::forward<Arguments>(arguments)...);
        } else {
            return Method(*target, std::forward<Arguments>(arguments)...);
        }
    }
};

/// As `bound_method`, for a member function or a callable that is known only at run time.
template <class Function, class Target>
struct bound_call {
    using keel_target = Target;
    using keel_function = Function;

    Target* target;
    Function& function;

    template <class... Arguments>
        requires std::is_invocable_v<Function&, Target&, Arguments...>
    decltype(auto) operator()(Arguments&&... arguments) const {
        if constexpr (std::is_member_function_pointer_v<Function>) {
            using owner = const_like<Target, typename member_owner<Function>::type>;
            return (static_cast<owner&>(*target).*function)(std::forward<Arguments>(arguments)...);
        } else {
            return function(*target, std::forward<Arguments>(arguments)...);
        }
    }
};

/// A new node of this class, in no list yet.
template <class Node, class... Arguments>
Node& make_node(erased_call call, Arguments&&... arguments) {
    raw_memory memory{sizeof(Node), alignof(Node)};
    Node& node = *::new (memory.address()) Node(std::forward<Arguments>(arguments)...);
    memory.keep();
    node.ready = node.function = call;
    node.alignment_bits = static_cast<std::uint8_t>(std::countr_zero(alignof(Node)));
    return node;
}

/// A slot node with its callable.
///
/// The callable is destroyed when the slot is disconnected. The memory is freed later, with the
/// last `connection`, and without knowing this type. So a `connection` may outlive the plugin that
/// made it.
template <class Callable, class Node = slot_node>
struct node_with : Node {
    union {
        Callable callable;
    };

    template <class... Arguments>
    explicit node_with(std::in_place_t, Arguments&&... arguments)
        : callable(std::forward<Arguments>(arguments)...) {}
    ~node_with() {} // NOLINT(modernize-use-equals-default): the union would delete it

    static Callable& of(slot_node& node) noexcept { return static_cast<node_with&>(node).callable; }

    /// A new node, in no list yet.
    template <class... Arguments>
    static Node& make(erased_call call, Arguments&&... arguments) {
        // A reference to std::in_place would be a "unique" symbol, which keeps a plugin loaded.
        Node& node = detail::make_node<node_with>(call, std::in_place_t{},
                                                  std::forward<Arguments>(arguments)...);
        if constexpr (!has_trivial_destructor<Callable>) {
            node.dispose = [](slot_node& ended) noexcept { of(ended).~Callable(); };
        }
        if constexpr (stands_for_function<Callable>) {
            node.calls = [](slot_node& asked, const function_key& key) noexcept {
                return detail::calls_function(of(asked), key);
            };
        }
        return node;
    }
};

/// The node of a slot that calls a member function. It has the target's address at the same place
/// for every class, so that a receiver that moves can update it. A function that is known only at
/// run time follows it, as the callable of a `node_with`.
struct method_node : slot_node {
    // NOLINTNEXTLINE(modernize-use-equals-default): `new` would then clear the node first, slowly
    method_node() noexcept {}

    /// Sets `object`, and makes `is_method` true.
    void aim_at(const void* address) noexcept {
        object = const_cast<void*>(address);
        alignment_bits = 0;
    }

    void* object = nullptr;
};

/// The Callable that a node holds, or that a `method_node` stands for.
template <class Callable>
decltype(auto) callable_in(slot_node& node) noexcept {
    if constexpr (requires { typename Callable::keel_target; }) {
        auto* const target =
            static_cast<typename Callable::keel_target*>(static_cast<method_node&>(node).object);
        if constexpr (requires { typename Callable::keel_function; }) {
            using full_node = node_with<typename Callable::keel_function, method_node>;
            return Callable{target, full_node::of(node)};
        } else {
            return Callable{target};
        }
    } else {
        return (static_cast<node_with<Callable>&>(node).callable);
    }
}

template <class Result, class... Passed>
erased_call erase_call(Result (*call)(slot_node&, Passed...)) noexcept {
    return reinterpret_cast<erased_call>(call);
}

/// Stops a plugin from being unloaded while one of its slots is running.
class running_slot : callback_scope {
public:
    running_slot(slot_node& node, code_module& home) noexcept
        : callback_scope(home), node_(node), home_(home) {}

    ~running_slot() {
        if (has_last_pin()) [[unlikely]] {
            node_.unpin_after_firing(home_);
        }
    }

private:
    slot_node& node_;
    code_module& home_;
};

/// Calls a node's callable, or disconnects the slot if the callable has lost its owner or its
/// queue.
template <class Callable, class... Arguments>
void call_stored([[maybe_unused]] slot_node& node, Callable& callable, Arguments&&... arguments) {
    if constexpr (may_drop_call<Callable>) {
        if (!detail::call_with_prefix(callable, std::forward<Arguments>(arguments)...)) {
            node.disconnect();
        }
    } else {
        if constexpr (requires { callable.keel_expired(); }) { // a slot from `queue::defer`
            if (callable.keel_expired()) {
                node.disconnect();
                return;
            }
        }
        static_cast<void>(
            detail::call_with_prefix(callable, std::forward<Arguments>(arguments)...));
    }
}

/// The function that a firing calls for a node that holds a Callable.
template <class Callable, class... Passed>
void call_slot(slot_node& node, Passed... arguments) {
#if KEEL_MAY_BE_PLUGIN
    const running_slot running{node, this_module};
#endif
    auto&& callable = detail::callable_in<Callable>(node);
    if constexpr (requires { typename Callable::keel_target; }) {
        static_cast<void>(detail::call_with_prefix(callable, std::forward<Passed>(arguments)...));
    } else {
        detail::call_stored(node, callable, std::forward<Passed>(arguments)...);
    }
}

/// `fire_slots` for a list that is unsorted.
template <class... Passed>
KEEL_NOINLINE void sort_and_fire(slot_list& list, Passed... arguments) {
    slot_cursor cursor{list};
    while (slot_node* const node = cursor.next()) {
        if (const erased_call call = node->take_call()) {
            reinterpret_cast<void (*)(slot_node&, Passed...)>(call)(*node, arguments...);
        }
    }
}

/// Calls each slot that is connected now, unless it is disconnected before its turn.
template <class... Passed>
void fire_slots(slot_list& list, Passed... arguments) {
    slot_node* node = list.first;
    if (node == nullptr) {
        return;
    }
    if (!list.is_ready()) [[unlikely]] {
        if (!list.is_blocked()) {
            detail::sort_and_fire<Passed...>(list, arguments...);
        }
        return;
    }
    const slot_node* const last = list.last;
    const slot_list::firing in_progress{list};
    for (;; node = node->next) {
        if (const erased_call call = node->take_call()) [[likely]] {
            reinterpret_cast<void (*)(slot_node&, Passed...)>(call)(*node, arguments...);
        }
        if (node == last) {
            return;
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
