#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/text.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Types as a file declares them. The program's own are `shape`s.

namespace keel::inline KEEL_ABI::detail {

/// The tags of the sections in a file's tables: see docs/format.md.
enum class section : std::uint8_t { definitions = 1, root = 2, objects = 3 };

/// How deeply types may lie in one another, and classes derive from one another. It bounds the
/// recursion over a schema.
inline constexpr std::size_t schema_depth_limit = 128;

struct saved_type {
    type_code code{};
    /// The length of an array, or the index of a definition.
    std::size_t number = 0;
    std::vector<saved_type> parts;
    /// Of a field, or of a variant's alternative.
    std::string_view name;
};

struct saved_enumerator {
    std::string_view name;
    std::int64_t value = 0;
};

struct saved_definition {
    type_code code{};
    std::string_view name;
    std::vector<std::size_t> bases;
    std::size_t depth = 0;
    std::vector<saved_type> fields;
    std::vector<saved_enumerator> enumerators;
};

/// Empty for a code that this version does not have.
constexpr std::string_view name_of(type_code code) noexcept {
    constexpr std::array<std::string_view, 14> simple{"bool", "i8",     "i16", "i32", "i64",
                                                      "u8",   "u16",    "u32", "u64", "f32",
                                                      "f64",  "string", "ref", "weak"};
    constexpr std::array<std::string_view, 7> compound{
        "list", "array", "map", "optional", "tuple", "variant", "shared_array"};
    constexpr std::array<std::string_view, 4> defined{"struct", "enum", "class", "facet"};
    const auto pick = [code](const auto& names, type_code first) {
        const auto index = static_cast<std::size_t>(code) - static_cast<std::size_t>(first);
        return index < names.size() ? names[index] : std::string_view{};
    };
    if (code >= type_code::record) {
        return pick(defined, type_code::record);
    }
    return code >= type_code::list ? pick(compound, type_code::list)
                                   : pick(simple, type_code::boolean);
}

inline const saved_type& part_at(const saved_type& type, std::size_t index) noexcept {
    return type.parts[index];
}

inline const shape& part_at(const shape& type, std::size_t index) noexcept {
    return type.parts[index]();
}

inline std::size_t length_of(const saved_type& type) noexcept {
    return type.number;
}

inline std::size_t length_of(const shape& type) noexcept {
    return type.length;
}

/// A saved type or a shape, for a message: `map<string, array<f32, 3>>`.
template <class Type>
std::string type_text(const Type& type, std::size_t depth = 0) {
    constexpr std::size_t most = 8;
    std::string text{name_of(type.code)};
    for (std::size_t index = 0; index < type.parts.size(); ++index) {
        text += index == 0 ? "<" : ", ";
        if (depth == most || index == most) {
            text += "...";
            break;
        }
        text += type_text(part_at(type, index), depth + 1);
    }
    if (type.code == type_code::array) {
        text += concatenate(", ", length_of(type));
    }
    return type.parts.empty() ? text : text + ">";
}

} // namespace keel::inline KEEL_ABI::detail
