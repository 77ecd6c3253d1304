#pragma once

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/field_copier.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/patch_data.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// What `diff_images` is for.
enum class diff_use {
    /// A patch for the user, with fingerprints, that any copy of the graph can take.
    patch,
    /// The same, but arrays with equal elements are equal, whatever shares them.
    overrides,
    /// A patch that is applied at once to the graph of the old side.
    restoring,
    /// The same, but it leaves alone the weak handles and wires that lead out of that graph.
    reloading,
};

/// The patch that leads from one whole image to another. It leaves out what a `copier` takes. See
/// `value_comparer` for `pinned`.
KEEL_API result<counted_ptr<patch_data>> diff_images(const graph_image& before,
                                                     const graph_image& after, diff_use use,
                                                     field_copier* copier = nullptr,
                                                     vector<std::string_view> pinned = {});

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/graph_differ.ipp>
#endif
