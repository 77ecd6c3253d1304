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

/// The `__gc` of every box.
KEEL_API int finalize_box(lua_State* state) noexcept;

/// Makes sure that the senders' cells are reviewed after the next collection.
KEEL_API result<void> request_review(lua_State* state);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/objects.ipp>
#endif
