#pragma once

#include <keel/core/config.hpp>

#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

// Builds the text of messages.

namespace keel::inline KEEL_ABI::detail {

/// A string or a number that is to become part of a text. It does not copy a string.
class text_part {
public:
    text_part(const char* text) noexcept : characters_(text), size_(c_string) {}
    text_part(std::string_view text) noexcept : characters_(text.data()), size_(text.size()) {}
    text_part(const std::string& text) noexcept : characters_(text.data()), size_(text.size()) {}
    text_part(int number) noexcept : signed_(number), size_(signed_number) {}
    text_part(long number) noexcept : signed_(number), size_(signed_number) {}
    text_part(long long number) noexcept : signed_(number), size_(signed_number) {}
    text_part(unsigned number) noexcept : unsigned_(number), size_(unsigned_number) {}
    text_part(unsigned long number) noexcept : unsigned_(number), size_(unsigned_number) {}
    text_part(unsigned long long number) noexcept : unsigned_(number), size_(unsigned_number) {}
    text_part(float number) noexcept : float_(number), size_(float_number) {}
    text_part(double number) noexcept : double_(number), size_(double_number) {}

    /// A real number gets the fewest digits that read back the same.
    KEEL_API void append_to(std::string& text) const;

private:
    // Sizes that no string has. They say which member of the union is in use.
    static constexpr std::size_t c_string = std::string_view::npos;
    static constexpr std::size_t signed_number = c_string - 1;
    static constexpr std::size_t unsigned_number = c_string - 2;
    static constexpr std::size_t float_number = c_string - 3;
    static constexpr std::size_t double_number = c_string - 4;

    [[nodiscard]] KEEL_API bool is_subnormal() const noexcept;
    KEEL_API void print_real(char* first, char* last) const noexcept;

    union {
        const char* characters_;
        long long signed_;
        unsigned long long unsigned_;
        float float_;
        double double_;
    };
    std::size_t size_;
};

using text_parts = std::initializer_list<text_part>;

KEEL_API void append(std::string& text, text_part part);

/// `concatenate({"line ", 12})` gives "line 12". It is no template, so that hundreds of messages
/// cost the compiler one function.
KEEL_API std::string concatenate(text_parts parts);

constexpr bool is_control(char32_t code) noexcept {
    return code < 0x20 || (code >= 0x7F && code < 0xA0);
}

/// Appends the byte as two hexadecimal digits.
KEEL_API void append_hex(std::string& text, char byte);

/// Appends one character, in UTF-8.
KEEL_API void append_character(std::string& text, char32_t code);

/// The character that two UTF-16 code units spell, or zero if they are not a surrogate pair.
constexpr char32_t join_surrogates(char32_t high, char32_t low) noexcept {
    const bool is_pair = (high & ~0x3FFU) == 0xD800 && (low & ~0x3FFU) == 0xDC00;
    return is_pair ? 0x10000 + ((high & 0x3FFU) << 10U) + (low & 0x3FFU) : 0;
}

/// Removes one UTF-8 character from the front of the text and returns it. For invalid UTF-8 it
/// removes one byte and returns zero.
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

/// Makes text safe to show. Control characters, line separators, marks that reverse the direction
/// of text, and bytes that are not UTF-8 are written as in `\x1B`. So a name cannot forge a line of
/// a log or send a command to a terminal.
KEEL_API std::string printable(std::string_view text);

/// The text without white space at either end.
constexpr std::string_view trimmed(std::string_view text) noexcept {
    constexpr std::string_view spaces = " \t\r\n";
    const std::size_t first = text.find_first_not_of(spaces);
    return first == std::string_view::npos
               ? text.substr(text.size())
               : text.substr(first, text.find_last_not_of(spaces) + 1 - first);
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/core/text.ipp>
#endif
