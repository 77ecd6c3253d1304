#pragma once

#include <keel/lua/scripts.hpp>

#include <keel/lua/stack.hpp>
#include <keel/lua/values.hpp>

#include <string>

namespace keel::inline KEEL_ABI::lua {

result<function> compile(lua_State* state, std::string_view text, std::string_view name) {
    if (const result<void> room = detail::reserve_stack(state); !room) {
        return room.error();
    }
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    const std::string source = "@" + std::string{name};
    const detail::stack_mark mark{state};
    if (luaL_loadbufferx(state, text.data(), text.size(), source.c_str(), "t") != LUA_OK) {
        return detail::pop_error(state);
    }
    return get<function>(state, -1);
}

} // namespace keel::inline KEEL_ABI::lua
