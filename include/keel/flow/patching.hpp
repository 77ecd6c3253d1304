#pragma once

// How a running graph follows a change that a patch, a restore or an undo makes to it.
//
// Such a change writes the graph's fields, and may then fail and write the old values back. So
// setting the run does nothing that setting the old run would not undo. The rest waits for
// `on_changed`, which is called only once the whole change has succeeded.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/flow/graph_state.hpp>
#include <keel/flow/saved_run.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Gives a running graph another time and other events. If `run` is null, the graph will stop.
KEEL_API result<void> replace_run(graph_state& graph, flow_state* run);

/// The work of `graph::on_changed`. It makes the run have just the nodes that the graph has now.
KEEL_API void follow_change(const graph_state& graph, std::string_view field);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/patching.ipp>
#endif
