#pragma once

#include <keel/imgui/numbers.hpp>

#include <keel/inspect/type_details.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>

namespace keel::inline KEEL_ABI::imgui::detail {

/// It tests bits, because with -ffast-math `std::isfinite` is always true.
inline bool is_finite(double number) noexcept {
    constexpr std::uint64_t exponent = std::uint64_t{0x7FF} << 52U;
    const volatile std::uint64_t bits = std::bit_cast<std::uint64_t>(number);
    return (bits & exponent) != exponent;
}

/// The number as it is printed, so that the float 0.1 is the double 0.1. It is zero for a NaN or an
/// infinity.
inline double printed_number(const value& number) {
    const double real = value{number.text()}.as<double>().value_or(0.0);
    return is_finite(real) ? real : 0;
}

inline int decimal_exponent(double size) {
    return (std::max)(static_cast<int>(std::floor(std::log10(size))), -300);
}

/// The nearest multiple of a power of ten. Dividing gives 0.3 where multiplying by 0.1 would not.
inline double round_to_power(double number, int power) {
    const double scale = std::pow(10.0, std::abs(power));
    const double rounded =
        power < 0 ? std::round(number * scale) / scale : std::round(number / scale) * scale;
    return rounded == 0 ? 0 : rounded; // not -0
}

number_scale::number_scale(std::span<const cursor> places)
    : is_real_(places[0].what() == cursor::kind::real) {
    const data_type type = places[0].type();
    const std::string name = type ? details_of(type).saved_as.name() : places[0].type_name();
    if (is_real_) {
        highest_ = name == "f32" ? (std::numeric_limits<float>::max)()
                                 : (std::numeric_limits<double>::max)();
        lowest_ = -highest_;
    } else {
        int bits = 64;
        for (const int width : {8, 16, 32, 64}) {
            if (name == "i" + std::to_string(width) || name == "u" + std::to_string(width)) {
                is_unsigned_ = name[0] == 'u';
                bits = width;
            }
        }
        const double count = std::ldexp(1.0, is_unsigned_ ? bits : bits - 1);
        lowest_ = is_unsigned_ ? 0 : -count;
        highest_ = count - 1;
    }
    for (const cursor& each : places) {
        if (const std::optional<number_range> range = each.range()) {
            has_range_ = true;
            lowest_ = (std::max)(lowest_, is_real_ ? range->lowest : std::ceil(range->lowest));
            highest_ = (std::min)(highest_, is_real_ ? range->highest : std::floor(range->highest));
        }
    }
    highest_ = (std::max)(lowest_, highest_);
}

bool number_scale::is_slider() const noexcept {
    // In a wider one, a pixel would skip too much. Beyond 2^53, a double skips whole numbers.
    constexpr double widest = 1e6;
    constexpr double largest = 0x1p53;
    return has_range_ && lowest_ > -largest && highest_ < largest && lowest_ < highest_ &&
           highest_ - lowest_ <= widest;
}

float number_scale::fraction_of(const value& number) const {
    const double within = std::clamp(printed_number(number), lowest_, highest_);
    return static_cast<float>((within - lowest_) / (highest_ - lowest_));
}

value number_scale::at_fraction(double fraction) const {
    const double width = highest_ - lowest_;
    const double rounded =
        round_to_power(lowest_ + (fraction * width), is_real_ ? decimal_exponent(width) - 2 : 0);
    return fraction <= 0   ? lowest_
           : fraction >= 1 ? highest_
                           : std::clamp(rounded, lowest_, highest_);
}

value number_scale::dragged(const value& start, double pixels) const {
    if (!is_real_) {
        return dragged_whole(start, pixels);
    }
    if (pixels == 0) {
        return start;
    }
    // A pixel is 0.01 for everyday numbers, and follows the size of very large and very small ones.
    const double from = printed_number(start);
    const int size = from == 0 ? 0 : decimal_exponent(std::abs(from));
    const int power = size < -2 ? size - 1 : (std::max)(size - 2, -2);
    const double moved = std::clamp(from + (pixels * std::pow(10.0, power)), lowest_, highest_);
    return std::clamp(round_to_power(moved, power - 1), lowest_, highest_);
}

value number_scale::dragged_whole(const value& start, double pixels) const {
    // With its sign bit flipped, a signed number sorts as an unsigned one.
    const result<std::int64_t> signed_start = start.as<std::int64_t>();
    const bool is_signed = signed_start && (!is_unsigned_ || *signed_start < 0);
    const std::uint64_t flip = is_signed ? std::uint64_t{1} << 63U : 0;
    const auto rank_of = [&](double bound) {
        if (bound >= (is_signed ? 0x1p63 : 0x1p64)) {
            return ~std::uint64_t{0};
        }
        return is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(bound)) ^ flip
                         : static_cast<std::uint64_t>((std::max)(bound, 0.0));
    };
    constexpr double pixels_for_one = 4;
    const auto steps = static_cast<std::uint64_t>(std::abs(pixels) / pixels_for_one);
    if (steps == 0) {
        return start;
    }
    std::uint64_t rank = is_signed ? static_cast<std::uint64_t>(*signed_start) ^ flip
                                   : start.as<std::uint64_t>().value_or(0U);
    rank = pixels < 0 ? rank - (std::min)(steps, rank) : rank + (std::min)(steps, ~rank);
    rank = std::clamp(rank, rank_of(lowest_), rank_of(highest_));
    return is_signed ? value{static_cast<std::int64_t>(rank ^ flip)} : value{rank};
}

} // namespace keel::inline KEEL_ABI::imgui::detail
