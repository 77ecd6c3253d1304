#pragma once

#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/history_baseline.hpp>
#include <keel/patch/history_options.hpp>
#include <keel/patch/history_record.hpp>
#include <keel/patch/history_step.hpp>
#include <keel/patch/history_waiting_fields.hpp>
#include <keel/patch/patch_loader.hpp>

#include <optional>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Keeps the steps and the baseline of one graph, and does the work of `keel::history`.
class history_recorder {
public:
    /// It refers to its arguments. Call `clear` first.
    history_recorder(const catalog& types, const root_source& root, bool is_root_fixed,
                     const history_options& options) noexcept
        : graph_{types, root, options.limits}, is_root_fixed_(is_root_fixed), options_(options) {}

    [[nodiscard]] const step_list& steps() const noexcept { return steps_; }

    /// An error while there is no baseline. Only `clear` may then be called.
    [[nodiscard]] KEEL_API result<void> status() const;

    /// `objects` is null for the whole graph.
    KEEL_API result<void> commit(std::string_view label, bool merges,
                                 const vector<const any_object*>* objects);
    void end_merge() noexcept { merged_ = {}; }
    KEEL_API result<void> undo_or_redo(bool is_undo);
    KEEL_API result<void> mark_saved();
    KEEL_API result<void> clear();

    /// Each call sets it as soon as it has changed the steps, so it is right after an exception.
    std::optional<history_event> event;
    /// Set if a hook has destroyed the history. The root may then be gone too.
    bool is_abandoned = false;

private:
    inline result<graph_update> survey_all();
    /// It falls back on the whole graph if it must.
    inline result<graph_update> survey_keys(const vector<const void*>& keys);
    inline result<graph_update> survey_objects(const vector<const any_object*>& objects);

    inline void swap_ids(id_swaps& swaps);

    /// Adds the step for an update, or with `merges` joins the update to the last step.
    inline result<void> record(std::string_view label, bool merges, const graph_update& update);

    /// The changes from the start of the open merge to the end of this update.
    [[nodiscard]] inline vector<record_change> join_merged(const graph_update& update) const;

    /// `history_baseline::accept`, which it guards.
    inline result<void> accept(const graph_update& update, bool keeps_old_records);

    /// The keys in the baseline of what a patch writes, and of the dead objects that it needs.
    [[nodiscard]] inline vector<const void*> keys_of(const patch_data& patch,
                                                     const vector<object_change>& changes) const;

    /// A step that is ready to be applied.
    struct opened_step;

    /// The rest of an undo or a redo. The first surveys only the step's objects, if it can. The
    /// second has a survey of the whole graph.
    inline result<void> go_on_narrowly(const history_step& next, const opened_step& opened);
    inline result<void> go_on_from_whole(const result<graph_update>& uncommitted,
                                         const history_step& next, bool is_undo);

    /// Applies the step. `missed` owns it if it is not in the list yet.
    inline result<void> write(const opened_step& step, box<history_step> missed,
                              const waiting_fields& waiting);

    /// Makes every step use the arrays that a patch has made again.
    inline void follow_arrays(const patch_data& patch, const patch_outcome& outcome);

    tracked_graph graph_;
    bool is_root_fixed_;
    const history_options& options_;

    /// Null if it could not be made or kept up to date. `failure_` then has the error, if any.
    box<history_baseline> baseline_;
    result<void> failure_;
    step_list steps_;
    /// While the last step is open to merges: the old sides of all that it has looked at.
    vector<record_change> merged_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_recorder.ipp>
#endif
