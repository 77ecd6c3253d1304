#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/history_baseline.hpp>
#include <keel/patch/history_record.hpp>

namespace keel::inline KEEL_ABI::detail {

/// A partial image of those of the keys that still live. The keys in `gone` are left out, and are
/// taken for objects outside the graph.
KEEL_API result<image_ptr> image_of_keys(const tracked_graph& graph,
                                         const history_baseline& baseline,
                                         const vector<const void*>& keys,
                                         const address_map& gone = {});

/// Why a narrow survey is made.
enum class survey_use {
    /// For a step. The survey gives up unless it can account for all that it meets.
    recording,
    /// To follow what an undo or a redo has written. It never gives up.
    following,
};

/// Finds how some things of the baseline differ in the living graph, without walking the graph. It
/// adds the objects that so enter or leave the graph, and those whose weak handles and wires lead
/// to these. If it gives up, the update has no image, and a whole survey is needed.
KEEL_API result<graph_update> survey_narrow(const tracked_graph& graph, history_baseline& baseline,
                                            const vector<const void*>& keys, survey_use use);

/// Replaces the baseline's later images with one, if they have piled up.
KEEL_API void gather_records(const tracked_graph& graph, history_baseline& baseline);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_narrow_survey.ipp>
#endif
