#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/history_baseline.hpp>
#include <keel/patch/history_record.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Finds every difference between the baseline and the living graph. If some ids have other records
/// by now, it first calls `swap_ids`, which must put the baseline right.
KEEL_API result<graph_update> survey_whole(const tracked_graph& graph,
                                           const history_baseline& baseline,
                                           function_ref<void(id_swaps&)> swap_ids);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_whole_survey.ipp>
#endif
