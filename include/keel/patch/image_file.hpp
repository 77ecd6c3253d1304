#pragma once

#include <keel/archive/options.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/image.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Whether a save of the image with this option writes ids.
KEEL_API bool writes_ids(const graph_image& image, ids wanted) noexcept;

/// A whole image as a file, in which each instance has all its objects and its state. It uses no
/// object and no class, so any thread may call it.
KEEL_API result<byte_buffer> file_of(const graph_image& image, const save_options& options);

/// The file that a save of the graph would have given when the image was taken. It differs from the
/// above only for instances.
KEEL_API result<byte_buffer> saved_file_of(const graph_image& image, const save_options& options);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/image_file.ipp>
#endif
