#pragma once

// Writes decimal digits, eight at a time and with few branches. Each function returns the end of
// the number, and may overwrite characters after it, up to 32 from its start.

#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// The least number with more than eight digits.
inline constexpr std::uint32_t eight_digit_limit = 100'000'000;

/// The eight digits of a number below that limit, as a value from 0 to 9 in each byte. The first
/// digit is in the lowest byte.
constexpr std::uint64_t spread_digits(std::uint32_t number) noexcept {
    // Each step splits all the parts in two at once. It divides by multiplying and shifting.
    const std::uint64_t fours = (number / 10'000) | (std::uint64_t{number % 10'000} << 32U);
    const std::uint64_t hundreds = ((fours * 10'486) >> 20U) & 0x0000007F0000007FU;
    const std::uint64_t twos = hundreds | ((fours - (hundreds * 100)) << 16U);
    const std::uint64_t tens = ((twos * 103) >> 10U) & 0x000F000F000F000FU;
    return tens | ((twos - (tens * 10)) << 8U);
}

/// Writes the first `count` digits of those that `spread_digits` gave.
inline char* write_spread(char* out, std::uint64_t digits, unsigned count) noexcept {
    store_number(reinterpret_cast<std::byte*>(out), digits | 0x3030303030303030U);
    return out + count;
}

/// Writes a number of up to eight digits, without leading zeros.
inline char* write_short_number(char* out, std::uint32_t number) noexcept {
    const std::uint64_t digits = spread_digits(number);
    constexpr std::uint64_t last_digit = std::uint64_t{1} << 56U;
    const auto zeros = static_cast<unsigned>(std::countr_zero(digits | last_digit)) / 8;
    return write_spread(out, digits >> (8 * zeros), 8 - zeros);
}

/// Writes any number, without leading zeros.
inline char* write_unsigned(char* out, std::uint64_t number) noexcept {
    if (number < eight_digit_limit) {
        return write_short_number(out, static_cast<std::uint32_t>(number));
    }
    const std::uint64_t upper = number / eight_digit_limit;
    out = upper < eight_digit_limit ? write_short_number(out, static_cast<std::uint32_t>(upper))
                                    : write_unsigned(out, upper);
    const auto lower = static_cast<std::uint32_t>(number % eight_digit_limit);
    return write_spread(out, spread_digits(lower), 8);
}

inline char* write_signed(char* out, std::int64_t number) noexcept {
    const auto bits = static_cast<std::uint64_t>(number);
    *out = '-';
    return write_unsigned(out + (number < 0 ? 1 : 0), number < 0 ? 0 - bits : bits);
}

/// Writes the digits after a decimal point, without trailing zeros. They are `number`, with leading
/// zeros to make `count` digits, which is 1 to 8.
inline char* write_short_fraction(char* out, std::uint32_t number, unsigned count) noexcept {
    const std::uint64_t digits = spread_digits(number) >> (8 * (8 - count));
    return write_spread(out, digits,
                        8 - (static_cast<unsigned>(std::countl_zero(digits | 1U)) / 8));
}

/// The same for any `count`.
KEEL_NOINLINE inline char* write_fraction(char* out, std::uint64_t number,
                                          unsigned count) noexcept {
    if (count <= 8) {
        return write_short_fraction(out, static_cast<std::uint32_t>(number), count);
    }
    // Trailing zeros are written too, after the end. So more digits can follow them.
    char* const end = write_fraction(out, number / eight_digit_limit, count - 8);
    const auto lower = static_cast<std::uint32_t>(number % eight_digit_limit);
    char* const lower_end = write_short_fraction(out + count - 8, lower, 8);
    return lower == 0 ? end : lower_end;
}

} // namespace keel::inline KEEL_ABI::detail
