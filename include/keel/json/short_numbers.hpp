#pragma once

// Most numbers in a text have few digits and no exponent. These functions convert those, eight
// digits at a time. Each returns false for any other number, which then goes to `std::from_chars`.

#include <keel/core/config.hpp>
#include <keel/core/number.hpp>
#include <keel/json/text_words.hpp>

#include <bit>
#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A number as its digits and the place of its point: -12.50 is 1250, with a `fraction_size` of 2.
struct short_decimal {
    /// So that `digits` fits in 63 bits.
    static constexpr std::size_t longest = 18;

    std::int64_t digits = 0;
    std::size_t fraction_size = 0;
    bool is_negative = false;
};

// The powers of ten.
KEEL_PER_MODULE inline constexpr std::int64_t digit_scales[word_size + 1] = {
    1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
KEEL_PER_MODULE inline constexpr double fraction_scales[short_decimal::longest] = {
    1e-0, 1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,  1e-8,
    1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17};

/// Appends the digits at `next` to `number`, and gives the place after them. They are part of a
/// valid JSON number, and eight bytes must be readable after them.
KEEL_ALWAYS_INLINE const char* append_digits(const char* next, std::int64_t& number) noexcept {
    for (;; next += word_size) {
        text_word word = load_word(next) ^ each_byte('0');
        const std::size_t count = leading_zero_bytes(word & each_byte(0xF0));
        if (count == 0) {
            return next;
        }
        // With zeros in front there are eight digits. Join them in twos, then fours, then eights.
        word <<= 8 * (word_size - count);
        word = ((word * (1 + (10U << 8U))) >> 8U) & 0x00FF00FF00FF00FFU;
        word = ((word * (1 + (100U << 16U))) >> 16U) & 0x0000FFFF0000FFFFU;
        word = (word * (1 + (std::uint64_t{10'000} << 32U))) >> 32U;
        number = (number * digit_scales[count]) + static_cast<std::int64_t>(word);
        if (count != word_size) {
            return next + count;
        }
    }
}

/// `spelling` is a number of a valid JSON text that ends at `text_end`.
KEEL_ALWAYS_INLINE bool read_short_decimal(std::string_view spelling, const char* text_end,
                                           short_decimal& number) noexcept {
    if (spelling.size() > short_decimal::longest ||
        static_cast<std::size_t>(text_end - spelling.data()) < short_decimal::longest + word_size) {
        return false;
    }
    number.is_negative = spelling[0] == '-';
    const char* next = append_digits(spelling.data() + (number.is_negative ? 1 : 0), number.digits);
    if (*next == '.') {
        const char* const fraction = next + 1;
        next = append_digits(fraction, number.digits);
        number.fraction_size = static_cast<std::size_t>(next - fraction);
    }
    return next == spelling.data() + spelling.size();
}

/// Gives the bits of the nearest float.
///
/// The double that this computes is off by a few units in its last place, also with -ffast-math. It
/// has 29 bits more than a float. So it rounds to the same float as the exact number does, unless
/// it is very near the middle between two floats.
inline bool round_to_float(const short_decimal& number, std::uint32_t& bits) noexcept {
    constexpr unsigned extra_bits = 29;
    constexpr std::uint64_t unit = std::uint64_t{1} << extra_bits;
    constexpr std::uint64_t margin = 16;
    constexpr std::uint64_t exponent_difference = std::uint64_t{1023 - 127} << 23U;
    const double estimate =
        static_cast<double>(number.digits) * fraction_scales[number.fraction_size];
    const std::uint64_t raised = std::bit_cast<std::uint64_t>(estimate) + (unit / 2) + margin;
    const std::uint64_t size = number.digits == 0 ? 0 : (raised / unit) - exponent_difference;
    bits = static_cast<std::uint32_t>(size) | (number.is_negative ? real_bits<float>::sign : 0);
    // An x87 unit may have been set to compute with fewer bits than a double has.
    return FLT_EVAL_METHOD == 0 && raised % unit >= 2 * margin;
}

} // namespace keel::inline KEEL_ABI::detail
