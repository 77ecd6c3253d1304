#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/ref.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/value_comparer.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Takes over the commonest changes of a `restore`: those of members that hold only numbers. Such a
/// member is read straight from the snapshot. That cannot fail and runs none of the user's code, so
/// it needs no patch, no plan and no log.
class field_copier {
public:
    /// Both images must have been taken with the program's present types, and must outlive this.
    field_copier(const catalog& types, const graph_image& present,
                 const graph_image& wanted) noexcept
        : types_(types), images_{&present, &wanted} {}

    /// Notes the members of an object that differ. False, with nothing noted, if any other field
    /// does.
    /// The `comparer` may be null if equal bytes mean equal values.
    KEEL_API bool take(object_id old_number, object_id new_number, value_comparer* comparer,
                       value_walker& walker);

    /// Gives those members their values of one side.
    KEEL_API void write(std::size_t side) const;

    /// Calls `on_changed` for each.
    KEEL_API void tell() const;

private:
    struct copied_field {
        any_object* target;
        const field_shape* field;
        std::string_view sides[2];
    };

    /// The fields of one class of the present image. One that cannot be copied is null.
    struct class_fields {
        bool is_listed = false;
        /// It is empty if the records do not have just the class's own fields.
        vector<const field_shape*> fields;
    };

    inline const vector<const field_shape*>& fields_of(object_id number, const any_object& target);

    const catalog& types_;
    const graph_image* images_[2];
    vector<class_fields> classes_;
    vector<copied_field> copied_;
    vector<object_ptr> targets_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/field_copier.ipp>
#endif
