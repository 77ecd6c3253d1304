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

} // namespace keel::inline KEEL_ABI::detail
