#pragma once

#include <keel/lua/collection.hpp>

#include <keel/lua/binding.hpp>
#include <keel/lua/callback_cell.hpp>
#include <keel/lua/entries.hpp>
#include <keel/lua/guard.hpp>
#include <keel/lua/objects.hpp>
#include <keel/lua/owned_senders.hpp>
#include <keel/lua/stack.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

/// Asks Lua to call the finalizer of the value at index 1 again, when it is next unreachable.
inline bool finalize_later(lua_State* state) noexcept {
    return lua_getmetatable(state, 1) != 0 && lua_setmetatable(state, 1) != 0;
}

int finalize_box(lua_State* state) noexcept {
    box* const ending = box_at(state, 1);
    if (ending == nullptr || !ending->has_entry()) {
        return 0;
    }
    frame here{state, *ending->root->home};
    auto* const sender = entry_as<object_entry>(ending->item);
    // C++ may have locked a weak handle since the value was unpinned, or its owner's turn has not
    // come yet.
    if (sender != nullptr && sender->has_cell &&
        (sender->is_revived || (sender->keeps_callbacks() && sender->handle.use_count() > 1)) &&
        finalize_later(state)) {
        sender->is_spared = !std::exchange(sender->is_revived, false);
        pin(state, *sender);
    } else if (here.home.defers_release && ending->get() != nullptr &&
               !std::exchange(ending->item->was_deferred, true) && finalize_later(state)) {
        if (sender != nullptr) {
            lua_settop(state, 1);
            static_cast<void>(cache_value(state, *sender->handle, sender->is_const));
        }
    } else {
        release_value(here, *ending);
    }
    return 0;
}

inline int review_senders(lua_State* state) noexcept;

/// Makes a table that nothing refers to, so that the next collection calls its finalizer. The weak
/// table of objects shows whether there is one already.
inline void make_review_request(lua_State* state) {
    push_kept(state, kept::objects);
    if (lua_rawgeti(state, 1, 1) == LUA_TNIL) {
        lua_newtable(state);
        lua_createtable(state, 0, 1);
        lua_pushcfunction(state, &review_senders);
        lua_setfield(state, -2, "__gc");
        lua_setmetatable(state, -2);
        lua_rawseti(state, 1, 1);
    }
}

/// Reviews each cell. True if any sender is then pinned.
inline bool review_cells(frame& here) {
    lua_State* const state = here.state;
    bool has_pinned = false;
    for (const auto& [target, sender] : here.home.senders) {
        if (awaits_finalizer(state, *sender)) {
            continue;
        }
        if (const stack_mark mark{state}; std::exchange(sender->is_spared, false) &&
                                          !sender->handle.expired() && open_cell(state, *sender)) {
            lua_pop(state, 1);
            static_cast<void>(cache_value(state, *target, false));
        }
        review_cell(state, *sender);
        has_pinned = has_pinned || (!sender->callbacks.empty() && !sender->is_unpinned);
    }
    return has_pinned;
}

int review_senders(lua_State* state) noexcept {
    binding* const home = binding_of(state);
    if (home == nullptr) {
        return 0;
    }
    home->defers_release = false;
    if (!home->senders.empty()) {
        // After an error, senders only stay pinned until the next review.
        run_guarded(state, [](frame& here) {
            // Lua finalizes the newest first, so this runs before all that the last review saw.
            here.home.defers_release = has_taken_sender(here);
            return no_result(review_cells(here) ? unpin_owned_senders(here) : result<void>{});
        });
        // If this fails, the next connection makes another request.
        try_step(state, 0, 0, &make_review_request);
    }
    return 0;
}

result<void> request_review(lua_State* state) {
    return protect(state, 0, 0, &make_review_request);
}

} // namespace keel::inline KEEL_ABI::lua::detail
