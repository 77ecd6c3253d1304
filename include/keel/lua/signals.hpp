#pragma once

// The Lua values of signals and connections.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/c_api.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes a signal of the object that is the first argument. The second is its name.
KEEL_API result<void> push_signal(frame& here, std::string_view name);

/// These add the methods to the table on top. They may raise an error.
KEEL_API void add_signal_methods(lua_State* state);
KEEL_API void add_connection_methods(lua_State* state);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/signals.ipp>
#endif
