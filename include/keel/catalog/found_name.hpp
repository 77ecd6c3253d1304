#pragma once

#include <keel/codec/operations.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/slice.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI {

class class_info;

namespace detail {

struct port;

/// One of the fields of a class, as `for_each_field` goes through them.
struct listed_field {
    static constexpr std::ptrdiff_t no_offset = PTRDIFF_MIN;

    const field_shape* field;
    const shape* type;
    /// The low bits of the type's id. With them, most tests for another type follow no pointer.
    std::size_t type_id;
    /// The distance from the owner. A property has none, nor has a member whose place differs
    /// between objects.
    std::ptrdiff_t offset;
};

/// What a name leads to: a class, a signal or a slot of one, or a field. The name of a field may be
/// a path through structs that lie inside one another, such as `position.x`.
struct found_name {
    /// Null for a field of a struct.
    const class_info* info = nullptr;
    const port* member = nullptr;

    /// In `known_names::layouts`: all the fields of the class.
    slice<const listed_field> fields = {};

    // The rest are for a field.
    const field_shape* field = nullptr;
    const shape* type = nullptr;
    /// The path's first member, if its place differs between objects: it is in a facet or a virtual
    /// base. Otherwise null.
    const field_shape* anchor = nullptr;
    /// The distance from the anchor, or else from the owner, to the member. For a property, it is
    /// the distance to the struct that has it.
    std::ptrdiff_t offset = 0;
    /// The field's type, if that is simple and the field is a member without an anchor. Then plain
    /// C++ can copy it. Otherwise null.
    const type_identity* simple_type = nullptr;
    /// Whether any value of the `simple_type` may be assigned with no further step: there is no
    /// range, it is not read-only, and it is no `ref`, whose release might destroy the owner.
    bool is_free = false;
    /// The first field on the path, and the first that is read-only, if any is.
    const field_shape* top = nullptr;
    const field_shape* read_only = nullptr;

    /// A field that was found at the address `end` in `owner`.
    static found_name of_field(const class_info* info, const field_shape& field,
                               const field_shape* anchor, const void* owner,
                               const void* end) noexcept {
        found_name made{info, nullptr, {}, &field, &field.type(), anchor};
        made.offset = static_cast<const std::byte*>(end) -
                      static_cast<const std::byte*>(made.address_in(owner));
        made.top = &field;
        made.read_only = field.notes.is_read_only ? &field : nullptr;
        if (anchor == nullptr && !field.is_property() && made.type->actions->is_simple) {
            made.simple_type = made.type->actions->identity;
            made.is_free = !field.notes.has_range && !field.notes.is_read_only &&
                           made.type->code != type_code::ref;
        }
        return made;
    }

    /// The address of the value, if its type is simple and needs no destructor. A getter may make
    /// it in `room`. Null for a getter that can only write its saved form.
    [[nodiscard]] const void* view_in(const void* owner, value_storage& room) const {
        const void* const address = address_in(owner);
        if (!field->is_property()) {
            return address;
        }
        if (field->property->get != nullptr) {
            field->property->get(address, &room);
            return &room;
        }
        return field->property->view != nullptr ? field->property->view(address) : nullptr;
    }

    /// `address_in`, for a field that has a `simple_type`.
    [[nodiscard]] void* simple_member_in(void* owner) const noexcept {
        return static_cast<std::byte*>(owner) + offset;
    }

    /// What `offset` leads to. `owner` is as for a `field_shape`.
    [[nodiscard]] void* address_in(const void* owner) const noexcept {
        void* const start = anchor == nullptr ? const_cast<void*>(owner) : anchor->locate(owner);
        return static_cast<std::byte*>(start) + offset;
    }
};

} // namespace detail
} // namespace keel::inline KEEL_ABI
