#pragma once

#include <keel/lua/annotations.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::lua::detail {

inline bool is_word_letter(char letter) noexcept {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_';
}

inline bool is_control(char letter) noexcept {
    return static_cast<unsigned char>(letter) < ' ' || letter == '\x7F';
}

std::string comment_lines(std::string_view text) {
    std::string lines;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(line.size() < text.size() ? line.size() + 1 : line.size());
        if (line.empty()) {
            continue;
        }
        lines += "--- ";
        for (const char letter : line) {
            if (std::string_view{"\\`*_[]<>#@|~&$"}.find(letter) != std::string_view::npos) {
                lines += '\\';
            }
            lines += is_control(letter) ? ' ' : letter;
        }
        lines += '\n';
    }
    return lines;
}

std::string string_literal(std::string_view text) {
    std::string literal = "\"";
    for (const char letter : text) {
        if (is_control(letter) || letter == '"' || letter == '\\' || letter == '`') {
            literal += '\\' + std::to_string(1000 + letter).substr(1);
        } else {
            literal += letter;
        }
    }
    return literal + '"';
}

bool is_identifier(std::string_view name) noexcept {
    for (const char letter : name) {
        if (!is_word_letter(letter)) {
            return false;
        }
    }
    return !name.empty() && (name[0] < '0' || name[0] > '9');
}

std::string type_identifier(std::string_view name) {
    std::string made;
    char separator = 0;
    for (const char letter : name) {
        if (!is_word_letter(letter)) {
            separator = letter == ':' || letter == '.' ? '.' : '_';
            continue;
        }
        if (separator != 0 && !made.empty()) {
            made += separator;
        }
        separator = 0;
        made += letter;
    }
    return made.empty() || (made[0] >= '0' && made[0] <= '9') ? "_" + made : made;
}

} // namespace keel::inline KEEL_ABI::lua::detail
