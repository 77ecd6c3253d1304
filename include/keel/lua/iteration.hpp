#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>

namespace keel::inline KEEL_ABI::lua::detail {

/// The `__pairs` of objects and parts.
///
/// A loop over a map or a set visits the keys that were there when it began, and still are. Any
/// other goes by index, up to the size at each step. So its body may change the container freely.
KEEL_API result<int> start_pairs(frame& here);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/iteration.ipp>
#endif
