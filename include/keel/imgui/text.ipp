#pragma once

#include <keel/imgui/text.hpp>

#include <imgui.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The length of the UTF-8 character that starts `text`, or zero if it is not valid.
inline std::size_t character_length(std::string_view text) {
    const auto byte = [&](std::size_t index) {
        return index < text.size() ? static_cast<unsigned char>(text[index]) : 0U;
    };
    const unsigned first = byte(0);
    if (first < 0x80) {
        return 1;
    }
    // These bounds rule out overlong forms, surrogates and numbers beyond U+10FFFF.
    const unsigned lowest = first == 0xE0 ? 0xA0U : first == 0xF0 ? 0x90U : 0x80U;
    const unsigned highest = first == 0xED ? 0x9FU : first == 0xF4 ? 0x8FU : 0xBFU;
    if (first < 0xC2 || first > 0xF4 || byte(1) < lowest || byte(1) > highest) {
        return 0;
    }
    const std::size_t length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    for (std::size_t index = 2; index < length; ++index) {
        if ((byte(index) & 0xC0U) != 0x80) {
            return 0;
        }
    }
    return length;
}

/// `character_length`, or zero if a text box would not give that character back.
inline std::size_t editable_length(std::string_view text) {
    // Before 1.91.3, a text box converts its whole text to `ImWchar`.
    constexpr std::size_t longest = IMGUI_VERSION_NUM < 19130 && sizeof(ImWchar) == 2 ? 3 : 4;
    const std::size_t length = character_length(text);
    return text[0] != '\0' && length <= longest ? length : 0;
}

inline void append_escape(std::string& text, char byte) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    const auto number = static_cast<unsigned char>(byte);
    text += {'\\', 'x', digits[number / 16U], digits[number % 16U]};
}

inline std::string drawable(std::string_view text, std::size_t most, bool keeps_lines) {
    std::string shown;
    while (!text.empty() && shown.size() < most) {
        const std::size_t length = character_length(text);
        if (text[0] == '\n') {
            shown += keeps_lines ? "\n" : "\\n";
        } else if (length == 0 || static_cast<unsigned char>(text[0]) < ' ' || text[0] == '\x7F') {
            append_escape(shown, text[0]);
        } else {
            shown += text.substr(0, length);
        }
        text.remove_prefix(length != 0 ? length : 1);
    }
    return text.empty() ? shown : shown + "...";
}

std::string one_line(std::string_view text, std::size_t most) {
    return drawable(text, most, false);
}

std::string paragraph(std::string_view text) {
    constexpr std::size_t longest = 2000;
    return drawable(text, longest, true);
}

bool needs_escapes(std::string_view text) {
    while (!text.empty()) {
        const std::size_t length = editable_length(text);
        if (length == 0) {
            return true;
        }
        text.remove_prefix(length);
    }
    return false;
}

std::string escaped(std::string_view text) {
    std::string written;
    while (!text.empty()) {
        const std::size_t length = editable_length(text);
        if (length == 0) {
            append_escape(written, text[0]);
        } else {
            written += text[0] == '\\' ? "\\\\" : text.substr(0, length);
        }
        text.remove_prefix(length != 0 ? length : 1);
    }
    return written;
}

std::string unescaped(std::string_view text) {
    std::string bytes;
    while (!text.empty()) {
        unsigned char number = 0;
        if (text.size() >= 4 && text.starts_with("\\x") &&
            std::from_chars(&text[2], &text[2] + 2, number, 16).ptr == &text[2] + 2) {
            bytes += static_cast<char>(number);
            text.remove_prefix(4);
        } else {
            bytes += text[0];
            text.remove_prefix(text.starts_with("\\\\") ? 2 : 1);
        }
    }
    return bytes;
}

bool matches(std::string_view text, std::string_view part) {
    const auto lower = [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
    };
    const auto is_same = [&](char left, char right) { return lower(left) == lower(right); };
    return part.empty() ||
           std::search(text.begin(), text.end(), part.begin(), part.end(), is_same) != text.end();
}

std::string plain_text(const value& given) {
    result<std::string> text = given.as<std::string>();
    return text ? std::move(*text) : given.text();
}

std::string count_of(std::size_t count, std::string_view noun) {
    return std::to_string(count) + " " + std::string{noun} + (count == 1 ? "" : "s");
}

std::string name_field_of(const cursor& whole) {
    std::string name;
    static_cast<void>(whole.for_each_field([&](const cursor& field) {
        if (field.name() == "name" && field.what() == cursor::kind::string) {
            name = field.as<std::string>().value_or("");
        }
    }));
    return name;
}

std::string name_of(const cursor& object, const options& given, std::string_view role) {
    std::string name = given.name_of ? given.name_of(object) : name_field_of(object);
    return !name.empty() ? name : !role.empty() ? std::string{role} : object.type_name();
}

std::string title_of(const cursor& object, const options& given, std::string_view role) {
    const std::string name = name_of(object, given, role);
    const std::string class_name = object.type_name();
    return name == class_name ? name : name + " (" + class_name + ")";
}

} // namespace keel::inline KEEL_ABI::imgui::detail
