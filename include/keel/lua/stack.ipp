#pragma once

#include <keel/lua/stack.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

error failure(errc code, std::initializer_list<std::string_view> parts) {
    std::string reason;
    for (const std::string_view each : parts) {
        reason += each;
    }
    return error{code, std::move(reason)};
}

error too_deep() {
    return failure(errc::limit_exceeded, {"the value is nested more than 100 levels deep"});
}

error pop_error(lua_State* state) {
    if (lua_type(state, -1) != LUA_TSTRING) {
        // If its __tostring fails, that error takes its place.
        try_step(state, 1, 1, [](lua_State* inner) { luaL_tolstring(inner, 1, nullptr); });
    }
    const std::string_view text =
        lua_type(state, -1) == LUA_TSTRING ? text_at(state, -1) : "an error that has no text";
    error made =
        failure(text == out_of_memory ? errc::limit_exceeded : errc::script_failed, {text});
    lua_pop(state, 1);
    return made;
}

result<void> reserve_stack(lua_State* state) {
    if (state == nullptr) {
        return failure(errc::script_failed, {"there is no Lua state"});
    }
    return lua_checkstack(state, LUA_MINSTACK) != 0
               ? result<void>{}
               : failure(errc::limit_exceeded, {"Lua's stack cannot grow"});
}

void note_memory(lua_State* state, std::size_t bytes) noexcept {
    constexpr std::size_t most = std::size_t{1} << 30U;
    const auto kilobytes = static_cast<int>((bytes < most ? bytes : most) / 1024);
    if (kilobytes != 0 && lua_gc(state, LUA_GCISRUNNING) == 1) {
        lua_gc(state, LUA_GCSTEP, kilobytes);
    }
}

result<void> push_text(lua_State* state, std::string_view text) {
    return protect(state, 0, 1,
                   [text](lua_State* inner) { lua_pushlstring(inner, text.data(), text.size()); });
}

void new_weak_table(lua_State* state, const char* mode) {
    lua_newtable(state);
    const lua_Integer shared = key_of(*mode == 'k' ? kept::weak_keys : kept::weak_values);
    if (lua_rawgeti(state, LUA_REGISTRYINDEX, shared) == LUA_TNIL) {
        lua_pop(state, 1);
        lua_createtable(state, 0, 1);
        lua_pushstring(state, mode);
        lua_setfield(state, -2, "__mode");
        lua_pushvalue(state, -1);
        lua_rawseti(state, LUA_REGISTRYINDEX, shared);
    }
    lua_setmetatable(state, -2);
}

} // namespace keel::inline KEEL_ABI::lua::detail
