#pragma once

// Finds the fewest digits that read back as a given float or double. It gives what std::to_chars
// does, several times as fast, but only for numbers of ordinary size. For those, the arithmetic is
// exact in 128 bits and the text has no exponent. It uses no floating-point operation.

#include <keel/core/config.hpp>
#include <keel/json/digits.hpp>

#include <array>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// The step from a real number to the next is 2 to the power of minus `shift`. This is the least
/// power of ten that makes the step 1 or more, and so less than 10.
struct decimal_scale {
    /// How many bits of `step` are after its binary point.
    static constexpr unsigned point = 60;
    /// The `shift` of a double that is just below 0.001.
    static constexpr unsigned largest_shift = 62;

    std::uint64_t power = 1;
    /// The number of zeros in `power`.
    unsigned places = 0;
    /// The step times `power`.
    std::uint64_t step = 0;
};

/// The scale for each shift.
KEEL_PER_MODULE inline constexpr auto decimal_scales = [] {
    std::array<decimal_scale, decimal_scale::largest_shift + 1> all{};
    decimal_scale next;
    for (unsigned shift = 0; shift < all.size(); ++shift) {
        if (next.power < std::uint64_t{1} << shift) {
            next.power *= 10;
            ++next.places;
        }
        next.step = (next.power >> next.places) << (decimal_scale::point + next.places - shift);
        all[shift] = next;
    }
    return all;
}();

/// The upper 64 bits of a product.
constexpr std::uint64_t upper_product(std::uint64_t left, std::uint64_t right) noexcept {
#if defined(__SIZEOF_INT128__)
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(left) * right) >> 64U);
#else
    constexpr std::uint64_t lower = 0xFFFFFFFFU;
    const std::uint64_t first =
        ((left >> 32U) * (right & lower)) + (((left & lower) * (right & lower)) >> 32U);
    const std::uint64_t second = ((left & lower) * (right >> 32U)) + (first & lower);
    return ((left >> 32U) * (right >> 32U)) + (first >> 32U) + (second >> 32U);
#endif
}

/// The shortest decimal that reads back as `mantissa` steps, times the scale's power of ten.
///
/// All numbers within half a step read back the same. That range is less than 10 wide, so it has at
/// most one multiple of 10. If it has one, that is the shortest. Otherwise the nearest whole number
/// is. The ends of the range are never whole numbers. The range is narrower below a power of two,
/// but those of ordinary size have so few digits that it makes no difference.
constexpr std::uint64_t shortest_decimal(std::uint64_t mantissa,
                                         const decimal_scale& scale) noexcept {
    constexpr unsigned point = decimal_scale::point;
    constexpr std::uint64_t one = std::uint64_t{1} << point;
    const std::uint64_t lower_bits = mantissa * scale.step;
    const std::uint64_t whole =
        (upper_product(mantissa, scale.step) << (64 - point)) | (lower_bits >> point);
    const std::uint64_t fraction = lower_bits & (one - 1);
    const std::uint64_t highest = whole + ((fraction + (scale.step / 2)) >> point);
    const std::uint64_t lowest = whole - (((scale.step / 2) + one - fraction) >> point) + 1;
    const std::uint64_t tens = highest / 10 * 10;
    // A tie goes to the even number.
    const std::uint64_t nearest = whole + ((fraction + (one / 2) - 1 + (whole & 1U)) >> point);
    // Not a branch, which the processor could not predict.
    const std::uint64_t has_tens = std::uint64_t{0} - (tens >= lowest ? 1U : 0U);
    return (tens & has_tens) | (nearest & ~has_tens);
}

/// Writes the number `mantissa / 2^shift`, which is at least 1/1024, with a decimal point. It
/// returns the end, or null if the number is shorter with an exponent, as 1e+05 is.
inline char* write_ordinary_real(char* out, std::uint64_t mantissa, unsigned shift) noexcept {
    const std::uint64_t whole = mantissa >> shift;
    out = write_unsigned(out, whole);
    *out++ = '.';
    if (whole << shift == mantissa) {
        *out = '0';
        return whole % 100'000 == 0 ? nullptr : out + 1;
    }
    const decimal_scale& scale = decimal_scales[shift];
    const std::uint64_t fraction = shortest_decimal(mantissa, scale) - (whole * scale.power);
    return scale.places <= 8
               ? write_short_fraction(out, static_cast<std::uint32_t>(fraction), scale.places)
               : write_fraction(out, fraction, scale.places);
}

} // namespace keel::inline KEEL_ABI::detail
