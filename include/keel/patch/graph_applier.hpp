#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/graph_differ.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/options.hpp>
#include <keel/patch/patch_data.hpp>

namespace keel::inline KEEL_ABI::detail {

struct patch_outcome;

// These change a graph whose whole image has just been taken. They find its objects in that.

/// Applies a patch, which may start from another state.
KEEL_API result<void> apply_to_image(const catalog& types, const patch_view& patch,
                                     const part& root, const graph_image& present,
                                     const apply_options& options);

/// Brings the graph to the `wanted` state, which was taken with the present types. `outcome` is as
/// in `patch_target`.
KEEL_API result<void> change_to(const catalog& types, const graph_image& present,
                                const graph_image& wanted, diff_use use, const part& root,
                                const apply_options& options, patch_outcome* outcome = nullptr);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/graph_applier.ipp>
#endif
