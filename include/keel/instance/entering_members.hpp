#pragma once

#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/registry.hpp>
#include <keel/patch/history_baseline.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Lists the objects that an undo or a redo has brought into instances, as a reload does for its
/// own. See `instance_support::watch_hooks`.
KEEL_API box<hook_watch> watch_entering_members(instance_registry& registry,
                                                const tracked_graph& graph,
                                                const history_baseline& baseline,
                                                const vector<object_ptr>& entering);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/entering_members.ipp>
#endif
