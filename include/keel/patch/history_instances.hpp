#pragma once

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/patch_data.hpp>

namespace keel::inline KEEL_ABI::detail {

/// After a step has been written: the instances that it has brought back, or given another base,
/// follow their prefabs if those have been reloaded since.
KEEL_API void catch_up_instances(const patch_data& patch, const vector<object_change>& changes);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_instances.ipp>
#endif
