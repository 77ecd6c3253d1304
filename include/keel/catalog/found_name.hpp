#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI {

class class_info;

namespace detail {

struct port;

/// What a name leads to: a class, a signal or a slot of one, or a field. The name of a field may be
/// a path through structs that lie inside one another, such as `position.x`.
struct found_name {
    /// Null for a field of a struct.
    const class_info* info = nullptr;
    const port* member = nullptr;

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

    /// What `offset` leads to. `owner` is as for a `field_shape`.
    [[nodiscard]] void* address_in(const void* owner) const noexcept {
        void* const start = anchor == nullptr ? const_cast<void*>(owner) : anchor->locate(owner);
        return static_cast<std::byte*>(start) + offset;
    }
};

} // namespace detail
} // namespace keel::inline KEEL_ABI
