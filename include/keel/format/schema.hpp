#pragma once

// Types as a file declares them. The program's own types are `shape`s.

#include <keel/codec/address_map.hpp>
#include <keel/codec/binary.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// How deeply a file's types may be nested, and how many ancestors its classes may have. It bounds
/// every recursion over a schema.
inline constexpr std::size_t schema_depth_limit = 128;

struct saved_definition;

/// The type of a field, an element, an alternative or the root.
///
/// A type is "plain" if it is made of numbers alone. Its values then have one size, and any bytes
/// of that size are a valid value.
struct saved_type {
    // These are not inlined, because their code is long and many classes hold a saved_type.
    saved_type() = default;
    KEEL_COLD KEEL_NOINLINE saved_type(const saved_type&) = default;
    KEEL_NOINLINE saved_type(saved_type&&) noexcept = default;
    KEEL_COLD KEEL_NOINLINE saved_type& operator=(const saved_type&) = default;
    KEEL_NOINLINE saved_type& operator=(saved_type&&) noexcept = default;
    KEEL_NOINLINE ~saved_type() = default;

    type_code code{};
    /// For a list: whether the text form spells it as a string. The binary form does not store it.
    bool is_wide_string = false;
    /// The size of a value if the type is plain, and zero if not.
    std::uint32_t plain_size = 0;
    /// Its offset in the struct or tuple that holds it, if that is plain.
    std::uint32_t plain_offset = 0;
    /// The length of an array. While a schema is being read, also the index of a definition.
    std::size_t length = 0;
    /// Set for a struct or an enum.
    const saved_definition* definition = nullptr;
    /// The types in a container, a tuple or a variant.
    vector<saved_type> parts;
    /// The name of the field, or the label of the alternative.
    std::string name;
    /// Where it is in the file, for errors.
    std::uint64_t offset = 0;
};

/// One name of a file's enum, with the number that the file has for it.
struct saved_enumerator {
    std::string name;
    std::int64_t value = 0;
};

/// A struct, an enum, a class or a facet.
struct saved_definition {
    type_code code{};
    /// Its index in the schema.
    std::size_t index = 0;
    /// Only classes and facets have names and bases.
    std::string name;
    /// Where it is in the file, for errors.
    std::uint64_t offset = 0;
    vector<const saved_definition*> bases;
    /// The length of its longest chain of bases.
    std::size_t depth = 0;
    /// Its own, without those of its bases.
    vector<saved_type> fields;
    /// By ascending value.
    vector<saved_enumerator> enumerators;
    /// Whether `plain_size` has been worked out.
    bool is_measured = false;
    std::uint32_t plain_size = 0;
};

/// The definitions of one file or stream. Data that is kept after the load shares them.
struct schema : counted<schema> {
    vector<box<saved_definition>> definitions;
    /// The Ports section: a name such as `Door.opened` for each signal and slot of the writer's.
    vector<std::string> ports;
};

using schema_ptr = counted_ptr<schema>;

constexpr bool is_list(type_code code) noexcept {
    return code == type_code::list || code == type_code::shared_array;
}

/// With its overload for `shape`, lets one template walk both kinds of type.
inline const saved_type& part_at(const saved_type& type, std::size_t index) noexcept {
    return type.parts[index];
}

/// The fields of a struct, or the parts of any other type.
inline const vector<saved_type>& inner_types(const saved_type& type) noexcept {
    return type.definition != nullptr ? type.definition->fields : type.parts;
}

/// The type of a field's value, without the wrapper of a field that may be left out.
inline const saved_type& value_type_of(const saved_type& field) noexcept {
    return *(field.code == type_code::omissible ? field.parts.data() : &field);
}

/// The type of part `index` of a value. For a variant, `choice` is the alternative that it holds.
inline const saved_type& type_of_part(const saved_type& whole, std::size_t index,
                                      std::size_t choice) noexcept {
    switch (whole.code) {
    case type_code::record:
        return whole.definition->fields[index];
    case type_code::tuple:
        return whole.parts[index];
    case type_code::variant:
        return whole.parts[choice];
    default: // a map has two types, and the other containers have one
        return whole.parts[index & (whole.parts.size() - 1)];
    }
}

/// How many parts a struct, a tuple or an array of this type has.
inline std::size_t fixed_count(const saved_type& type) noexcept {
    if (type.code == type_code::record) {
        return type.definition->fields.size();
    }
    return type.code == type_code::tuple ? type.parts.size() : type.length;
}

/// Whether a value of this type could hold a `ref` or a `weak`, at any depth.
KEEL_COLD KEEL_API bool may_hold_handles(const saved_type& type);

/// The enumerator of an enum that has this value, or null.
KEEL_API const saved_enumerator* find_saved_enumerator(const saved_type& type,
                                                       std::int64_t number) noexcept;

using name_list = vector<std::string_view>;

/// The `name` of each item. The list points into the items.
template <class Items>
KEEL_COLD name_list names_of(const Items& items) {
    name_list names;
    names.reserve(items.size());
    for (const auto& each : items) {
        names.push_back(each.name);
    }
    return names;
}

/// Sorts names by their bytes.
KEEL_COLD KEEL_API void sort_names(name_list& names);

/// Fails the read if a name is in the list twice.
[[nodiscard]] KEEL_COLD KEEL_API bool check_distinct(binary_reader& in, name_list names);

/// A class with all its bases, in the order that their fields have in an object's record: each base
/// once, and then the class.
struct saved_lineage {
    vector<const saved_definition*> levels;
    /// The fields of all the levels.
    vector<const saved_type*> fields;
    /// For each level, its index plus one.
    address_map numbers;

    /// Fills the lists, and checks that no two fields have one name. The work is charged to `in`.
    [[nodiscard]] KEEL_COLD KEEL_API bool gather(binary_reader& in, const saved_definition& type);

private:
    KEEL_COLD inline bool add(binary_reader& in, const saved_definition& level);
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/format/schema.ipp>
#endif
