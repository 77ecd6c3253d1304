#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/history_baseline.hpp>
#include <keel/patch/history_record.hpp>
#include <keel/patch/image_hasher.hpp>
#include <keel/patch/patch_data.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// A hash of an object's record and wires. A step has it for each object that enters or leaves.
inline std::uint32_t short_hash_of(const image_record& record, value_walker& walker) {
    return static_cast<std::uint32_t>(
        image_hasher{*record.image.get(), walker}.of_object(record.number));
}

/// The keys of the living objects that a step would bring back, and that have changed since they
/// left. Such an object may not have left at all, if a narrow commit has missed its new owner.
/// That also goes for those in `unsure`, so they count as changed.
KEEL_API address_map changed_while_away(const tracked_graph& graph,
                                        const history_baseline& baseline, const patch_data& patch,
                                        const vector<object_change>& changes,
                                        const address_map& unsure);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_returning_objects.ipp>
#endif
