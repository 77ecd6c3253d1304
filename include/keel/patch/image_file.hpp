#pragma once

#include <keel/archive/options.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/image.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Whether a save of the image with this option writes ids.
KEEL_API bool writes_ids(const graph_image& image, ids wanted) noexcept;

/// The file that a save of the graph would have given when the whole image was taken. It uses no
/// object and no class, so any thread may call it.
KEEL_API result<byte_buffer> file_of(const graph_image& image, const save_options& options);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/image_file.ipp>
#endif
