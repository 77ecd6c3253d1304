#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/edit_planner.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/move_checker.hpp>
#include <keel/patch/object_edits.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Makes a patch's removals and moves follow their objects, in a graph that has moved on. Say the
/// patch removes a lamp from the hall, and the graph has the lamp in the cellar by now. Then this
/// takes it out of the cellar before the patch is applied.
///
/// It takes such an object out of every place that owns it. An element of a list or a set is
/// erased, and any other handle is emptied. A shared array cannot change, so it keeps its handles.
class handle_remover {
public:
    explicit handle_remover(const edit_planner::tools& shared) noexcept : with_(shared) {}

    /// Adds the edits to `made`. `image` has the present records of the objects' owners.
    KEEL_API result<void> plan(const vector<object_change>& changes, const graph_image& image,
                               const move_checker& checker, const part& root,
                               function_ref<field_owner(const any_object&)> fields_of,
                               vector<object_edit>& made);

    /// Adds the edit, if any, that takes the pinned objects out of one that enters the graph.
    KEEL_COLD KEEL_API result<void> plan_pinned(object_edit entering, vector<object_edit>& made);

private:
    /// What the patch does to an object. Zero is for one that it leaves where it is.
    enum fate : std::uint8_t { moves = 1, leaves = 2 };

    inline void plan_owner(object_edit edit, const part& root, vector<object_edit>& made);

    /// Each of these gives whether the place will change.
    inline bool plan_place(const part& place, place_edit& made);
    inline bool plan_fields(const field_owner& owner, place_edit& made);
    inline bool plan_entries(const part& container, place_edit& made);

    /// Changes a copy that the edit of a property or a stand-in then gives back.
    inline bool edit_copy(const result<void>& taken, held& copy);

    /// The fate of the object that the place owns, if it is a `ref`.
    [[nodiscard]] inline std::uint32_t fate_at(const part& place) const noexcept;

    /// A new value of this type, as `write` writes it.
    inline held make(const shape& type, function_ref<void(encoder&)> write);

    edit_planner::tools with_;
    address_map fates_;
    bool removes_pinned_ = false;
    result<void> status_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/handle_remover.ipp>
#endif
