#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/options.hpp>
#include <keel/patch/patch_data.hpp>
#include <keel/patch/target_finder.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Applies the `changes` of a patch in place, all or nothing. It is the only code that does.
KEEL_API result<void> apply_changes(const catalog& types, const patch_view& patch,
                                    const vector<object_change>& changes, patch_target target,
                                    const apply_options& options);

/// The same for a graph whose whole `image` has just been taken. It finds the objects in that.
/// With `is_exact`, the patch was made from this very image.
KEEL_API result<void> apply_to_image(const catalog& types, const patch_view& patch,
                                     const part& root, const graph_image& image, bool is_exact,
                                     const apply_options& options);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/applier.ipp>
#endif
