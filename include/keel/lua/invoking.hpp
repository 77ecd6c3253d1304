#pragma once

// Calls from C++ into Lua.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/value/value.hpp>

#include <span>

namespace keel::inline KEEL_ABI::lua::detail {

/// The thread on which to call a Lua function: the one that has called into C++, or else the main
/// one. Lua counts the depth of C calls for each thread, so another thread would hide the present
/// depth from it. It fails if that thread is suspended, or has no room.
KEEL_API result<lua_State*> thread_for_calls(const binding& home);

/// Calls the function on top in protected mode, with these arguments. Its first result, or nil,
/// takes its place. After a failure the stack may have more on it.
KEEL_API result<void> call_top(frame& here, std::span<const value> arguments);

/// Sets the hook that enforces `options::instruction_limit`. New coroutines inherit it.
KEEL_API void count_instructions(lua_State* state) noexcept;

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/invoking.ipp>
#endif
