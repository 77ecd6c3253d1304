#pragma once

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/field_copier.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/patch_data.hpp>
#include <keel/patch/patch_writer.hpp>
#include <keel/patch/value_comparer.hpp>
#include <keel/patch/value_differ.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Makes a patch from the root and the objects that it is given. They may come from any number of
/// images, which must outlive it and must have been taken with the program's present types.
class differ {
public:
    /// With `ignores_outside`, the patch leaves alone the weak handles and wires that lead out of
    /// the graph on the old side.
    explicit differ(bool ignores_outside = false) noexcept {
        comparer_.ignores_outside = ignores_outside;
    }

    /// See `value_comparer::goes_by_address`.
    void go_by_address() noexcept { comparer_.goes_by_address = true; }

    /// If not null, it is offered each changed object. The patch leaves out the fields of one it
    /// takes.
    field_copier* copier = nullptr;

    // These two return whether they have found a change.

    KEEL_API bool compare_roots(const graph_image& before, const graph_image& after);
    KEEL_API bool compare_objects(const graph_image& before, object_id old_number,
                                  const graph_image& after, object_id new_number);

    /// Adds an object that only one side has. It must come after an object that owns it. It
    /// returns its number in the patch.
    KEEL_API object_id add_object(std::size_t side, const graph_image& image, object_id number);

    [[nodiscard]] value_comparer& comparer() noexcept { return comparer_; }
    [[nodiscard]] value_differ& values() noexcept { return values_; }
    [[nodiscard]] value_walker& walker() noexcept { return walker_; }

    /// As `patch_writer::finish`.
    result<counted_ptr<patch_data>> finish(const graph_image* before = nullptr,
                                           const graph_image* after = nullptr) {
        return out_.finish(before, after);
    }

private:
    /// One of the two objects that are compared.
    struct object_side {
        const graph_image& image;
        object_id number;
    };

    /// A field that has a value.
    struct field_value {
        std::size_t index;
        image_value value;
        bool is_kept;
        /// This belongs to the layout of its kept data, so a change of it replaces that data.
        bool is_omissible;
    };

    inline vector<field_value> fields_of(const object_side& object);

    /// If any kept field differs, the patch gets all of them, since an object's kept data is
    /// replaced as one.
    KEEL_NOINLINE inline void compare_fields(const object_side (&objects)[2], change& made);
    KEEL_NOINLINE inline void compare_wires(const object_side (&objects)[2],
                                            vector<change>& changes);

    /// The object's wires, but for those that cannot be compared because their targets are gone.
    [[nodiscard]] inline vector<const graph_image::wire*> wires_of(const object_side& object) const;
    inline bool are_wires_equal(const object_side (&objects)[2], const graph_image::wire& before,
                                const graph_image::wire& after);

    inline void name_object(std::size_t side, const object_side& object, object_change& made);

    value_walker walker_;
    value_comparer comparer_{walker_};
    patch_writer out_{walker_, comparer_};
    value_differ values_{walker_, comparer_, out_};
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/differ.ipp>
#endif
