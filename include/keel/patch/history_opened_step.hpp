#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/ref.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/history_baseline.hpp>
#include <keel/patch/history_record.hpp>
#include <keel/patch/history_step.hpp>
#include <keel/patch/patch_data.hpp>

namespace keel::inline KEEL_ABI::detail {

/// A history's step that is ready to be applied.
struct opened_step {
    KEEL_API opened_step(const tracked_graph& graph, const history_baseline& baseline,
                         const history_step& step, bool is_undo);

    /// For each of the patch's objects, the living one that the step is to use, or null.
    [[nodiscard]] KEEL_API vector<object_ptr> living_objects() const;

    /// The living objects whose changes are wanted. Those that leave the graph never are.
    [[nodiscard]] KEEL_API vector<object_ptr>
    objects_with(function_ref<bool(const change& fields)> is_wanted) const;

    /// Whether it needs an object that is dead, and that it does not make.
    [[nodiscard]] KEEL_API bool lacks_an_object() const;

    /// Both its origins are the `tracked_graph`.
    patch_data patch;
    patch_view view;
    result<vector<object_change>> changes = vector<object_change>{};
    /// The keys in the baseline of what it writes, and of the dead objects that it needs.
    vector<const void*> keys;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_opened_step.ipp>
#endif
