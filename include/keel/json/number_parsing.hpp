#pragma once

// Reads the numbers of the text form. A number stays text until its type is known, so that it is
// rounded only once.

#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>
#include <keel/core/number.hpp>
#include <keel/json/tape.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace keel::inline KEEL_ABI::detail {

/// The bytes that pairs of hex digits stand for. Gives nothing if there is any other character.
inline std::optional<std::string> parse_hex(std::string_view digits) {
    std::string bytes;
    for (; digits.size() >= 2; digits.remove_prefix(2)) {
        unsigned char byte = 0;
        const char* const start = digits.data();
        if (std::from_chars(start, start + 2, byte, 16).ptr != start + 2) {
            break;
        }
        bytes += static_cast<char>(byte);
    }
    return digits.empty() ? std::optional{bytes} : std::nullopt;
}

/// Parses with the C library, which gives zero or infinity for a number that is out of range. If
/// it stops at the point, the locale has another decimal separator, so this tries again with that.
template <class Real>
KEEL_NOINLINE void parse_real_slowly(std::string digits, Real& number) {
    const auto parse = [&] {
        char* end = nullptr;
        if constexpr (sizeof(Real) == 4) {
            number = std::strtof(digits.c_str(), &end);
        } else {
            number = std::strtod(digits.c_str(), &end);
        }
        return static_cast<std::size_t>(end - digits.c_str());
    };
    if (const std::size_t stop = parse(); stop != digits.size()) {
        digits.replace(stop, 1, std::localeconv()->decimal_point);
        parse();
    }
}

/// Gives the bits of the Real that is nearest to a JSON number. False if the number is too large.
template <class Real>
bool parse_real_bits(std::string_view digits, typename real_bits<Real>::type& bits) {
    Real number = 0;
    bool is_read = false;
#if defined(__cpp_lib_to_chars) // libc++ 19 lacks it
    const char* const start = digits.data();
    is_read = std::from_chars(start, start + digits.size(), number).ec == std::errc{};
#endif
    if (!is_read) {
        parse_real_slowly(std::string{digits}, number);
    }
    // The sign comes from the text, because -ffast-math may drop the sign of a zero.
    using layout = real_bits<Real>;
    bits = layout::of(number) | (digits[0] == '-' ? layout::sign : 0);
    return (bits & ~layout::sign) < layout::infinity;
}

/// Gives nothing unless all of `digits` is an integer that fits in an Integer.
template <class Integer>
std::optional<any_number> parse_integer(std::string_view digits) {
    Integer number = 0;
    const char* const start = digits.data();
    const auto [stop, status] = std::from_chars(start, start + digits.size(), number);
    return stop == start + digits.size() && status == std::errc{}
               ? std::optional{any_number{number}}
               : std::nullopt;
}

/// The node as a whole number, whether it is spelt `2000`, `2000.0` or `2e3`. Gives nothing if it
/// is not a number, or if parsing may have rounded it. A fraction is refused by `convert_to`.
inline std::optional<any_number> whole_number(const json_tape& tape, json_tape::node at) {
    if (!tape.is_number(at)) {
        return std::nullopt;
    }
    std::string_view digits = tape.spelling(at);
    if (digits.ends_with('0')) { // drop a fraction that is all zeros
        const std::size_t last = digits.find_last_not_of('0');
        digits =
            digits.substr(0, last < digits.size() && digits[last] == '.' ? last : digits.size());
    }
    if (const std::optional<any_number> exact = digits[0] == '-'
                                                    ? parse_integer<std::int64_t>(digits)
                                                    : parse_integer<std::uint64_t>(digits)) {
        return exact;
    }
    // As in 2e3. Beyond 2^53, a double may have rounded it.
    std::uint64_t bits = 0;
    if (parse_real_bits<double>(digits, bits) &&
        (bits & ~real_bits<double>::sign) < std::bit_cast<std::uint64_t>(0x1p53)) {
        return any_number{std::bit_cast<double>(bits)};
    }
    return std::nullopt;
}

/// False if the node is not a whole number, or does not fit in an Integer.
template <class Integer>
bool get_whole_number(const json_tape& tape, json_tape::node at, Integer& number) {
    const std::optional<any_number> given = whole_number(tape, at);
    return given && given->convert_to(number);
}

/// Writes the Real that `"NaN"`, `"Infinity"`, `"-Infinity"` or `"NaN(FFC00000)"` stands for. False
/// for any other name.
template <class Real>
bool put_real_of_name(binary_writer& out, std::string_view name) {
    using layout = real_bits<Real>;
    if (name == "NaN" || name == "Infinity" || name == "-Infinity") {
        out.put(name == "NaN" ? layout::quiet_nan
                              : layout::infinity | (name[0] == '-' ? layout::sign : 0));
        return true;
    }
    const bool has_bits = name.starts_with("NaN(") && name.ends_with(')');
    const std::string bytes =
        has_bits ? parse_hex(name.substr(4, name.size() - 5)).value_or("") : "";
    std::for_each(bytes.rbegin(), bytes.rend(), [&out](char byte) { out.put(byte); });
    return bytes.size() == sizeof(Real);
}

/// Stores the Real that is nearest to a JSON number. False if the number is too large.
template <class Real>
bool store_real(std::string_view digits, std::byte* place) {
    typename real_bits<Real>::type bits = 0;
    const bool is_read = parse_real_bits<Real>(digits, bits);
    store_number(place, bits);
    return is_read;
}

} // namespace keel::inline KEEL_ABI::detail
