#pragma once

#include <keel/lua/state.hpp>

#include <keel/lua/binding.hpp>
#include <keel/lua/entries.hpp>
#include <keel/lua/invoking.hpp>
#include <keel/lua/library.hpp>
#include <keel/lua/metatables.hpp>
#include <keel/lua/stack.hpp>
#include <keel/lua/to_lua.hpp>

#include <array>
#include <new>

namespace keel::inline KEEL_ABI::lua {

namespace detail {

/// Closes the binding, and ends the anchor's use of it.
inline void end_binding(binding& ending) noexcept {
    const use<binding> home{&ending};
    --home->uses;
    home->close();
}

/// The `__gc` of the anchor. Lua calls it when the state closes, after that of each later value.
inline int close_binding(lua_State* state) noexcept {
    push_kept(state, kept::anchor);
    const auto* const root = static_cast<const anchor*>(lua_touserdata(state, -1));
    if (root != nullptr && root->home != nullptr && lua_rawequal(state, 1, -1) != 0) {
        end_binding(*root->home);
    }
    return 0;
}

/// The part of `open` that may raise an error. Nothing refers to `home` until its last lines.
inline void install(lua_State* state, binding& home) {
    for (const kept each : {kept::objects, kept::const_objects}) {
        new_weak_table(state, "v");
        lua_rawseti(state, LUA_REGISTRYINDEX, key_of(each));
    }
    for (const kept each : {kept::metatables, kept::cells}) {
        lua_newtable(state);
        lua_rawseti(state, LUA_REGISTRYINDEX, key_of(each));
    }
    push_library(state);
    lua_setglobal(state, home.settings.name.c_str());

    auto* const root = ::new (lua_newuserdatauv(state, sizeof(anchor), 0)) anchor{nullptr};
    lua_createtable(state, 0, 1);
    lua_pushcfunction(state, &close_binding);
    lua_setfield(state, -2, "__gc");
    lua_setmetatable(state, -2);
    lua_rawseti(state, LUA_REGISTRYINDEX, key_of(kept::anchor));

    lua_rawgeti(state, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    home.main_thread = lua_tothread(state, -1);
    home.root = root;
    root->home = &home;
    ++home.uses;
    if (home.settings.instruction_limit != 0) {
        count_instructions(home.main_thread);
        count_instructions(state);
    }
}

/// `load`, for text only. Its upvalue is Lua's own.
inline int load_text(lua_State* state) {
    // An environment that is not given differs from one that is nil.
    lua_settop(state, lua_gettop(state) > 3 ? 4 : 3);
    lua_pushliteral(state, "t");
    lua_replace(state, 3);
    lua_pushvalue(state, lua_upvalueindex(1));
    lua_insert(state, 1);
    lua_call(state, lua_gettop(state) - 1, LUA_MULTRET);
    return lua_gettop(state);
}

inline void open_safe_libraries(lua_State* state) {
    constexpr std::array<luaL_Reg, 7> libraries{{{LUA_GNAME, &luaopen_base},
                                                 {LUA_COLIBNAME, &luaopen_coroutine},
                                                 {LUA_MATHLIBNAME, &luaopen_math},
                                                 {LUA_STRLIBNAME, &luaopen_string},
                                                 {LUA_TABLIBNAME, &luaopen_table},
                                                 {LUA_UTF8LIBNAME, &luaopen_utf8},
                                                 {LUA_OSLIBNAME, &luaopen_os}}};
    for (const luaL_Reg& each : libraries) {
        luaL_requiref(state, each.name, each.func, 1);
    }
    for (const char* const name :
         {"execute", "exit", "getenv", "remove", "rename", "setlocale", "tmpname"}) {
        lua_pushnil(state);
        lua_setfield(state, -2, name);
    }
    for (const char* const name : {"dofile", "loadfile"}) {
        lua_pushnil(state);
        lua_setglobal(state, name);
    }
    lua_getglobal(state, "load");
    lua_pushcclosure(state, &load_text, 1);
    lua_setglobal(state, "load");
}

} // namespace detail

bool open(lua_State* state, const catalog& types, const options& settings) {
    const result<void> status = detail::reserve_stack(state).and_then([&]() -> result<void> {
        if (detail::binding_of(state) != nullptr) {
            return detail::failure(errc::name_clash,
                                   {"keel is open in this Lua state already; join "
                                    "further classes to its catalog"});
        }
        const detail::use<detail::binding> home{
            new detail::binding{types, settings, {&detail::push_value, &detail::fill_metatable}}};
        return detail::protect(state, 0, 0, [&](lua_State* inner) { install(inner, *home); });
    });
    if (!status) {
        detail::binding::report(&settings, status.error());
    }
    return status.has_value();
}

state::state(const catalog& types, const options& settings) : state{luaL_newstate()} {
    const result<void> status =
        owned_ != nullptr ? detail::protect(owned_, 0, 0, &detail::open_safe_libraries)
                          : detail::failure(errc::limit_exceeded, {detail::out_of_memory});
    if (!status) {
        detail::binding::report(&settings, status.error());
    }
    if (!status || !open(owned_, types, settings)) {
        *this = state{nullptr};
    }
}

state::~state() {
    if (owned_ == nullptr) {
        return;
    }
    detail::binding* const home =
        lua_checkstack(owned_, 1) != 0 ? detail::binding_of(owned_) : nullptr;
    if (home != nullptr && home->script_depth != 0) {
        home->must_close_state = true;
        detail::end_binding(*home);
    } else {
        lua_close(owned_);
    }
}

} // namespace keel::inline KEEL_ABI::lua
