#pragma once

#include <keel/json/characters.hpp>

#include <keel/codec/binary.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/text.hpp>

namespace keel::inline KEEL_ABI::detail {

bool is_utf8(std::string_view text) noexcept {
    while (!text.empty()) {
        if (static_cast<unsigned char>(text[0]) < 0x80) {
            text.remove_prefix(1);
        } else if (take_character(text) == 0) {
            return false;
        }
    }
    return true;
}

std::size_t count_characters(std::string_view text) noexcept {
    std::size_t count = 0;
    for (const char byte : text) {
        const bool continues_character = (byte & 0xC0) == 0x80;
        count += continues_character ? 0U : 1U;
    }
    return count;
}

std::size_t character_size(const shape& type) noexcept {
    if (!is_number(type.code) || type.actions == nullptr) {
        return 0;
    }
    const type_identity& identity = *type.actions->identity;
    const bool is_character = identity == identity_of<char> || identity == identity_of<char8_t> ||
                              identity == identity_of<char16_t> ||
                              identity == identity_of<char32_t> || identity == identity_of<wchar_t>;
    return is_character ? type.actions->size : 0;
}

vector<std::uint32_t> to_code_units(std::string_view text, std::size_t unit_size) {
    vector<std::uint32_t> units;
    while (!text.empty()) {
        if (unit_size == 1) {
            units.push_back(static_cast<unsigned char>(text[0]));
            text.remove_prefix(1);
        } else if (const std::uint32_t code = take_character(text);
                   unit_size == 2 && code > 0xFFFF) {
            units.push_back(0xD800 + ((code - 0x10000) >> 10U));
            units.push_back(0xDC00 + (code & 0x3FFU));
        } else {
            units.push_back(code);
        }
    }
    return units;
}

std::optional<std::string> from_code_units(const std::byte* units, std::size_t count,
                                           std::size_t unit_size) {
    std::size_t next = 0;
    const auto take_unit = [&]() -> std::uint32_t {
        const std::byte* const bytes = units + (unit_size * next++);
        return unit_size == 2 ? load_number<std::uint16_t>(bytes)
                              : load_number<std::uint32_t>(bytes);
    };
    std::string text;
    while (next != count) {
        std::uint32_t code = take_unit();
        if (unit_size == 2 && code >> 10U == 0xD800 >> 10U && next != count) {
            const std::uint32_t pair = join_surrogates(code, take_unit());
            code = pair != 0 ? pair : code;
        }
        if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
            return std::nullopt;
        }
        append_character(text, static_cast<char32_t>(code));
    }
    return text;
}

} // namespace keel::inline KEEL_ABI::detail
