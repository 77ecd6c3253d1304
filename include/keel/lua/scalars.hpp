#pragma once

// The quick way for numbers, bools and strings, which most of a script's work is. It reports no
// wrong value: whatever it does not take goes through the general conversion.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/lua/classes.hpp>
#include <keel/lua/guard.hpp>
#include <keel/lua/stack.hpp>
#include <keel/lua/to_lua.hpp>

#include <cstdint>
#include <limits>
#include <string_view>

namespace keel::inline KEEL_ABI::lua::detail {

/// Calls `use` with the value at `index` as the C++ type that `type` names. False if it is not
/// simply one of those.
template <class Use>
KEEL_ALWAYS_INLINE bool with_scalar(lua_State* state, int index, scalar type, const Use& use) {
    const int found = lua_type(state, index);
    if (found == LUA_TNUMBER && (type == scalar::f32 || type == scalar::f64)) {
        const double number = lua_tonumber(state, index);
        constexpr auto largest = static_cast<double>((std::numeric_limits<float>::max)());
        if (type == scalar::f64) {
            use(number);
        } else if (number >= -largest && number <= largest) {
            use(static_cast<float>(number));
        } else {
            return false;
        }
    } else if (found == LUA_TNUMBER && (type == scalar::i32 || type == scalar::i64)) {
        int is_whole = 0;
        const std::int64_t number = lua_tointegerx(state, index, &is_whole);
        if (is_whole != 0 && type == scalar::i64) {
            use(number);
        } else if (is_whole != 0 && number >= INT32_MIN && number <= INT32_MAX) {
            use(static_cast<std::int32_t>(number));
        } else {
            return false;
        }
    } else if (found == LUA_TBOOLEAN && type == scalar::boolean) {
        use(lua_toboolean(state, index) != 0);
    } else if (found == LUA_TSTRING && type == scalar::string) {
        use(text_at(state, index));
    } else {
        return false;
    }
    return true;
}

/// Pushes a field as a T, by one of Lua's functions that cannot fail.
template <class T, class Pushed>
KEEL_ALWAYS_INLINE result<int> push_field_as(lua_State* state, const accessor& field,
                                             const any_object& owner,
                                             void (*push)(lua_State*, Pushed)) {
    const result<T> found = field.get<T>(owner);
    if (!found) [[unlikely]] {
        return found.error();
    }
    push(state, static_cast<Pushed>(*found));
    return 1;
}

/// Pushes a field that has a `shortcut`.
KEEL_ALWAYS_INLINE result<int> push_field(frame& here, const bound_member& field,
                                          const any_object& owner) {
    const accessor& path = *field.shortcut; // NOLINT(bugprone-unchecked-optional-access)
    switch (field.type) {
    case scalar::boolean:
        return push_field_as<bool>(here.state, path, owner, &lua_pushboolean);
    case scalar::i32:
        return push_field_as<std::int32_t>(here.state, path, owner, &lua_pushinteger);
    case scalar::i64:
        return push_field_as<std::int64_t>(here.state, path, owner, &lua_pushinteger);
    case scalar::f32:
        return push_field_as<float>(here.state, path, owner, &lua_pushnumber);
    case scalar::f64:
        return push_field_as<double>(here.state, path, owner, &lua_pushnumber);
    default:
        break;
    }
    const result<value> found = path.get(owner);
    return found ? one_result(push_value(here, *found)) : found.error();
}

/// Sets a field to the value at `index`, and leaves the outcome in `status`. False if it has done
/// nothing.
KEEL_ALWAYS_INLINE bool set_field(lua_State* state, int index, const bound_member& field,
                                  any_object& owner, result<void>& status) {
    return field.shortcut && with_scalar(state, index, field.type, [&](auto given) {
               if (const result<void> done = field.shortcut->set(owner, given); !done)
                   [[unlikely]] {
                   status = done;
               }
           });
}

} // namespace keel::inline KEEL_ABI::lua::detail
