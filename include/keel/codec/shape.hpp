#pragma once

#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/reflect/entries.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// A C++ type as the format sees it, and the plan for reading it from a file that saw it otherwise.

namespace keel::inline KEEL_ABI::detail {

/// These numbers are in files: see docs/format.md.
enum class type_code : std::uint8_t {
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

    list = 32,
    array = 33,
    map = 34,
    optional = 35,
    tuple = 36,
    variant = 37,
    shared_array = 38,

    // These have a definition in the file's schema.
    record = 64,
    enumeration = 65,
    object = 66,
    facet = 67,
};

constexpr bool is_number(type_code code) noexcept {
    return code >= type_code::i8 && code <= type_code::f64;
}

class decoder;
struct plan;
struct shape;

/// A function rather than an address, so that a type can contain itself.
using shape_source = const shape& (*)() noexcept;

struct field_shape {
    std::string_view name;
    shape_source type;
    /// `owner` is the struct; for a field of a class or a facet, the `any_object`.
    bool (*read)(decoder& in, void* owner, const plan* how);
};

struct shape {
    type_code code;
    /// The elements of a container, the alternatives of a variant, or the bases of a class.
    std::span<const shape_source> parts = {};
    /// Of an array.
    std::size_t length = 0;
    /// Of a variant: what to tell its alternatives apart by, where their structure is alike.
    std::span<const std::string_view> labels = {};

    // Of a type with a definition.
    const type_identity* identity = nullptr;
    std::string_view name = {};
    std::span<const field_shape> fields = {};
    std::span<const enumerator_entry> enumerators = {};
    std::span<const renaming> renamings = {};
};

/// How to read a value whose saved type differs from the program's. Where they are the same, which
/// is the common and fast case, there is no plan and the pointer to it is null.
struct plan {
    struct step {
        const field_shape* field;
        const plan* how;
    };

    /// A saved enumerator or alternative, and the program's number for it.
    struct choice {
        std::int64_t saved;
        std::int64_t current;
        bool exists;
        std::string_view name;
    };

    /// Of a number: its type in the file.
    type_code saved{};
    /// Of a container or a variant: a plan for each saved part.
    std::vector<const plan*> parts;
    /// Of a struct or a class: a step for each saved field.
    std::vector<step> steps;
    /// Of an enum or a variant, by ascending saved number.
    std::vector<choice> choices;
};

inline const plan* part_of(const plan* how, std::size_t index = 0) noexcept {
    return how == nullptr ? nullptr : how->parts[index];
}

} // namespace keel::inline KEEL_ABI::detail
