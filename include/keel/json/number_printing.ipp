#pragma once

#include <keel/json/number_printing.hpp>

#include <keel/codec/binary.hpp>
#include <keel/core/number.hpp>
#include <keel/core/text.hpp>

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

/// The text of infinity, of a NaN, or of a number so tiny that -ffast-math would take it for zero.
template <class Real>
std::string special_real_text(typename real_bits<Real>::type bits) {
    using layout = real_bits<Real>;
    const auto magnitude = bits & ~layout::sign;
    if (magnitude < layout::infinity) {
        return concatenate({std::bit_cast<Real>(bits)});
    }
    if (magnitude == layout::infinity) {
        return bits == magnitude ? "\"Infinity\"" : "\"-Infinity\"";
    }
    if (bits == layout::quiet_nan) {
        return "\"NaN\"";
    }
    std::string text = "\"NaN(";
    for (std::size_t index = sizeof(Real); index-- > 0;) {
        append_hex(text, static_cast<char>(bits >> (8 * index)));
    }
    return text + ")\"";
}

/// Every integer is written as this type, whose tables core/unique_symbols.hpp hides.
inline char* write_unsigned(char* out, std::uint64_t number) noexcept {
    constexpr std::size_t most_digits = 20;
    return std::to_chars(out, out + most_digits, number).ptr;
}

/// Writes the number so that it reads as a real one: `2.0`, and not `2`. It compares only bits,
/// because -ffast-math makes comparisons with NaN and with tiny numbers unreliable.
template <class Real>
char* write_real(char* out, typename real_bits<Real>::type bits) {
    using layout = real_bits<Real>;
    using word = typename layout::type;
    // From here on, an exponent may be the shorter spelling of a whole number.
    constexpr word least_with_exponent = std::bit_cast<word>(Real{100'000});
    const word magnitude = bits & ~layout::sign;
    const auto whole = static_cast<std::int32_t>(
        std::bit_cast<Real>(magnitude < least_with_exponent ? magnitude : word{0}));
    char* end = nullptr;
    if (std::bit_cast<word>(static_cast<Real>(whole)) == magnitude) {
        *out = '-';
        end = write_unsigned(out + (bits != magnitude ? 1 : 0), static_cast<std::uint64_t>(whole));
    } else if (magnitude < layout::least_normal || magnitude >= layout::infinity) [[unlikely]] {
        return out + special_real_text<Real>(bits).copy(out, number_room);
    } else {
        end = std::to_chars(out, out + number_room, std::bit_cast<Real>(bits)).ptr;
        if (magnitude < least_with_exponent ||
            std::string_view{out, end}.find_first_of(".e") != std::string_view::npos) {
            return end;
        }
    }
    *end++ = '.';
    *end++ = '0';
    return end;
}

char* write_signed(char* out, std::int64_t number) noexcept {
    const auto bits = static_cast<std::uint64_t>(number);
    *out = '-';
    return write_unsigned(out + (number < 0 ? 1 : 0), number < 0 ? 0 - bits : bits);
}

template <class Number>
char* write_series(char* out, const std::byte* bytes, std::size_t count) {
    for (const std::byte* const end = bytes + (count * sizeof(Number)); bytes != end;
         bytes += sizeof(Number)) {
        if constexpr (std::is_floating_point_v<Number>) {
            out = write_real<Number>(out, load_number<typename real_bits<Number>::type>(bytes));
        } else if constexpr (std::is_signed_v<Number>) {
            out = write_signed(out, load_number<Number>(bytes));
        } else {
            out = write_unsigned(out, load_number<Number>(bytes));
        }
        *out++ = ',';
        *out++ = ' ';
    }
    return out - 2;
}

char* write_numbers(char* out, type_code code, const std::byte* bytes, std::size_t count) {
    switch (code) {
    case type_code::i8:
        return write_series<std::int8_t>(out, bytes, count);
    case type_code::i16:
        return write_series<std::int16_t>(out, bytes, count);
    case type_code::i32:
        return write_series<std::int32_t>(out, bytes, count);
    case type_code::i64:
        return write_series<std::int64_t>(out, bytes, count);
    case type_code::u8:
        return write_series<std::uint8_t>(out, bytes, count);
    case type_code::u16:
        return write_series<std::uint16_t>(out, bytes, count);
    case type_code::u32:
        return write_series<std::uint32_t>(out, bytes, count);
    case type_code::u64:
        return write_series<std::uint64_t>(out, bytes, count);
    case type_code::f32:
        return write_series<float>(out, bytes, count);
    default:
        return write_series<double>(out, bytes, count);
    }
}

std::string number_text(type_code code, const std::byte* bytes) {
    std::array<char, number_room> text{};
    return {text.data(), write_numbers(text.data(), code, bytes, 1)};
}

} // namespace keel::inline KEEL_ABI::detail
