#pragma once

#include <keel/catalog/class_index.hpp>
#include <keel/codec/history.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/id_records.hpp>
#include <keel/object/weak.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/image_schema.hpp>

#include <cstdint>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// An object that a patch mentions. Its handles are numbers into a list of these, from 1.
struct patch_object {
    /// Null for one outside the graph.
    id_handle id;
    /// For one outside the graph. It is empty in a patch that was loaded.
    weak_ptr outside = {};
    /// For each side: the object is on both, and the patch has every handle that owns it on this
    /// one.
    bool is_moved_to[2] = {};
    /// In a history's step, if it is on one side only: see `short_hash_of`.
    std::uint32_t hash = 0;
};

/// A shared array that a patch mentions, on one of its sides. Each mention is a mark that names it,
/// and its elements mention only earlier ones.
struct patch_array {
    /// Their count comes first.
    std::string elements;
    /// If the other side has the same array: its `image_hasher` hash, and how many of that side's
    /// arrays up to it have this hash. So it can be found, and shared, in any copy of the graph.
    /// Otherwise both are zero.
    std::uint64_t hash = 0;
    std::uint64_t rank = 0;

    // The rest lead to the arrays in memory, and are empty in a patch that was loaded.

    /// The array itself on each side, if that side has it.
    weak_array originals[2] = {};
    /// The same for what a `std::shared_ptr` leads to, which must be looked for in the graph.
    value_state shared[2] = {};
    /// It may be followed only while the catalog has the `version`.
    const type_identity* element = nullptr;
    catalog_version version = {};

    [[nodiscard]] bool is_shared_value() const noexcept {
        return shared[0].address != nullptr || shared[1].address != nullptr;
    }
};

/// What the copies of a `keel::patch` share.
struct patch_data : counted<patch_data> {
    /// It has the types of both sides.
    image_schema_ptr schema;
    vector<patch_object> objects;
    vector<patch_array> arrays;
    /// Each `object_change` in turn. New and removed objects come after those that own them.
    std::string changes;
    /// For each side: `image_hasher::of_graph`, or zero if it is not known.
    std::uint64_t fingerprints[2] = {};
    /// For each side: `graph_image::origin`, or null.
    const void* origins[2] = {};
    /// Some change has kept data, so unknown classes and fields are to be kept.
    bool has_kept_data = false;
};

/// A patch, forwards or backwards.
struct patch_view {
    const patch_data& data;
    bool is_inverse = false;

    /// The index in `data` for a side of the view.
    [[nodiscard]] std::size_t stored(std::size_t side) const noexcept {
        return is_inverse ? 1 - side : side;
    }

    [[nodiscard]] const image_schema& schema() const noexcept { return *data.schema.get(); }

    /// Parses the changes.
    [[nodiscard]] KEEL_API result<vector<object_change>> changes(load_budget budget = {}) const;
};

/// A changed field, with its name, on one side. `object` is the change of its object.
inline const saved_type& field_type_of(const image_schema& schema, const change& object,
                                       const change& field, std::size_t side) noexcept {
    return *schema.fields_of(object.sides[side].index)[field.sides[side].index];
}

/// The names of the fields that the change of an object writes.
KEEL_API name_list written_fields(const image_schema& schema, const change& object);

/// Parses the type in a side of the root's change.
KEEL_API result<saved_type> parse_root_type(schema& types, const change::side& root);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/patch_data.ipp>
#endif
