#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/history_baseline.hpp>
#include <keel/patch/history_record.hpp>

namespace keel::inline KEEL_ABI::detail {

// While a history's last step is open to merges, `merged` has the old sides of all that it has
// looked at.

/// The changes from the start of the open merge to the end of this update.
KEEL_API vector<record_change> join_merged(const history_baseline& baseline,
                                           const vector<record_change>& merged,
                                           const graph_update& update);

/// Whether the open merge is long, and surely still changes something after this update. Its step
/// need then not be made again until it is used. Otherwise a brush stroke over many objects would
/// compare all the earlier ones with each new one.
KEEL_API bool can_extend_merged(const history_baseline& baseline,
                                const vector<record_change>& merged, const graph_update& update);

/// Adds the old sides that `merged` lacks. `keys` is empty, or has the keys that `merged` has.
KEEL_API void extend_merged(vector<record_change>& merged, address_map& keys,
                            const graph_update& update);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_open_merge.ipp>
#endif
