#pragma once

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/kept.hpp>
#include <keel/object/any_object.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/kept_layouts.hpp>
#include <keel/patch/patch_loader.hpp>
#include <keel/patch/value_walker.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Replaces the fields that an object keeps beyond those of its class.
class kept_edit {
public:
    /// Reads the new side's kept fields, all of which must be among the `parts` of the change.
    KEEL_COLD KEEL_API result<void> plan(patch_loader& values, const change& fields);

    /// Whether this part of that change is one of them.
    [[nodiscard]] bool takes(const change& field) const noexcept {
        return how_ != nullptr && !field.is_erasure() &&
               field.sides[new_side].index < how_->fields.size() &&
               how_->fields[field.sides[new_side].index].action == plan::fate::kept;
    }

    /// Gives the object the new data, and keeps the old. So a second call takes the first back.
    KEEL_API void exchange(any_object& target);

private:
    bool is_planned_ = false;
    const plan_node* how_ = nullptr;
    counted_ptr<kept_class> layout_;
    vector<datum> values_;
};

/// Once a patch has been written: makes its objects save their kept data as the new side did.
KEEL_COLD KEEL_API void settle_kept_data(const vector<object_change>& changes,
                                         const patch_loader& values, const kept_layouts& known);

/// A whole change of an object, as a change of each field that has a value. `fields` are each
/// side's.
KEEL_API change split_record(const change& whole,
                             const vector<const saved_type*>* const (&fields)[2],
                             value_walker& walker);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/kept_edit.ipp>
#endif
