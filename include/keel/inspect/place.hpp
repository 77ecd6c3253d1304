#pragma once

#include <keel/catalog/found_name.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/object/ref.hpp>
#include <keel/value/value.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Where a path leads: a value in memory, or a property.
struct place {
    /// A property's has no address.
    part item;
    /// Null unless the place is a field.
    const field_shape* field = nullptr;
    /// Of a property: the owner to give its functions.
    const void* owner = nullptr;

    /// The place of a field in an object or a struct.
    static place of(const found_name& found, const void* owner, bool is_fixed) noexcept {
        const void* const address = found.address_in(owner);
        return {{found.type, found.field->is_property() ? nullptr : address, is_fixed},
                found.field,
                address};
    }

    /// A copy of the value.
    [[nodiscard]] result<value> copy() const {
        return item.address != nullptr && item.type->actions->is_inline
                   ? copy_of_inline(*item.type, item.address)
                   : copy_large_or_computed();
    }

    /// Converts `given`, checks the ranges, and assigns it. On an error nothing has changed. It may
    /// run setters and destructors, so the caller must keep the place's object alive.
    KEEL_API result<void> assign(const part& given) const;

    /// `assign`, and then `object.on_changed(top)`. `object` is the one that has the place.
    KEEL_API result<void> assign_in(any_object& object, const field_shape& top,
                                    const part& given) const;

    /// Assigns a changed copy of a property's value, or else of the value's stand-in. It may move
    /// from the copy.
    KEEL_API result<void> write_back(const part& changed) const;

    [[nodiscard]] KEEL_API result<value> copy_large_or_computed() const;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/place.ipp>
#endif
