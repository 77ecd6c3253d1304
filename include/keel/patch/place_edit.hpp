#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/edit_log.hpp>
#include <keel/value/held.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// A struct or an object, with the shapes that list its fields.
struct field_owner {
    /// As for a `field_shape`.
    const void* address;
    /// A struct's shape, or those of a class's bases and then its own.
    slice<const shape* const> shapes;
};

/// A `change` that has been checked against a living value, with its new values already converted.
/// The `edit_planner` makes these, and the `edit_writer` carries them out.
struct place_edit {
    enum class kind : std::uint8_t {
        /// The place gets `value`. For a property, that may be a changed copy.
        assign,
        /// The place gets `value`, which is of its stand-in type.
        stand_in,
        /// The `parts` are edited, then entries are `erased`, and then others are `inserted`.
        inside,
    };

    /// An element of a list, or an entry of a set or a map.
    struct entry {
        /// For a list: where it is before the first erasure, or after the last insertion.
        std::size_t index = 0;
        held key = {};
        held value = {};
        /// For one that has been erased.
        logged_value old_value = {};
        held old_transients = {};
    };

    /// The value of a field as an older program had it.
    struct old_field {
        const field_conversion* conversion;
        std::string_view name;
        held value = {};
    };

    // Its parent finds it by one of these. An optional and a variant have the part 0. A map's
    // value goes by its key, unless that may be repeated and it has an index among the map's parts.
    const field_shape* field = nullptr;
    std::size_t index = 0;
    held key;

    /// The type of the place.
    const shape* type = nullptr;
    kind what = kind::inside;
    held value;
    vector<place_edit> parts;
    /// By ascending index.
    vector<entry> erased;
    vector<entry> inserted;
    /// For a struct or an object. Their functions run with its setters.
    vector<old_field> converted;

    // How far the writer has come.
    logged_value old_value;
    held old_transients;
    std::size_t erased_count = 0;
    std::size_t inserted_count = 0;
    /// The inserted elements are still together at one end of their list.
    bool are_inserted_at_end = false;

    [[nodiscard]] bool is_property() const noexcept {
        return field != nullptr && field->is_property();
    }
};

} // namespace keel::inline KEEL_ABI::detail
