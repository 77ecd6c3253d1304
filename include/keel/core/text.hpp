#pragma once

#include <keel/core/config.hpp>

#include <array>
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

/// Spells control characters as `\x1B`, so that a name from a file cannot forge a line of a log.
inline std::string printable(std::string_view text) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    std::string shown;
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        if (code < 0x20 || code == 0x7F) {
            shown += {'\\', 'x', digits[code / 16U], digits[code % 16U]};
        } else {
            shown += letter;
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
