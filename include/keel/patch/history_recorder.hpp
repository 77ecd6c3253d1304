#pragma once

#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/history_baseline.hpp>
#include <keel/patch/history_listing.hpp>
#include <keel/patch/history_options.hpp>
#include <keel/patch/history_outside_survey.hpp>
#include <keel/patch/history_record.hpp>
#include <keel/patch/history_step.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Keeps the steps and the baseline of one graph, and records changes. history_undoer.hpp applies
/// the steps.
class history_recorder {
public:
    /// It refers to its arguments. Call `clear` first.
    history_recorder(const catalog& types, const root_source& root, bool is_root_fixed,
                     const history_options& options, history_state& owner)
        : graph_{types, root, options.limits}, is_root_fixed_(is_root_fixed), options_(options),
          listing_(history_listing::add(owner)) {}
    history_recorder(const history_recorder&) = delete;
    history_recorder& operator=(const history_recorder&) = delete;
    ~history_recorder() { listing_.get()->remove(); }

    [[nodiscard]] const step_list& steps() const noexcept { return steps_; }

    /// An error while there is no baseline. Only `clear` may then be called.
    [[nodiscard]] KEEL_API result<void> status() const;

    /// `objects` is null for the whole graph.
    KEEL_API result<void> commit(std::string_view label, bool merges,
                                 const vector<const any_object*>* objects);
    KEEL_API void end_merge() noexcept;
    KEEL_API result<void> mark_saved();
    KEEL_API result<void> clear();

    /// These enclose a change that is to make no step. `watch` may be called again during it. They
    /// may come in the middle of any other call, and `is_inside_call` then says so.
    KEEL_API void watch(outside_survey& survey, const vector<object_ptr>& objects);
    KEEL_API void absorb(const outside_survey& survey, bool is_inside_call);

    /// Each call sets it as soon as it has changed the steps, so it is right after an exception.
    std::optional<history_event> event;
    /// Set if a hook has destroyed the history. The root may then be gone too.
    bool is_abandoned = false;

private:
    friend class history_undoer;

    /// Whether the last step lacks some of its merges. `merged_` then stays after the merge has
    /// ended.
    enum class last_step : std::uint8_t { whole, behind, behind_and_ended };

    KEEL_API result<graph_update> survey_all();
    /// It falls back on the whole graph if it must.
    KEEL_API result<graph_update> survey_keys(const vector<const void*>& keys);
    inline result<graph_update> survey_objects(const vector<const any_object*>& objects);

    inline void swap_ids(id_swaps& swaps);

    /// Adds the step for an update, or with `merges` joins the update to the last step.
    KEEL_API result<void> record(std::string_view label, bool merges, const graph_update& update);

    /// Whether a call of `commit` with these arguments continues the open merge.
    [[nodiscard]] inline bool joins_merge(std::string_view label, bool merges) const noexcept;
    /// Joins an update to the open merge, and leaves its step out of date.
    inline result<void> extend_merge(const graph_update& update);
    /// Makes that step again if it is out of date. Call it before the steps or the baseline are
    /// used.
    KEEL_API result<void> update_merged_step();

    /// Leaves the last step open to merges. These are its changes.
    inline void open_merge(vector<record_change> changes) noexcept;

    /// Replaces the step that an undo or a redo would apply, which has a drift, with one that
    /// starts from the baseline. It returns the new step's changes.
    KEEL_API result<vector<record_change>> renew(bool is_undo);

    /// Takes a baseline that has been made or changed, or else notes that there is none.
    inline void set_baseline(box<history_baseline> made) noexcept;

    /// `history_baseline::accept`, which it guards.
    KEEL_API result<void> accept(const graph_update& update, bool keeps_old_records);

    tracked_graph graph_;
    bool is_root_fixed_;
    const history_options& options_;

    /// Null if it could not be made or kept up to date. `failure_` then has the error, if any.
    box<history_baseline> baseline_;
    result<void> failure_;
    step_list steps_;
    /// While the last step is open to merges: the old sides of all that it has looked at.
    vector<record_change> merged_;
    /// The keys in `merged_`, once `extend_merge` has needed them.
    address_map merged_keys_;
    last_step last_step_ = last_step::whole;
    /// The objects that narrow commits have seen leave, and that lived on. They may have a new
    /// owner that no survey has seen. The keys are only compared.
    address_map unsure_;
    counted_ptr<history_listing> listing_;
    /// During an undo or a redo: brings the baseline up to date, if the step has been written.
    const function_ref<void()>* follow_write_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_recorder.ipp>
#endif
