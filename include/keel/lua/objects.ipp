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
        if (sender->second->handle.expired()) { // Another object had this address.
            here.home.release(state, *box_at(state, -1));
            return nullptr;
        }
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
        entry_as<object_entry>(known->item)->is_spared = false;
    } else if (weak<const any_object>{target}.expired()) {
        lua_pushnil(state);
        return {};
    } else {
        const use<object_entry> made{new object_entry{const_cast<any_object&>(*target), is_const}};
        if (result<void> pushed =
                here.home.push_new(state, *made, 0, &here.home.record_of(*target));
            !pushed) {
            return pushed;
        }
    }
    return cache_value(state, *target, is_const);
}

result<void> cache_value(lua_State* state, const any_object& target, bool is_const) {
    return protect(state, 1, 1, [&](lua_State* inner) {
        push_kept(inner, is_const ? kept::const_objects : kept::objects);
        // A finalizer may have pushed the same object meanwhile, and then its value is the one.
        lua_rawgetp(inner, 2, &target);
        if (entry_at<object_entry>(inner, 3) == nullptr) {
            lua_pushvalue(inner, 1);
            lua_rawsetp(inner, 2, &target);
            lua_settop(inner, 1);
        }
    });
}

object_entry* reachable_entry(lua_State* state, const any_object& target) noexcept {
    const stack_mark mark{state};
    push_kept(state, kept::objects);
    lua_rawgetp(state, -1, &target);
    return entry_at<object_entry>(state, -1);
}

void release_value(frame& here, box& ending) noexcept {
    lua_State* const state = here.state;
    std::vector<const any_object*> waiting;
    const auto release = [&](box& each) {
        if (const auto* const owner = entry_as<object_entry>(each.item)) {
            waiting.insert(waiting.end(), owner->owned.begin(), owner->owned.end());
        }
        here.home.release(state, each);
    };
    release(ending);
    while (!waiting.empty()) {
        const auto found = here.home.senders.find(waiting.back());
        waiting.pop_back();
        const stack_mark mark{state};
        if (found == here.home.senders.end() || !open_cell(state, *found->second)) {
            continue;
        }
        if (found->second->is_spared && found->second->handle.use_count() == 1) {
            release(*box_at(state, -2));
        } else {
            pin(state, *found->second);
        }
    }
}

void release_object(frame& here, const any_object& target) noexcept {
    const ref<const any_object> alive{&target};
    for (const bool is_const : {false, true}) {
        const stack_mark mark{here.state};
        if (bool is_cached = false;
            box* const found = find_value(here, target, is_const, is_cached)) {
            release_value(here, *found);
        }
    }
}

void release_unregistered_objects(frame& here) {
    // A finalizer may keep its value, which can then be found again.
    lua_gc(here.state, LUA_GCCOLLECT);
    for (const ref<any_object>& each : here.home.objects()) {
        if (here.home.types->find(type_of(*each)) == nullptr) {
            release_object(here, *each);
        }
    }
    // Values that await their finalizers can no longer be found, but still own their objects.
    lua_gc(here.state, LUA_GCCOLLECT);
}

} // namespace keel::inline KEEL_ABI::lua::detail
