#pragma once

#include <keel/core/config.hpp>

#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The kind of a type in a schema. Files hold these numbers: see docs/format.md.
enum class type_code : std::uint8_t {
    opaque = 0, // in memory only: a type that cannot be saved
    boolean = 1,
    i8 = 2,
    i16 = 3,
    i32 = 4,
    i64 = 5,
    u8 = 6,
    u16 = 7,
    u32 = 8,
    u64 = 9,
    f32 = 10,
    f64 = 11,
    string = 12,
    ref = 13,
    weak = 14,
    asset = 15,
    dynamic = 31, // in memory only: a keel::value

    list = 32,
    array = 33,
    map = 34,
    optional = 35,
    tuple = 36,
    variant = 37,
    shared_array = 38,
    omissible = 39, // in files only: a field that a value may leave out
    compound = 63,  // in memory only

    // These have a definition in the file's schema.
    record = 64,
    enumeration = 65,
    object = 66,
    facet = 67,
};

constexpr bool is_number(type_code code) noexcept {
    return code >= type_code::i8 && code <= type_code::f64;
}

/// How many bytes a number of this type has in a file.
constexpr std::uint32_t size_of_number(type_code code) noexcept {
    if (code >= type_code::i8 && code <= type_code::u64) {
        return 1U << ((static_cast<unsigned>(code) - static_cast<unsigned>(type_code::i8)) % 4);
    }
    return code == type_code::f32 ? 4 : 8;
}

/// A bool, a number, a string or an enum.
constexpr bool is_scalar(type_code code) noexcept {
    return (code >= type_code::boolean && code <= type_code::string) ||
           code == type_code::enumeration;
}

constexpr bool is_handle(type_code code) noexcept {
    return code == type_code::ref || code == type_code::weak;
}

/// Whether a value is saved as a string.
constexpr bool is_text(type_code code) noexcept {
    return code == type_code::string || code == type_code::asset;
}

/// Whether a value has elements that are found by index.
constexpr bool is_series(type_code code) noexcept {
    return code == type_code::list || code == type_code::array || code == type_code::tuple ||
           code == type_code::shared_array || code == type_code::compound;
}

/// The code's name in messages, labels and text files. Empty for a code that files do not have.
KEEL_NOINLINE constexpr std::string_view name_of(type_code code) noexcept {
    constexpr const char* simple[] = {"",       "bool", "i8",   "i16",  "i32", "i64",
                                      "u8",     "u16",  "u32",  "u64",  "f32", "f64",
                                      "string", "ref",  "weak", "asset"};
    constexpr const char* holders[] = {"list",  "array",   "map",          "optional",
                                       "tuple", "variant", "shared_array", "omissible"};
    constexpr const char* defined[] = {"struct", "enum", "class", "facet"};
    const auto number = static_cast<int>(code);
    if (code <= type_code::asset) {
        return simple[number];
    }
    if (code >= type_code::list && code <= type_code::omissible) {
        return holders[number - static_cast<int>(type_code::list)];
    }
    if (code >= type_code::record && code <= type_code::facet) {
        return defined[number - static_cast<int>(type_code::record)];
    }
    return "";
}

} // namespace keel::inline KEEL_ABI::detail
