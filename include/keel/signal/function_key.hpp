#pragma once

// How `disconnect` recognises the function that a slot calls.

#include <keel/core/config.hpp>

#include <cstring>
#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

/// A pointer to a free function or to a member function.
template <class T>
concept function_pointer = std::is_member_function_pointer_v<T> ||
                           (std::is_pointer_v<T> && std::is_function_v<std::remove_pointer_t<T>>);

/// Whether a Pointer's bytes and the address of its object say which function a call reaches. In
/// the Itanium ABI, a pointer to a virtual function is its place in the object's virtual table.
template <class Pointer>
inline constexpr bool has_table_place = false;

#if !defined(_MSC_VER)
template <class Function, class Owner>
inline constexpr bool has_table_place<Function Owner::*> = std::is_polymorphic_v<Owner>;
#endif

/// The base of `target` that has the member.
template <class Function, class Owner>
const void* part_with(Function Owner::* /*member*/,
                      const std::type_identity_t<Owner>* target) noexcept {
    return target;
}

/// Refers to a `function_pointer` of any type. The pointers are compared as their own type: a
/// member pointer's size depends on its class, and it may have padding.
class function_key {
public:
    template <function_pointer Pointer>
    explicit function_key(const Pointer& pointer) noexcept
        : type_(spelling<Pointer>()), pointer_(&pointer) {}

    template <function_pointer Pointer>
    [[nodiscard]] bool is(Pointer other) const noexcept {
        return std::strcmp(type_, spelling<Pointer>()) == 0 &&
               *static_cast<const Pointer*>(pointer_) == other;
    }

    /// Says which target the function is called on, for the overload of `is` below.
    template <function_pointer Pointer, class Target>
    void aim_at([[maybe_unused]] Pointer function, [[maybe_unused]] const Target* target) noexcept {
        if constexpr (has_table_place<Pointer> &&
                      requires { detail::part_with(function, target); }) {
            object_ = detail::part_with(function, target);
        }
    }

    /// Also true if the two make the same call on `target`, as `&Base::draw` and its override
    /// `&Derived::draw` do if the classes share a virtual table.
    template <function_pointer Pointer, class Target>
    [[nodiscard]] bool is(Pointer other, [[maybe_unused]] const Target* target) const noexcept {
        if constexpr (has_table_place<Pointer> && requires { detail::part_with(other, target); }) {
            if (object_ != nullptr && object_ == detail::part_with(other, target)) {
                return std::memcmp(pointer_, &other, sizeof(other)) == 0;
            }
        }
        return is(other);
    }

private:
    /// A text that names the type. Unlike an address, it is the same in a plugin and in its host.
    template <class Pointer>
    static const char* spelling() noexcept {
        return KEEL_SIGNATURE;
    }

    const char* type_;
    const void* pointer_;
    /// The part of the target that has the function. Null unless that `has_table_place`.
    const void* object_ = nullptr;
};

/// A callable that stands for one function: a pointer, or a wrapper that has `keel_calls`.
template <class Callable>
concept stands_for_function =
    function_pointer<Callable> ||
    requires(const Callable& callable, const function_key& key) { callable.keel_calls(key); };

/// Whether the callable stands for this function.
template <stands_for_function Callable>
bool calls_function(const Callable& callable, const function_key& function) noexcept {
    if constexpr (function_pointer<Callable>) {
        return function.is(callable);
    } else {
        return callable.keel_calls(function);
    }
}

} // namespace keel::inline KEEL_ABI::detail
