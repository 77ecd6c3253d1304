#pragma once

// Where the callbacks of an object's signals are kept.
//
// A callback must live as long as its sender. But it often captures the sender, so it cannot simply
// be in the registry: neither would ever be freed. So each sender has a "cell", a table with weak
// keys that maps its Lua value to its callbacks. While C++ owns the object too, the cell also holds
// that value strongly, at index 1: the value is "pinned". After each collection, the binding unpins
// those that only Lua owns, and the next collection can then free such a ring.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/lua/entries.hpp>

namespace keel::inline KEEL_ABI::lua::detail {

/// Stores the function at `function` for the sender at `index`, under `number`.
KEEL_API result<void> store_callback(lua_State* state, object_entry& sender, int index,
                                     int function, lua_Integer number);

/// Pushes the sender's cell, its value and its callbacks. If it has none, it gives false and pushes
/// up to two other values.
KEEL_API bool open_cell(lua_State* state, const object_entry& sender) noexcept;

/// Pins the sender's value. Call it before C++ gets a chance to keep the object.
KEEL_API void pin(lua_State* state, object_entry& sender) noexcept;

/// Lets Lua collect the sender's value, although it has callbacks.
KEEL_API void unpin(lua_State* state, object_entry& sender) noexcept;

/// Drops the callbacks that have been disconnected and the values of what it owns, and pins the
/// value only if it must be.
KEEL_API void review_cell(lua_State* state, object_entry& sender) noexcept;

/// Disconnects the callbacks, and removes the cell.
KEEL_API void remove_cell(lua_State* state, object_entry& sender) noexcept;

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/callback_cell.ipp>
#endif
