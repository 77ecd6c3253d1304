#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/history_recorder.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Moves the graph and the recorder by one step, if there is one.
KEEL_API result<void> undo_or_redo(history_recorder& recorder, bool is_undo);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_undoer.ipp>
#endif
