#pragma once

#include <keel/lua/values.hpp>

#include <keel/lua/binding.hpp>
#include <keel/lua/entries.hpp>
#include <keel/lua/guard.hpp>
#include <keel/lua/objects.hpp>
#include <keel/lua/stack.hpp>

#include <string>

namespace keel::inline KEEL_ABI::lua {

namespace detail {

/// Calls `work(frame&)`, with room on the stack, and then puts the stack back.
template <class Work>
result<void> enter(lua_State* state, const Work& work) {
    if (result<void> room = reserve_stack(state); !room) {
        return room;
    }
    binding* const home = binding_of(state);
    if (home == nullptr) {
        return failure(errc::script_failed, {"keel is not open in this Lua state; call lua::open"});
    }
    frame here{state, *home};
    const stack_mark mark{state};
    return work(here);
}

/// Whether it is a success. An error is reported.
inline bool succeeded(lua_State* state, const result<void>& status) {
    if (!status) {
        const use<binding> home{reserve_stack(state) ? binding_of(state) : nullptr};
        binding::report(home ? &home->settings : nullptr, status.error());
    }
    return status.has_value();
}

result<void> get_at(lua_State* state, int index, const destination& to) {
    return enter(state, [&](frame& here) { return deliver(here, index, to); });
}

result<void> get_global(lua_State* state, std::string_view name, const destination& to) {
    result<void> status = enter(state, [&](frame& here) {
        const result<void> found = protect(state, 0, 1, [name](lua_State* inner) {
            lua_pushglobaltable(inner);
            lua_pushlstring(inner, name.data(), name.size());
            lua_gettable(inner, 1);
        });
        return found ? deliver(here, -1, to) : found;
    });
    if (!status) {
        error problem = status.error();
        problem.set_path(std::string{name});
        status = problem;
    }
    return status;
}

any_object& checked_object(lua_State* state, int index, const type_info& wanted,
                           bool may_be_const) {
    luaL_checkstack(state, LUA_MINSTACK, nullptr);
    any_object* found = nullptr;
    run_guarded(state, [&](frame& here) -> result<int> {
        auto* const given = entry_at<object_entry>(state, index);
        if (given == nullptr || !type_of(*given->handle).is_a(wanted) ||
            (given->is_const && !may_be_const)) {
            return unexpected(state, index,
                              "a " + std::string{wanted.name()} + " as argument " +
                                  std::to_string(lua_absindex(state, index)));
        }
        found = &here.lend(*given);
        return 0;
    });
    while (found == nullptr) {
        lua_error(state); // It does not return, but Lua does not declare that.
    }
    return *found;
}

void release_whole(lua_State* state, const any_object& target) {
    static_cast<void>(enter(state, [&](frame& here) {
        release_object(here, target);
        return result<void>{};
    }));
}

} // namespace detail

bool push(lua_State* state, const value& given) {
    if (state == nullptr) {
        return detail::succeeded(state, detail::reserve_stack(state));
    }
    lua_pushnil(state);
    const int place = lua_gettop(state);
    return detail::succeeded(state, detail::enter(state, [&](detail::frame& here) {
                                 return here.home.opener.push(here, given).transform([&] {
                                     lua_copy(state, -1, place);
                                 });
                             }));
}

bool set_global(lua_State* state, std::string_view name, const value& given) {
    return detail::succeeded(state, detail::enter(state, [&](detail::frame& here) {
                                 return here.home.opener.push(here, given).and_then([&] {
                                     return detail::protect(state, 1, 0, [name](lua_State* inner) {
                                         lua_pushglobaltable(inner);
                                         lua_pushlstring(inner, name.data(), name.size());
                                         lua_pushvalue(inner, 1);
                                         lua_settable(inner, 2);
                                     });
                                 });
                             }));
}

void release_unregistered(lua_State* state) {
    static_cast<void>(detail::enter(state, [](detail::frame& here) {
        release_unregistered_objects(here);
        return result<void>{};
    }));
}

} // namespace keel::inline KEEL_ABI::lua
