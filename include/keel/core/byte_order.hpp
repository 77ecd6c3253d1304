#pragma once

#include <keel/core/config.hpp>

#include <bit>
#include <cstddef>
#include <cstring>

// Little-endian numbers in memory, at any alignment.

namespace keel::inline KEEL_ABI::detail {

inline constexpr bool is_little_endian = std::endian::native == std::endian::little;

/// Copies a number, and swaps its bytes on a big-endian machine.
template <std::size_t Size>
void copy_little_endian(void* to, const void* from) noexcept {
    if constexpr (is_little_endian) {
        std::memcpy(to, from, Size);
    } else {
        for (std::size_t index = 0; index < Size; ++index) {
            static_cast<std::byte*>(to)[index] =
                static_cast<const std::byte*>(from)[Size - 1 - index];
        }
    }
}

template <class Number>
void store_number(std::byte* place, Number value) noexcept {
    copy_little_endian<sizeof(Number)>(place, &value);
}

template <class Number>
Number load_number(const std::byte* place) noexcept {
    Number value;
    copy_little_endian<sizeof(Number)>(&value, place);
    return value;
}

} // namespace keel::inline KEEL_ABI::detail
