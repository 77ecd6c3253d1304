#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/ref.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Runs a change of some instances that is no edit of the user's, such as a prefab's reload. It may
/// change `objects`, and add and remove objects under them. Call it on their graph's thread. The
/// change may empty the list.
///
/// Each history whose graph has any of them takes the difference as committed, and makes no step.
/// That also goes for what a failed change has left. Meanwhile, calls that would change such a
/// history fail with `errc::pending`.
KEEL_API result<void> change_without_step(const vector<object_ptr>& objects,
                                          function_ref<result<void>()> change);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/outside_change.ipp>
#endif
