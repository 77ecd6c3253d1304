#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>
#include <keel/value/value.hpp>

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes a copy of a value. A struct or a container becomes a plain table. After a failure, the
/// stack may have more on it.
KEEL_API result<void> push_value(frame& here, const value& given);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/to_lua.ipp>
#endif
