#pragma once

// Finds the objects and arrays that a patch names in the graph that it is applied to.

#include <keel/catalog/catalog.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/ref.hpp>
#include <keel/patch/field_copier.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/kept_layouts.hpp>
#include <keel/patch/move_checker.hpp>
#include <keel/patch/patch_data.hpp>
#include <keel/patch/patch_loader.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// The graph that a patch is applied to.
struct patch_target {
    /// Its root value. That `is_fixed` if it is a const handle.
    part root;
    /// As `graph_image::origin`, or null. Only the graph that a side of the patch was taken from
    /// gets back the objects and arrays of that side that still live.
    const void* origin = nullptr;
    /// For each of the patch's objects, the graph's object with that id, or null.
    vector<object_ptr> objects = {};
    /// The whole graph as it is now. Without it, arrays are shared only through the `origin`.
    const graph_image* image = nullptr;
    /// If not null, it is filled in once the patch has been written, before any hook runs.
    patch_outcome* outcome = nullptr;
    /// Null unless it may be in another state than the patch starts from. This needs the `image`.
    move_checker* moves = nullptr;
    /// If not null, these are written with the patch, and taken back if that fails.
    const field_copier* copies = nullptr;
    /// Only a patch with kept data needs these.
    kept_layouts layouts = {};

    [[nodiscard]] bool is_origin_of(const patch_view& patch, std::size_t side) const noexcept {
        return origin != nullptr && origin == patch.data.origins[patch.stored(side)];
    }
};

/// For each of the patch's objects, the image's object with that id. It tells through
/// `is_same_graph` whether they all have the patch's own records.
KEEL_API vector<object_ptr> find_objects(const patch_data& patch, const graph_image& image,
                                         const vector<bool>& is_wanted, bool& is_same_graph);

/// Tells the loader which of the patch's arrays are in memory.
KEEL_API result<void> share_living_arrays(const catalog& types, const patch_view& patch,
                                          const patch_target& target, std::size_t nesting_limit,
                                          patch_loader& values);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/target_finder.ipp>
#endif
