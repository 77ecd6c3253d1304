#pragma once

#include <keel/codec/shape.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/config.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

// Types as a file declares them. The program's own are `shape`s.

namespace keel::inline KEEL_ABI::detail {

/// The tags of the sections in a file's tables: see docs/format.md.
enum class section : std::uint8_t { definitions = 1, root = 2, objects = 3, wires = 4 };

/// From this tag on, a section holds nothing that a load needs, and is skipped if it is unknown.
inline constexpr std::uint8_t first_optional_section = 128;

/// How deeply types may lie in one another, and classes derive from one another. It bounds the
/// recursion over a schema.
inline constexpr std::size_t schema_depth_limit = 128;

struct saved_type {
    type_code code{};
    /// The index of a definition.
    std::size_t number = 0;
    /// Of an array.
    std::size_t length = 0;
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

inline const saved_type& part_at(const saved_type& type, std::size_t index) noexcept {
    return type.parts[index];
}

} // namespace keel::inline KEEL_ABI::detail
