#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/id_records.hpp>
#include <keel/patch/history_baseline.hpp>
#include <keel/patch/history_record.hpp>
#include <keel/patch/patch_data.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// The state that a step was recorded in, as far as reloads of prefabs have changed it since. The
/// steps on both sides of a history's position get one, and each hands it on to the next when it is
/// applied. So a reload costs nothing for each step.
class step_drift {
public:
    struct entry {
        const void* key;
        /// Keeps the key in memory. It is empty for the root value.
        id_handle id;
        /// Empty if the record has not changed, but its object may be inside a reloaded instance.
        image_record record;
    };

    /// The first record for a key stays, since it is the oldest.
    KEEL_API void add(const void* key, const image_record& record = {});
    KEEL_API void add(const step_drift& later);

    [[nodiscard]] const vector<entry>& entries() const noexcept { return entries_; }
    [[nodiscard]] bool has(const void* key) const noexcept { return numbers_.find(key) != 0; }
    [[nodiscard]] bool has_records() const noexcept { return has_records_; }

    /// False if the step can be applied as it is.
    [[nodiscard]] KEEL_API bool affects(const patch_data& step,
                                        const vector<object_change>& changes) const noexcept;

    KEEL_API void swap_ids(id_swaps& swaps);

private:
    vector<entry> entries_;
    /// For each key, its index in `entries_` plus one.
    address_map numbers_;
    bool has_records_ = false;
    bool has_root_ = false;
};

/// A change from before some prefabs were reloaded. See `instance_support::renew`.
struct older_change {
    const tracked_graph& graph;
    const load_context& context;
    const history_baseline& baseline;
    /// The state that it starts from is the baseline with these records.
    const step_drift& start;
    /// If it is null, the change leads to the baseline.
    const patch_view* step = nullptr;
    /// The graph is now as the baseline with the records of this image, which may be null.
    image_ptr present = {};
};

/// What an `older_change` does to the graph as it is now.
struct renewed_change {
    /// From the baseline to the state after the change.
    vector<record_change> changes;
    /// For the step that follows.
    step_drift drift;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_drift.ipp>
#endif
