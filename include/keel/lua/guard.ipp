#pragma once

#include <keel/lua/guard.hpp>

#include <keel/lua/stack.hpp>
#include <keel/object/cast.hpp>

namespace keel::inline KEEL_ABI::lua::detail {

int push_failure(lua_State* state, std::string_view text, std::string_view more) noexcept {
    lua_settop(state, 0);
    // If this fails, its own error is left on the stack.
    try_step(state, 0, 1, [&](lua_State* inner) {
        // The nearest Lua function has the line. The caller may be `pcall` or `table.sort`.
        lua_Debug caller{};
        for (int level = 1; text != out_of_memory && lua_getstack(inner, level, &caller) != 0;
             ++level) {
            if (lua_getinfo(inner, "l", &caller) != 0 && caller.currentline > 0) {
                luaL_where(inner, level);
                break;
            }
        }
        lua_pushlstring(inner, text.data(), text.size());
        lua_pushlstring(inner, more.data(), more.size());
        lua_concat(inner, lua_gettop(inner));
    });
    return must_raise;
}

int push_failure(lua_State* state, const error& problem) {
    return problem.reason() == out_of_memory ? push_failure(state, out_of_memory)
                                             : push_failure(state, problem.message());
}

std::string describe_at(lua_State* state, int index) {
    const box* const found = box_at(state, index);
    if (found == nullptr) {
        return lua_isnoneornil(state, index) ? "nil"
                                             : std::string{"a "} + luaL_typename(state, index);
    }
    entry* const item = found->get();
    if (const auto* const target = entry_as<object_entry>(item)) {
        return (target->is_const ? "a const " : "a ") +
               std::string{type_of(*target->handle).name()};
    }
    if (item == nullptr) {
        return found->has_entry() ? "an object that has been destroyed"
                                  : "a value that has been released";
    }
    return item->kind == entry_kind::part     ? "a struct or a container"
           : item->kind == entry_kind::signal ? "a signal"
                                              : "a userdata";
}

error unexpected(lua_State* state, int index, std::string_view wanted) {
    return failure(errc::wrong_type,
                   {"expected ", wanted, ", and got ", describe_at(state, index)});
}

result<std::string_view> name_at(lua_State* state, int index) {
    if (lua_type(state, index) != LUA_TSTRING) {
        return unexpected(state, index, "a name");
    }
    return text_at(state, index);
}

} // namespace keel::inline KEEL_ABI::lua::detail
