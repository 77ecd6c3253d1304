#pragma once

#include <keel/core/config.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

/// What a slot remembers of the class of a target that is known only by its address. Two classes at
/// one address are either a class and its base, which are one target, or a class and its first
/// member, which are two. Zero means that nothing is known.
enum class target_layout : std::uint32_t {};

inline constexpr std::uint32_t standard_layout_bit = 1;
inline constexpr std::uint32_t polymorphic_bit = 2;
/// The size takes the bits above those two.
inline constexpr unsigned layout_size_shift = 2;

template <class T>
constexpr target_layout target_layout_of() noexcept {
    if constexpr (requires { requires sizeof(T) < (1U << 30U) && !std::is_empty_v<T>; }) {
        return target_layout{static_cast<std::uint32_t>(sizeof(T) << layout_size_shift) |
                             (std::is_standard_layout_v<T> ? standard_layout_bit : 0) |
                             (std::is_polymorphic_v<T> ? polymorphic_bit : 0)};
    } else {
        return {};
    }
}

/// Whether the smaller of two classes at one address is sure to be a member of the larger. A
/// standard-layout class has the size of any base that has data, and a class that is not
/// polymorphic has no polymorphic base.
constexpr bool are_separate(target_layout one, target_layout other) noexcept {
    const auto smaller = static_cast<std::uint32_t>(one < other ? one : other);
    const auto larger = static_cast<std::uint32_t>(one < other ? other : one);
    const bool sizes_differ = (smaller ^ larger) >> layout_size_shift != 0;
    return smaller != 0 && sizes_differ &&
           ((larger & standard_layout_bit) != 0 || (smaller & ~larger & polymorphic_bit) != 0);
}

} // namespace keel::inline KEEL_ABI::detail
