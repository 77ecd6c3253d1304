#pragma once

#include <keel/core/config.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/lua/classes.hpp>
#include <keel/lua/entries.hpp>

namespace keel::inline KEEL_ABI::lua::detail {

/// The `opener_functions::fill_metatable`. Each metamethod checks its arguments, since the debug
/// library lets a script call one with any.
KEEL_API void fill_metatable(lua_State* state, entry_kind kind, const class_record* record);

/// Pushes a new table for functions, in which a misspelt name is an error that gives the nearest.
/// It may raise an error.
KEEL_API void new_function_table(lua_State* state);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/metatables.ipp>
#endif
