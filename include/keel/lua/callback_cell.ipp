#pragma once

#include <keel/lua/callback_cell.hpp>

#include <keel/lua/stack.hpp>

#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

result<void> store_callback(lua_State* state, object_entry& sender, int index, int function,
                            lua_Integer number) {
    lua_pushvalue(state, index);
    lua_pushvalue(state, function);
    return protect(state, 2, 0, [&](lua_State* inner) {
        if (!sender.has_cell) {
            push_kept(inner, kept::cells);
            new_weak_table(inner, "k");
            // Index 1 always has a value, so that pinning never allocates.
            lua_pushboolean(inner, 0);
            lua_rawseti(inner, -2, 1);
            lua_pushvalue(inner, 1);
            lua_newtable(inner);
            lua_rawset(inner, -3);
            // A finalizer may have connected meanwhile.
            if (!sender.has_cell) {
                lua_rawsetp(inner, -2, &sender);
                sender.has_cell = true;
            }
        }
        if (open_cell(inner, sender)) {
            lua_pushvalue(inner, 2);
            lua_rawseti(inner, -2, number);
        }
    });
}

bool open_cell(lua_State* state, const object_entry& sender) noexcept {
    push_kept(state, kept::cells);
    const bool has_cell = lua_rawgetp(state, -1, &sender) == LUA_TTABLE;
    lua_remove(state, -2);
    // Lua clears weak keys only after their finalizers, so this also finds a value that awaits one.
    for (lua_pushnil(state); has_cell && lua_next(state, -2) != 0; lua_pop(state, 1)) {
        if (lua_type(state, -2) == LUA_TUSERDATA) {
            return true;
        }
    }
    return false;
}

inline void set_pinned(lua_State* state, const object_entry& sender, bool is_pinned) noexcept {
    const stack_mark mark{state};
    if (open_cell(state, sender)) {
        if (is_pinned) {
            lua_pushvalue(state, -2);
        } else {
            lua_pushboolean(state, 0);
        }
        lua_rawseti(state, -4, 1);
    }
}

void pin(lua_State* state, object_entry& sender) noexcept {
    set_pinned(state, sender, true);
    sender.is_unpinned = false;
}

void unpin(lua_State* state, object_entry& sender) noexcept {
    set_pinned(state, sender, false);
    sender.is_unpinned = true;
}

void review_cell(lua_State* state, object_entry& sender) noexcept {
    const stack_mark mark{state};
    if (!open_cell(state, sender)) {
        return;
    }
    std::erase_if(sender.callbacks, [state](const callback& each) {
        if (each.link.connected()) {
            return false;
        }
        lua_pushnil(state);
        lua_rawseti(state, -2, each.number);
        return true;
    });
    for (; !sender.owned.empty(); sender.owned.pop_back()) {
        const auto key = -static_cast<lua_Integer>(sender.owned.size());
        // Storing it may have failed, and Lua may allocate even to store nil under a new key.
        if (lua_rawgeti(state, -1, key) != LUA_TNIL) {
            lua_pushnil(state);
            lua_rawseti(state, -3, key);
        }
        lua_pop(state, 1);
    }
    const bool is_shared = sender.handle.use_count() > 1 || sender.uses > 1;
    sender.is_unpinned = !sender.callbacks.empty() && !is_shared;
    set_pinned(state, sender, !sender.callbacks.empty() && is_shared);
}

void remove_cell(lua_State* state, object_entry& sender) noexcept {
    sender.callbacks.clear();
    sender.has_cell = false;
    push_kept(state, kept::cells);
    lua_pushnil(state);
    lua_rawsetp(state, -2, &sender);
    lua_pop(state, 1);
}

} // namespace keel::inline KEEL_ABI::lua::detail
