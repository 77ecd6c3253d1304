#pragma once

// Reverting, pinning and unpacking.

#include <keel/core/config.hpp>
#include <keel/format/instances.hpp>
#include <keel/object/any_object.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Makes an object the root of a living instance.
KEEL_API void give_state(any_object& root, box<instance_state> state);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/prefab/edits.ipp>
#endif
