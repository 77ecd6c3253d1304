#pragma once

#include <keel/core/config.hpp>

#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

/// As std::exchange, whose exception specification is slow to compile for each type.
template <class T>
constexpr T exchange(T& place, std::type_identity_t<T> value) {
    T old = static_cast<T&&>(place);
    place = static_cast<T&&>(value);
    return old;
}

/// As std::swap, whose constraints are slow to compile for each type.
template <class T>
constexpr void swap_values(T& left, T& right) {
    T old = static_cast<T&&>(left);
    left = static_cast<T&&>(right);
    right = static_cast<T&&>(old);
}

} // namespace keel::inline KEEL_ABI::detail
