#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/value/value.hpp>

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes a `float` or an `int`, which need no conversion. False for any other type.
KEEL_ALWAYS_INLINE bool push_common_number(lua_State* state, const value& given) noexcept {
    if (const auto* const real = given.get_if<float>()) {
        lua_pushnumber(state, static_cast<lua_Number>(*real));
        return true;
    }
    const auto* const whole = given.get_if<int>();
    if (whole != nullptr) {
        lua_pushinteger(state, *whole);
    }
    return whole != nullptr;
}

/// `push_value`, by the general way.
KEEL_API result<void> push_converted(frame& here, const value& given);

/// Pushes a copy of a value. A struct or a container becomes a plain table. After a failure, the
/// stack may have more on it.
inline result<void> push_value(frame& here, const value& given) {
    return push_common_number(here.state, given) ? result<void>{} : push_converted(here, given);
}

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/to_lua.ipp>
#endif
