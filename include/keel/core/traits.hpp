#pragma once

// Questions about a type that are put to the compiler directly. The standard library's traits
// instantiate up to twenty classes for each type that they are asked about.

#include <keel/core/config.hpp>

namespace keel::inline KEEL_ABI::detail {

/// As `std::is_copy_constructible_v`.
template <class T>
inline constexpr bool has_copy_constructor = __is_constructible(T, const T&);

/// As `std::is_move_assignable_v`.
template <class T>
inline constexpr bool has_move_assignment = __is_assignable(T&, T&&);

/// As `std::is_trivially_destructible_v`, for a type that can be destroyed.
template <class T>
inline constexpr bool has_trivial_destructor =
#if defined(__clang__) || defined(_MSC_VER)
    __is_trivially_destructible(T);
#else
    __has_trivial_destructor(T);
#endif

} // namespace keel::inline KEEL_ABI::detail
