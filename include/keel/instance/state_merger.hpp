#pragma once

#include <keel/core/config.hpp>
#include <keel/instance/history_graph.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The `present` state, with each field that differs between `from` and `to` as `to` has it.
/// `present` and `from` are equal but for what setters and hooks have written, which so stays.
KEEL_API state_bytes merge_states(history_graph& graph, const state_bytes& present,
                                  const state_bytes& from, const state_bytes& to);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/state_merger.ipp>
#endif
