#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/history_baseline.hpp>
#include <keel/patch/history_drift.hpp>
#include <keel/patch/history_record.hpp>
#include <keel/patch/move_checker.hpp>
#include <keel/patch/patch_data.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Fits a step to a graph that outside changes have altered since it was recorded, and guards its
/// moves while it is applied. It finds owners through the baseline, so it never walks the graph.
class drifted_step final : public move_guard {
public:
    /// It refers to all its arguments.
    drifted_step(const tracked_graph& graph, history_baseline& baseline, const patch_data& patch,
                 const vector<const void*>& keys) noexcept
        : graph_(graph), baseline_(baseline), patch_(patch), keys_(keys) {}

    /// Rewrites the step's `changes`. It leaves the `drift` as it is.
    KEEL_API result<void> fit(const step_drift& drift, vector<object_change>& changes);

    /// Appends the keys of the objects that the step may write or remove besides its own.
    KEEL_API void add_keys(vector<const void*>& keys) const;

    /// Whether the object has left the graph, and the step does not bring it back.
    [[nodiscard]] bool is_missing(object_id number) const noexcept {
        const id_record* const id = id_at(number);
        return id != nullptr && !objects_[number - 1].enters && !baseline_.has(id);
    }

    /// Once the step has been written: makes its drift that of the next step.
    KEEL_API void pass_on(step_drift& drift);

    [[nodiscard]] KEEL_API bool has_moved_on() const override;
    [[nodiscard]] KEEL_API vector<object_id> unsure_moves() const override;
    KEEL_API result<const id_record*> find_lost(const catalog& types, const part& root,
                                                const patch_loader& values,
                                                const limits& most) override;

private:
    /// What the step does to one of its objects.
    struct object_use {
        bool enters = false;
        bool leaves = false;
        /// It may have other owners than the step expects.
        bool has_moved = false;
        /// For each side, how many owning handles to it the step has.
        std::uint32_t refs[2] = {};
    };

    [[nodiscard]] const id_record* id_at(object_id number) const noexcept {
        return patch_.objects[number - 1].id.get();
    }

    /// Whether the object is in the graph, and the step puts it somewhere else.
    [[nodiscard]] inline bool is_moved(object_id number) const noexcept;

    /// Whether the object is in the graph, and the step gives it an owner.
    [[nodiscard]] bool gets_owner(object_id number) const noexcept {
        return objects_[number - 1].refs[new_side] != 0 && baseline_.has(id_at(number));
    }

    /// Lists the objects that leave with those that the step removes.
    inline void find_carried(const step_drift& drift);

    /// The objects that must still be in the graph after the step.
    [[nodiscard]] inline vector<const void*> staying() const;

    /// Adds those of the step's objects that would own themselves through an outside change. Such a
    /// cycle would never be freed.
    inline result<void> find_cycles(const graph_update& written, vector<const void*>& found) const;

    const tracked_graph& graph_;
    history_baseline& baseline_;
    const patch_data& patch_;
    const vector<const void*>& keys_;
    const step_drift* drift_ = nullptr;
    vector<object_use> objects_;
    /// For each id, its number in the patch.
    address_map numbers_;
    /// The shifts in the step's objects, as they are after it.
    vector<step_drift::object> followed_;
    /// The keys of what outside changes and earlier steps have left under the objects that it
    /// removes, and of those among them that are `is_held_back`.
    vector<const void*> carried_;
    vector<const void*> held_back_;
    vector<id_handle> kept_in_place_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_drifted_step.ipp>
#endif
