#pragma once

// Converts and assigns simple types without their saved form: see `is_simple`. Nothing here reports
// an error. It only says that it has done nothing, and the `converter` then finds the reason.

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/value/held.hpp>

namespace keel::inline KEEL_ABI::detail {

/// `as_simple`, for a value that may have another type.
KEEL_API const void* convert_to_simple(const part& from, const shape& to, held& room);

/// The address of `from` as a `to`: either its own, or that of a new value in the empty `room`.
/// Null if `to` is not simple, or if the `converter` is needed. `from` may be empty.
inline const void* as_simple(const part& from, const shape& to, held& room) {
    if (!to.actions->is_simple) {
        return nullptr;
    }
    return from.type == &to ? from.address : convert_to_simple(from, to, room);
}

/// `assign_simple`, for a string or a handle.
KEEL_API void assign_owner(const shape& type, void* target, const void* source);

/// Assigns one value of a simple type to another.
inline void assign_simple(const shape& type, void* target, const void* source) {
    if (type.code >= type_code::string && type.code <= type_code::weak) {
        assign_owner(type, target, source);
    } else {
        copy_bytes(target, source, type.actions->size);
    }
}

/// Assigns to an optional of a simple type, or to a struct of such members if `from` has its type.
/// False, with nothing changed, for any other type, or if a member is read-only or outside its
/// range. The struct must have no `ref`, since releasing an object might destroy the rest of it.
KEEL_API bool assign_simple_parts(const shape& type, void* target, const part& from);

/// Whether `source`, which has the type of the field, is in the field's range.
KEEL_API bool lies_in_range(const field_shape& field, const void* source);

/// The same for a field that may have no range.
inline bool obeys_range(const field_shape& field, const void* source) {
    return !field.notes.has_range || lies_in_range(field, source);
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/simple.ipp>
#endif
