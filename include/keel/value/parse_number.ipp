#pragma once

#include <keel/value/parse_number.hpp>

#include <keel/core/text.hpp>

#include <array>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Reads all of `digits`, which has no decimal point. A float is parsed directly. Going through a
/// double would round twice, which changes some floats and overflows for the largest.
inline std::optional<any_number> parse_real(const std::string& digits, bool is_float) {
    char* end = nullptr;
    errno = 0;
    const any_number real = is_float ? any_number{std::strtof(digits.c_str(), &end)}
                                     : any_number{std::strtod(digits.c_str(), &end)};
    const bool is_lost = errno != 0 && (real == any_number{0} || !real.is_finite());
    if (digits.empty() || end != digits.c_str() + digits.size() || is_lost) {
        return std::nullopt;
    }
    return real;
}

/// Reads decimal digits after an optional sign. It fails if the number cannot be held exactly.
inline std::optional<any_number> parse_whole(const std::string& digits) {
    const std::size_t first = digits.find_first_not_of("+-0");
    if (first == std::string::npos) {
        return digits[0] == '-' ? any_number{std::bit_cast<double>(real_bits<double>::sign)}
                                : any_number{0};
    }
    errno = 0;
    const any_number whole = digits[0] == '-'
                                 ? any_number{std::strtoll(digits.c_str(), nullptr, 10)}
                                 : any_number{std::strtoull(digits.c_str(), nullptr, 10)};
    if (errno == 0) {
        return whole;
    }
    // It needs more than 64 bits. Accept it if a double holds exactly these digits.
    const std::optional<any_number> read = parse_real(digits, false);
    double real = 0;
    if (!read || !read->convert_to(real)) {
        return std::nullopt;
    }
    std::array<char, 320> exact{};
    std::snprintf(exact.data(), exact.size(), "%.0f", real < 0 ? -real : real);
    return digits.substr(first) == exact.data() ? read : std::nullopt;
}

bool parse_digits(std::string_view text, std::uint32_t& number) noexcept {
    const auto [stop, status] = std::from_chars(text.data(), text.data() + text.size(), number);
    return status == std::errc{} && stop == text.data() + text.size();
}

std::optional<any_number> parse_number(std::string_view text, bool is_float) {
    if (std::uint32_t whole = 0; parse_digits(text, whole)) {
        return any_number{whole};
    }
    std::string digits{trimmed(text)};
    const std::size_t sign = digits.starts_with('-') || digits.starts_with('+') ? 1 : 0;
    const std::string body = digits.substr(sign);
    constexpr const char* decimal = "0123456789";
    if (!body.empty() && body.find_first_not_of(decimal) == std::string::npos) {
        return parse_whole(digits);
    }
    const bool is_special = body == "inf" || body == "nan";
    if (!is_special && body.find_first_not_of("0123456789.eE+-") != std::string::npos) {
        return std::nullopt;
    }
    // libc++ 19 lacks from_chars for doubles, and strtod wants the locale's decimal point. So the
    // point goes into the exponent: 1.25e3 is read as 125e1.
    if (const std::size_t point = digits.find('.'); point != std::string::npos) {
        const std::size_t stop = (digits + "e").find_first_not_of(decimal, point + 1);
        long long exponent = 0;
        if (stop < digits.size()) {
            char* end = nullptr;
            exponent = std::strtoll(digits.c_str() + stop + 1, &end, 10);
            if ((digits[stop] != 'e' && digits[stop] != 'E') || *end != '\0' ||
                end == digits.c_str() + stop + 1 || exponent < -100000 || exponent > 100000) {
                return std::nullopt;
            }
        }
        digits = concatenate({digits.substr(0, stop).erase(point, 1), "e",
                              exponent - static_cast<long long>(stop - point - 1)});
    }
    return parse_real(digits, is_float);
}

} // namespace keel::inline KEEL_ABI::detail
