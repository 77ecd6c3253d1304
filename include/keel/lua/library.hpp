#pragma once

// The functions of the global table `keel`. Objects and containers have no methods of the
// adapter's, so no name of the program's can clash with one.

#include <keel/core/config.hpp>
#include <keel/lua/c_api.hpp>

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes a new table of those functions. It may raise an error.
KEEL_API void push_library(lua_State* state);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/library.ipp>
#endif
