#pragma once

// Unicode, and the types that hold characters. The binary form stores a character as a number, and
// a wide string such as std::u16string as a list of numbers. In a text, both may be JSON strings.

#include <keel/codec/shape.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The bytes of a file as text, without a copy.
inline std::string_view as_text(std::span<const std::byte> bytes) noexcept {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

KEEL_API bool is_utf8(std::string_view text) noexcept;

/// The number of characters in UTF-8 text.
KEEL_API std::size_t count_characters(std::string_view text) noexcept;

/// The size of `char`, `char16_t` or another character type. It is zero for any other type.
KEEL_API std::size_t character_size(const shape& type) noexcept;

/// Whether the type is a list of characters that have more than one byte each.
inline bool is_wide_string(const shape& type) noexcept {
    return type.code == type_code::list && character_size(type.parts[0]()) > 1;
}

/// What a schema calls a wide string with these elements.
constexpr std::string_view wide_string_name(type_code element) noexcept {
    return element == type_code::u16 ? "u16string" : "u32string";
}

/// Encodes valid UTF-8 as UTF-8, UTF-16 or UTF-32, for a `unit_size` of 1, 2 or 4.
KEEL_API vector<std::uint32_t> to_code_units(std::string_view text, std::size_t unit_size);

/// A wide string as UTF-8, given the saved bytes of its `count` code units. Gives nothing if those
/// are not valid Unicode.
KEEL_API std::optional<std::string> from_code_units(const std::byte* units, std::size_t count,
                                                    std::size_t unit_size);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/characters.ipp>
#endif
