#pragma once

// Puts values of a type that is known at compile time into storage.

#include <keel/codec/traits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/type_list.hpp>
#include <keel/fwd.hpp>
#include <keel/object/shared_array.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The storage inside a `keel::value`.
struct value_storage {
    alignas(double) alignas(void*) std::array<std::byte, 32> bytes;
};

/// Whether a T is stored inside a `keel::value`. It must be small and surely copyable, which
/// `std::is_copy_constructible` cannot tell. Other types lie in a block that copies of the value
/// share.
template <class T>
inline constexpr bool is_inline_value =
    sizeof(T) <= sizeof(value_storage) && alignof(T) <= alignof(value_storage) &&
    (__is_trivially_copyable(T) || std::is_same_v<T, std::string> || is_instance_of<T, ref> ||
     is_instance_of<T, weak> || is_instance_of<T, shared_array> ||
     is_instance_of<T, std::shared_ptr>);

/// A C array cannot be made or destroyed as one thing, but a struct of one can.
template <class T>
struct boxed {
    T item;
};

/// Makes a T in a value's storage.
template <class T, class... Arguments>
T& store(void* storage, Arguments&&... arguments) {
    if constexpr (std::is_array_v<T>) {
        return store<boxed<T>>(storage).item;
    } else if constexpr (is_inline_value<T>) {
        return *::new (storage) T(std::forward<Arguments>(arguments)...);
    } else {
        array_ptr block = allocate_array<T>(1, storage);
        T& made = append_element<T>(*block.get(), std::forward<Arguments>(arguments)...);
        ::new (storage) array_ptr(std::move(block));
        return made;
    }
}

/// Whether `store_returned` compiles for a function that gives a T as a Returned.
template <class T, class Returned>
constexpr bool can_store_returned() noexcept {
    if constexpr (std::is_array_v<T> || !std::is_same_v<given_by<Returned>, T>) {
        return false;
    } else if constexpr (std::is_reference_v<Returned> || std::is_const_v<Returned>) {
        return can_copy<T>();
    } else {
        return std::is_move_constructible_v<T>;
    }
}

/// Stores what a user's function has returned, unless that is an error.
template <class T, class Returned>
result<void> store_returned(void* storage, Returned&& returned) {
    if constexpr (!is_instance_of<std::remove_cvref_t<Returned>, result>) {
        store<T>(storage, std::forward<Returned>(returned));
    } else if (!returned) {
        return returned.error();
    } else if constexpr (std::is_reference_v<Returned>) {
        store<T>(storage, *returned);
    } else {
        store<T>(storage, std::move(*returned));
    }
    return {};
}

/// Moves `other` into `value`. A class with a const member cannot be assigned to, so it is
/// constructed again in place.
template <class T>
void move_into(T& value, std::type_identity_t<T>&& other) {
    if constexpr (std::is_move_assignable_v<T>) {
        value = std::move(other);
    } else {
        // noexcept: if the move threw, `value` would be destroyed twice.
        [&]() noexcept { // NOLINT(bugprone-exception-escape)
            std::destroy_at(std::addressof(value));
            std::construct_at(std::addressof(value), std::move(other));
        }();
    }
}

} // namespace keel::inline KEEL_ABI::detail
