#pragma once

// Passes values between C++ and a Lua state that `open` has prepared. Only `check_object` raises
// Lua errors, so the others may be called anywhere.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/lua/function.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/type_info.hpp>
#include <keel/value/value.hpp>

#include <string_view>
#include <type_traits>

namespace keel::inline KEEL_ABI::lua {

namespace detail {

KEEL_API result<void> get_at(lua_State* state, int index, const destination& to);
KEEL_API result<void> get_global(lua_State* state, std::string_view name, const destination& to);
KEEL_API any_object& checked_object(lua_State* state, int index, const type_info& wanted,
                                    bool may_be_const);
KEEL_API void release_whole(lua_State* state, const any_object& target);

} // namespace detail

/// Pushes an object, a handle or any other value. Lua holds an object by a `lease`. A struct or a
/// container is copied to a table.
///
/// It always pushes one value. If it fails, that is nil, and `options::on_error` is told why.
KEEL_API bool push(lua_State* state, const value& given);

/// Sets a global variable to what `push` gives.
KEEL_API bool set_global(lua_State* state, std::string_view name, const value& given);

/// The value at `index` as a T: a `keel::ref<Door>`, a struct, a `lua::function` or any other type.
template <class T>
result<T> get(lua_State* state, int index) {
    return detail::receive<T>(
        [&](const detail::destination& to) { return detail::get_at(state, index, to); });
}

/// A global variable as a T.
template <class T>
result<T> global(lua_State* state, std::string_view name) {
    return detail::receive<T>(
        [&](const detail::destination& to) { return detail::get_global(state, name, to); });
}

/// For a `lua_CFunction`: the object at `index`, which is valid while it is on the stack. Like
/// `luaL_checkudata`, it raises a Lua error if that is not a T.
template <class T>
T& check_object(lua_State* state, int index) {
    return *keel::cast<T>(&detail::checked_object(state, index, type_of<std::remove_const_t<T>>(),
                                                  std::is_const_v<T>));
}

/// Takes an object away from Lua, and disconnects the Lua functions of its signals. A script that
/// uses its value afterwards gets an error.
template <class T>
void release(lua_State* state, const T& target) {
    detail::release_whole(state, *keel::cast<any_object>(&target));
}

/// Releases each object whose class is not in the catalog. Call it after `part`, and before you
/// unload the plugin. It runs a full collection.
KEEL_API void release_unregistered(lua_State* state);

} // namespace keel::inline KEEL_ABI::lua

#if KEEL_INCLUDE_BODIES
#include <keel/lua/values.ipp>
#endif
