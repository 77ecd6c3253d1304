#pragma once

#include <keel/lua/objects.hpp>

#include <keel/lua/callback_cell.hpp>
#include <keel/lua/entries.hpp>
#include <keel/lua/stack.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/weak.hpp>

#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes the value that an object has now. If there is none, it pushes nothing and gives null.
/// `is_cached` is cleared if the value was found in its cell, and so awaits its finalizer.
inline box* find_value(frame& here, const any_object& target, bool is_const,
                       bool& is_cached) noexcept {
    lua_State* const state = here.state;
    stack_mark mark{state};
    push_kept(state, is_const ? kept::const_objects : kept::objects);
    lua_rawgetp(state, -1, &target);
    is_cached = entry_at<object_entry>(state, -1) != nullptr;
    if (!is_cached) {
        const auto sender = here.home.senders.find(&target);
        if (is_const || sender == here.home.senders.end() || !open_cell(state, *sender->second)) {
            return nullptr;
        }
        lua_pop(state, 1);
    }
    mark.keep_top();
    return box_at(state, -1);
}

result<void> push_object(frame& here, const any_object* target, bool is_const) {
    lua_State* const state = here.state;
    bool is_cached = false;
    const box* const known =
        target != nullptr ? find_value(here, *target, is_const, is_cached) : nullptr;
    if (is_cached) {
        return {};
    }
    if (known != nullptr) {
        entry_as<object_entry>(known->item)->is_revived = true;
    } else if (weak<const any_object>{target}.expired()) {
        lua_pushnil(state);
        return {};
    } else {
        const use<object_entry> made{new object_entry};
        made->handle = const_cast<any_object*>(target);
        made->is_const = is_const;
        if (result<void> pushed =
                here.home.push_new(state, *made, 0, &here.home.record_of(*target));
            !pushed) {
            return pushed;
        }
    }
    return protect(state, 1, 1, [&](lua_State* inner) {
        push_kept(inner, is_const ? kept::const_objects : kept::objects);
        // A finalizer may have pushed the same object meanwhile, and then its value is the one.
        lua_rawgetp(inner, 2, target);
        if (entry_at<object_entry>(inner, 3) == nullptr) {
            lua_pushvalue(inner, 1);
            lua_rawsetp(inner, 2, target);
            lua_settop(inner, 1);
        }
    });
}

void release_object(frame& here, const any_object& target) noexcept {
    const ref<const any_object> alive{&target};
    for (const bool is_const : {false, true}) {
        const stack_mark mark{here.state};
        if (bool is_cached = false;
            box* const found = find_value(here, target, is_const, is_cached)) {
            here.home.release(here.state, *found);
        }
    }
}

void release_unregistered_objects(frame& here) {
    for (const ref<any_object>& each : here.home.objects()) {
        if (here.home.types->find(type_of(*each)) == nullptr) {
            release_object(here, *each);
        }
    }
    // Values that await their finalizers can no longer be found, but still own their objects.
    lua_gc(here.state, LUA_GCCOLLECT);
}

int finalize_box(lua_State* state) noexcept {
    box* const ending = box_at(state, 1);
    if (ending == nullptr || ending->get() == nullptr) {
        return 0;
    }
    const frame here{state, *ending->root->home};
    auto* const sender = entry_as<object_entry>(ending->item);
    // C++ may have locked a weak handle since the value was unpinned.
    if (sender != nullptr && sender->has_cell &&
        (sender->is_revived || (!sender->callbacks.empty() && sender->handle.use_count() > 1)) &&
        lua_getmetatable(state, 1) != 0) {
        lua_setmetatable(state, 1); // which asks Lua to call this finalizer again
        sender->is_revived = false;
        pin(state, *sender);
    } else {
        here.home.release(state, *ending);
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

int review_senders(lua_State* state) noexcept {
    binding* const home = binding_of(state);
    if (home != nullptr && !home->senders.empty()) {
        for (const auto& [target, sender] : home->senders) {
            review_cell(state, *sender);
        }
        // If this fails, the next connection makes another request.
        try_step(state, 0, 0, &make_review_request);
    }
    return 0;
}

result<void> request_review(lua_State* state) {
    return protect(state, 0, 0, &make_review_request);
}

} // namespace keel::inline KEEL_ABI::lua::detail
