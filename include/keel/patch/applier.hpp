#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/options.hpp>
#include <keel/patch/patch_data.hpp>
#include <keel/patch/target_finder.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Applies the `changes` of a patch in place, all or nothing. It is the only code that does.
KEEL_API result<void> apply_changes(const catalog& types, const patch_view& patch,
                                    const vector<object_change>& changes, patch_target target,
                                    const apply_options& options);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/applier.ipp>
#endif
