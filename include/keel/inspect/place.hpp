#pragma once

#include <keel/catalog/found_name.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/object/ref.hpp>
#include <keel/value/value.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The first and the last object on a path. They may be the same.
struct path_objects {
    any_object& root;
    any_object& last;

    /// Keeps both alive. A setter, or the destructor of an object that is replaced, may drop the
    /// last other handle to one of them.
    class guard {
    public:
        explicit guard(const path_objects& objects) noexcept
            : root_(&objects.root),
              last_(&objects.last != &objects.root ? &objects.last : nullptr) {}

    private:
        object_ptr root_;
        object_ptr last_;
    };
};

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

    /// Converts `given`, checks the ranges, and assigns it. On an error nothing has changed.
    KEEL_API result<void> assign(const part& given, const path_objects& objects) const;

    /// Assigns a changed copy of the place's value, which may have its stand-in type.
    KEEL_API result<void> write_back(part changed) const;

    [[nodiscard]] KEEL_API result<value> copy_large_or_computed() const;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/place.ipp>
#endif
