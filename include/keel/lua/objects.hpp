#pragma once

// The one Lua value of each object: making it, finding it again and ending it.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/object/any_object.hpp>

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes the object's value, which owns the object. A const view of it is a second value. Null
/// gives nil, and so does an object whose destruction has begun.
KEEL_API result<void> push_object(frame& here, const any_object* target, bool is_const);

/// Releases the values of one object.
KEEL_API void release_object(frame& here, const any_object& target) noexcept;

/// Releases the values of the objects whose classes the catalog lacks.
KEEL_API void release_unregistered_objects(frame& here);

/// Releases a box that has an entry, and then the spared senders that only its object owned.
KEEL_API void release_value(frame& here, box& ending) noexcept;

/// The entry of the object's value that is not const. Null if there is none, or if Lua has found
/// that no script can reach it.
KEEL_API object_entry* reachable_entry(lua_State* state, const any_object& target) noexcept;

/// Makes the value on top the object's own. If it has one, that takes the place on top instead.
KEEL_API result<void> cache_value(lua_State* state, const any_object& target, bool is_const);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/objects.ipp>
#endif
