#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/history_record.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Three states of one object, or of the root value. None is empty.
struct record_states {
    /// As a history has it.
    const image_record& base;
    /// The living object before and after an outside change. `before` differs from `base` by edits
    /// that are to stay out of the result.
    const image_record& before;
    const image_record& after;
};

/// The `base` with the changes from `before` to `after`, in an image of its own. Where both have
/// changed one value, `after` wins. The objects in `taken` have been moved or removed by the
/// outside change, so they lose the owners that only the base gives them.
KEEL_API result<image_record> merge_records(const catalog& types, const record_states& states,
                                            const address_map& taken = {});

/// The same record in an image of its own, which may then be changed.
inline result<image_record> copy_record(const catalog& types, const image_record& record) {
    return merge_records(types, {record, record, record});
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/record_merger.ipp>
#endif
