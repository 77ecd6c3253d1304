#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/ref.hpp>
#include <keel/patch/history_baseline.hpp>
#include <keel/patch/history_drift.hpp>
#include <keel/patch/history_record.hpp>
#include <keel/reflect/load_context.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Finds what a prefab's reload does to a baseline, and leaves the user's uncommitted changes out
/// of that. If there are none, it looks only at the objects that it is given, at those that lead to
/// them, and at what enters or leaves.
class outside_survey {
public:
    /// Before the change: notes the states of those of the objects that the baseline has. An object
    /// that it has seen keeps its first state.
    KEEL_API void watch(const tracked_graph& graph, const history_baseline& baseline,
                        const vector<object_ptr>& objects);

    /// After the change: the update that takes it into the baseline. Its new sides may be in
    /// several images.
    KEEL_API result<graph_update> finish(const tracked_graph& graph, const load_context& context,
                                         history_baseline& baseline) const;

    /// The drift for the steps from before that update.
    [[nodiscard]] KEEL_API step_drift drift_of(const graph_update& update,
                                               const history_baseline& baseline) const;

private:
    /// A prefab may gain an id that another object of the graph has, and a reload sees only its
    /// instances. This renames such newcomers as a load would. It returns whether there were any.
    inline bool rename_repeats(history_baseline& baseline, const image_ptr& after) const;

    vector<const void*> keys_;
    address_map is_watched_;
    /// The living records before the change, also those of uncommitted new objects.
    step_drift before_;
    bool has_uncommitted_ = false;
    result<void> status_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_outside_survey.ipp>
#endif
