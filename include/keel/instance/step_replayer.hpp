#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/instance/history_graph.hpp>
#include <keel/patch/patch_data.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Applies a history's step to saved bytes. The state must be the one that the step starts from,
/// but for what hooks have changed.
KEEL_API result<void> replay_step(history_graph& graph, const patch_view& step, state_bytes& state);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/step_replayer.ipp>
#endif
