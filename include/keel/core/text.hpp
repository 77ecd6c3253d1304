#pragma once

#include <keel/core/config.hpp>

#include <array>
#include <cfenv>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>
#include <type_traits>

// Builds the text of messages. Integers go through snprintf, because std::to_string leaves a symbol
// in a GCC-built plugin that stops it from ever being unloaded.

namespace keel::inline KEEL_ABI::detail {

inline void append(std::string& text, std::string_view part) {
    text += part;
}

template <class Number>
    requires std::is_arithmetic_v<Number>
void append(std::string& text, Number number) {
    std::array<char, 48> digits{};
    if constexpr (std::floating_point<Number>) {
        std::to_chars(digits.data(), &digits.back(), number); // the fewest that read back the same
        if (const std::string_view printed{digits.data()}; printed == "0" || printed == "-0") {
            // A program linked with -ffast-math has the processor take the least numbers for zero.
            std::fenv_t before{};
            std::fegetenv(&before);
            std::fesetenv(FE_DFL_ENV);
            std::to_chars(digits.data(), &digits.back(), number);
            std::fesetenv(&before);
        }
    } else if constexpr (std::is_signed_v<Number>) {
        std::snprintf(digits.data(), digits.size(), "%lld", static_cast<long long>(number));
    } else {
        std::snprintf(digits.data(), digits.size(), "%llu",
                      static_cast<unsigned long long>(number));
    }
    text += digits.data();
}

template <class... Parts>
std::string concatenate(const Parts&... parts) {
    std::string text;
    (detail::append(text, parts), ...);
    return text;
}

constexpr bool is_control(char32_t code) noexcept {
    return code < 0x20 || (code >= 0x7F && code < 0xA0);
}

inline void append_hex(std::string& text, char byte) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    text += {digits[static_cast<unsigned char>(byte) / 16U],
             digits[static_cast<unsigned char>(byte) % 16U]};
}

/// Takes one character off the front of some UTF-8. Zero if the bytes are not that.
constexpr char32_t take_character(std::string_view& text) noexcept {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::size_t size = lead < 0x80 ? 1 : (lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4));
    char32_t code = size == 1 ? lead : lead & (0x7FU >> size);
    bool is_sound = size <= text.size() && (lead < 0x80 || (lead >= 0xC2 && lead < 0xF5));
    for (std::size_t index = 1; is_sound && index < size; ++index) {
        const auto byte = static_cast<unsigned char>(text[index]);
        is_sound = (byte & 0xC0U) == 0x80;
        code = (code << 6U) | (byte & 0x3FU);
    }
    constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
    text.remove_prefix(is_sound ? size : 1);
    return is_sound && code >= least[size] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF)
               ? code
               : 0;
}

/// Sound UTF-8 in which no character can forge a line of a log, command a terminal, turn the
/// direction of text or spoil XML. The bytes of those, and bytes that are not UTF-8, are spelt as
/// in `\x1B`.
inline std::string printable(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const std::string_view before = text;
        const char32_t code = take_character(text);
        const bool is_spelt = is_control(code) || (code >= 0x2028 && code <= 0x202E) ||
                              (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE ||
                              code == 0xFFFF;
        for (const char byte : before.substr(0, before.size() - text.size())) {
            if (is_spelt) {
                shown += "\\x";
                append_hex(shown, byte);
            } else {
                shown += byte;
            }
        }
    }
    return shown;
}

constexpr std::string_view trimmed(std::string_view text) noexcept {
    constexpr std::string_view spaces = " \t\r\n";
    const std::size_t first = text.find_first_not_of(spaces);
    return first == std::string_view::npos
               ? text.substr(text.size())
               : text.substr(first, text.find_last_not_of(spaces) + 1 - first);
}

} // namespace keel::inline KEEL_ABI::detail
