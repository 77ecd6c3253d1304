#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/image.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Calls `visit` for each `ref` in the root and the records of an image, except for those in
/// shared arrays. The owner is zero for the root.
KEEL_API result<void> for_each_owned(const graph_image& image,
                                     function_ref<void(object_id owner, object_id owned)> visit);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/owner_finder.ipp>
#endif
