#pragma once

// An undo step holds values, and does not know which of them were inherited. Say that a crate's
// health was overridden while its prefab had 100, and that the prefab now has 120. The step says
// "100", and the undo must give 120. So the step is applied to the saved bytes of the state that it
// was recorded in. The result then follows the prefabs, just as a saved level does when it loads.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/history_drift.hpp>

namespace keel::inline KEEL_ABI::detail {

/// See `instance_support::renew`.
KEEL_API result<renewed_change> renew_change(const older_change& older);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/step_renewer.ipp>
#endif
