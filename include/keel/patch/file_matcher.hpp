#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/image.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Finds the living object for each object of a file, and gives it that object's record in the ids
/// of `loaded`, which must then not outlive `present`. They match if their ids and classes do.
///
/// A load may also give objects that its file has no id for, such as a constructor's child in a
/// field that a text leaves out. Such a one matches the next living object of its class in the same
/// field of the same owner, of those that the file does not name.
KEEL_API result<void> match_file(const graph_image& present, graph_image& loaded);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/file_matcher.ipp>
#endif
