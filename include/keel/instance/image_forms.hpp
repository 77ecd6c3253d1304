#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/image.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Notes which values are sets and open variants, in a whole image that was made of saved bytes.
/// The differ needs that from at least one of its two images. `root` is the root value's type.
KEEL_API result<void> note_forms(const catalog& types, const shape& root, graph_image& image);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/image_forms.ipp>
#endif
