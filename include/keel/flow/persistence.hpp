#pragma once

// What a graph does when it is saved, and when it has been loaded.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/flow/graph_state.hpp>
#include <keel/flow/saved_run.hpp>
#include <keel/flow/timeline.hpp>
#include <keel/object/object.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Takes the place of a node through which a loaded graph owned itself, and so could never have
/// been freed.
class self_reference_marker : public object<self_reference_marker> {};

/// Copies the graph's time and waiting events, for a save. Gives false if it has never started, and
/// an error if it cannot be saved at this moment.
KEEL_API result<bool> copy_run(const graph_state& graph, flow_state& into);

/// The part of `copy_run` for a graph that is running.
KEEL_API void copy_timeline(const timeline& schedule, flow_state& into);

/// Checks the times in a run that is being loaded.
KEEL_API result<void> check_times(const flow_state& run);

/// Puts a `self_reference_marker` in place of each node through which the graph, or a graph inside
/// it, contains itself.
KEEL_API void cut_self_references(graph_state& graph);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/persistence.ipp>
#endif
