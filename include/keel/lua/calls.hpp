#pragma once

// Calls from Lua to a slot, and firings of a signal.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/classes.hpp>
#include <keel/lua/entries.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::lua::detail {

/// Calls the slot or the signal with this name. Its arguments are those from `first` to the top.
KEEL_API result<int> call_by_name(frame& here, object_entry& target, std::string_view name,
                                  int first);

/// The function of a slot. Its upvalue is the `bound_member`.
KEEL_API int call_slot(lua_State* state);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/calls.ipp>
#endif
