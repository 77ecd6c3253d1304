#pragma once

#include <keel/core/text.hpp>

#include <bit>
#include <cfenv>
#include <charconv>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

void text_part::append_to(std::string& text) const {
    std::array<char, 48> digits{};
    switch (size_) {
    case c_string:
        text += characters_;
        return;
    case signed_number:
    case unsigned_number: {
        // Not std::to_string, whose table of digits stops a GCC-built plugin from being unloaded.
        const bool is_negative = size_ == signed_number && signed_ < 0;
        auto left = size_ == signed_number ? static_cast<unsigned long long>(signed_) : unsigned_;
        left = is_negative ? 0 - left : left;
        char* first = &digits.back();
        do {
            *--first = static_cast<char>('0' + (left % 10));
            left /= 10;
        } while (left != 0);
        if (is_negative) {
            *--first = '-';
        }
        text += first;
        return;
    }
    case float_number:
    case double_number:
        if (is_subnormal()) {
            // In a program linked with -ffast-math, the processor takes tiny numbers for zero.
            std::fenv_t before{};
            std::fegetenv(&before);
            std::fesetenv(FE_DFL_ENV);
            print_real(digits.data(), &digits.back());
            std::fesetenv(&before);
        } else {
            print_real(digits.data(), &digits.back());
        }
        break;
    default:
        text.append(characters_, size_);
        return;
    }
    text += digits.data();
}

bool text_part::is_subnormal() const noexcept {
    // By its bits without the sign, since a comparison of numbers may take it for zero.
    if (size_ == float_number) {
        const std::uint32_t bits = std::bit_cast<std::uint32_t>(float_) << 1U;
        return bits != 0 && bits >> 24U == 0;
    }
    const std::uint64_t bits = std::bit_cast<std::uint64_t>(double_) << 1U;
    return bits != 0 && bits >> 53U == 0;
}

void text_part::print_real(char* first, char* last) const noexcept {
    if (size_ == float_number) {
        std::to_chars(first, last, float_);
    } else {
        std::to_chars(first, last, double_);
    }
}

void append(std::string& text, text_part part) {
    part.append_to(text);
}

std::string concatenate(text_parts parts) {
    std::string text;
    for (const text_part& part : parts) {
        part.append_to(text);
    }
    return text;
}

void append_hex(std::string& text, char byte) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    const auto bits = static_cast<unsigned char>(byte);
    const std::array<char, 2> pair{digits[bits / 16U], digits[bits % 16U]};
    append(text, std::string_view{pair.data(), pair.size()});
}

void append_character(std::string& text, char32_t code) {
    unsigned following = code < 0x80 ? 0 : (code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3));
    text += static_cast<char>(following == 0 ? code
                                             : (0xFF80U >> following) | (code >> (6 * following)));
    while (following-- != 0) {
        text += static_cast<char>(0x80U | ((code >> (6 * following)) & 0x3FU));
    }
}

std::string printable(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        std::size_t plain = 0;
        while (plain < text.size() && text[plain] >= ' ' && text[plain] <= '~') {
            ++plain;
        }
        if (plain != 0) {
            shown += text.substr(0, plain);
            text.remove_prefix(plain);
            continue;
        }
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
                shown.append(&byte, 1);
            }
        }
    }
    return shown;
}

} // namespace keel::inline KEEL_ABI::detail
