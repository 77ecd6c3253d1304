#pragma once

#include <keel/lua/metatables.hpp>

#include <keel/core/nearest.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/calls.hpp>
#include <keel/lua/collection.hpp>
#include <keel/lua/editing.hpp>
#include <keel/lua/guard.hpp>
#include <keel/lua/indexing.hpp>
#include <keel/lua/iteration.hpp>
#include <keel/lua/places.hpp>
#include <keel/lua/scalars.hpp>
#include <keel/lua/signals.hpp>
#include <keel/lua/stack.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::lua::detail {

// An object's `__index` and `__newindex` have one upvalue: a table with the function of each slot,
// and the address of the `bound_member` of each field and signal.

/// The member that the second argument names, as the catalog has the class now.
inline result<const bound_member*> search_member(frame& here) {
    const auto* const self = here.self<object_entry>();
    if (self == nullptr) {
        return unexpected(here.state, 1, "an object");
    }
    return name_at(here.state, 2)
        .and_then([&](std::string_view name) -> result<const bound_member*> {
            const class_record& record = here.home.record_of(*self->handle);
            const bound_member* const found = member_named(record.members, name);
            return found != nullptr ? result<const bound_member*>{found}
                                    : no_such_member(record, name);
        });
}

inline void push_slot_function(lua_State* state, const bound_member& slot) {
    lua_pushlightuserdata(state, const_cast<bound_member*>(&slot));
    lua_pushcclosure(state, &call_slot, 1);
}

/// `object[key]`, for all but a field with a shortcut. `member` may be null.
KEEL_NOINLINE inline result<int> read_other_member(frame& here, const bound_member* member) {
    if (member == nullptr || here.self<object_entry>() == nullptr) {
        const result<const bound_member*> found = search_member(here);
        if (!found) {
            return found.error();
        }
        member = *found;
    }
    if (member->kind == member_kind::slot) {
        return one_result(protect(
            here.state, 0, 1, [member](lua_State* inner) { push_slot_function(inner, *member); }));
    }
    if (member->kind == member_kind::signal) {
        return one_result(push_signal(here, member->name));
    }
    // A field is always there, so a reference to it needs no check.
    push_remembered(here.state, 1, 2);
    if (const auto* const known = entry_at<part_entry>(here.state, -1);
        known != nullptr && known->member == member) {
        return 1;
    }
    return one_result(
        holder_at(here, 1).and_then([&](const holder& whole) { return read_at(here, whole, 2); }));
}

KEEL_ALWAYS_INLINE result<int> read_member(frame& here) {
    const auto* const member = static_cast<const bound_member*>(lua_touserdata(here.state, -1));
    const auto* const self = here.self<object_entry>();
    if (member != nullptr && self != nullptr && member->shortcut) [[likely]] {
        return push_field(here, *member, *self->handle);
    }
    return read_other_member(here, member);
}

inline int index_object(lua_State* state) {
    lua_pushvalue(state, 2);
    return lua_rawget(state, lua_upvalueindex(1)) == LUA_TFUNCTION ? 1
                                                                   : guarded<read_member>(state);
}

/// `whole[key] = given`, by the general way.
inline result<int> write_inside(frame& here) {
    lua_settop(here.state, 3);
    return no_result(holder_at(here, 1).and_then(
        [&](const holder& whole) { return write_at(here, whole, 2, 3); }));
}

KEEL_NOINLINE inline result<int> write_other_member(frame& here) {
    const result<const bound_member*> member = search_member(here);
    if (!member) {
        return member.error();
    }
    if ((*member)->kind != member_kind::field) {
        return failure(errc::not_writable,
                       {(*member)->name, " is not a field, so it cannot be assigned"});
    }
    return write_inside(here);
}

KEEL_ALWAYS_INLINE result<int> write_member(frame& here) {
    lua_State* const state = here.state;
    lua_pushvalue(state, 2);
    lua_rawget(state, lua_upvalueindex(1));
    const auto* const member = static_cast<const bound_member*>(lua_touserdata(state, -1));
    auto* const self = here.self<object_entry>();
    if (result<void> status; member != nullptr && self != nullptr && !self->is_const &&
                             set_field(state, 3, *member, here.lend(*self), status)) [[likely]] {
        return no_result(status);
    }
    lua_pop(state, 1);
    return write_other_member(here);
}

/// The field of a struct that the first two arguments name, if it has a shortcut. It also gives the
/// object that the shortcut starts at.
inline const bound_member* shortcut_in_part(frame& here, ref<any_object>& owner) {
    auto* const self = here.self<part_entry>();
    if (self == nullptr || self->member == nullptr || lua_type(here.state, 2) != LUA_TSTRING) {
        return nullptr;
    }
    owner = place_of(*self).owner();
    const bound_member* const field =
        owner && self->member != nullptr
            ? member_named(self->member->fields, text_at(here.state, 2))
            : nullptr;
    return field != nullptr && field->shortcut ? field : nullptr;
}

inline result<int> read_in_part(frame& here) {
    ref<any_object> owner;
    if (const bound_member* const field = shortcut_in_part(here, owner)) {
        return push_field(here, *field, *owner);
    }
    lua_settop(here.state, 2);
    return one_result(
        holder_at(here, 1).and_then([&](const holder& whole) { return read_at(here, whole, 2); }));
}

inline result<int> write_in_part(frame& here) {
    ref<any_object> owner;
    const bound_member* const field = shortcut_in_part(here, owner);
    if (result<void> status; field != nullptr && set_field(here.state, 3, *field, *owner, status)) {
        return no_result(status);
    }
    return write_inside(here);
}

inline result<int> length_of(frame& here) {
    const result<holder> whole = holder_at(here, 1);
    if (!whole) {
        return whole.error();
    }
    if (whole->has_fields()) {
        return failure(errc::wrong_type, {"a ", whole->place.type_name(), " has no length"});
    }
    lua_pushinteger(here.state, static_cast<lua_Integer>(whole->place.size()));
    return 1;
}

/// A const view equals its object, and two references to one place are equal.
inline result<int> are_equal(frame& here) {
    bool is_same = false;
    if (const auto* const left = here.self<object_entry>()) {
        const auto* const right = entry_at<object_entry>(here.state, 2);
        is_same = right != nullptr && left->handle.get() == right->handle.get();
    } else if (const result<holder> first = holder_at(here, 1)) {
        const result<holder> second = holder_at(here, 2);
        is_same = second && first->place == second->place;
    }
    lua_pushboolean(here.state, is_same ? 1 : 0);
    return 1;
}

inline result<int> print_part(frame& here) {
    const result<value> copy =
        holder_at(here, 1).and_then([](const holder& whole) { return whole.place.get(); });
    return one_result(push_text(here.state, copy ? copy->text() : copy.error().message()));
}

/// The `__index` of a table of methods, so that a misspelt one gets a hint.
inline result<int> no_such_method(frame& here) {
    lua_State* const state = here.state;
    const result<std::string_view> name = name_at(state, 2);
    if (!name || !lua_istable(state, 1)) {
        return name ? unexpected(state, 1, "a table") : name.error();
    }
    nearest_name nearest{*name};
    for (lua_pushnil(state); lua_next(state, 1) != 0; lua_pop(state, 1)) {
        if (lua_type(state, -2) == LUA_TSTRING) {
            nearest.offer(text_at(state, -2));
        }
    }
    return failure(errc::unknown_name, {"there is no function ", *name, nearest.hint()});
}

inline void set_function(lua_State* state, const char* name, lua_CFunction function) {
    lua_pushcfunction(state, function);
    lua_setfield(state, -2, name);
}

void new_function_table(lua_State* state) {
    lua_newtable(state);
    lua_createtable(state, 0, 1);
    set_function(state, "__index", &guarded<no_such_method>);
    lua_setmetatable(state, -2);
}

inline void add_members(lua_State* state, const class_record& record) {
    lua_createtable(state, 0, static_cast<int>(2 * record.members.size()));
    // Backwards, so that the first member of a name is the one that stays.
    for (std::size_t left = record.members.size(); left != 0; --left) {
        const bound_member& each = record.members[left - 1];
        lua_pushlstring(state, each.name.data(), each.name.size());
        if (each.kind == member_kind::slot) {
            push_slot_function(state, each);
        } else {
            lua_pushlightuserdata(state, const_cast<bound_member*>(&each));
        }
        lua_rawset(state, -3);
    }
    lua_pushvalue(state, -1);
    lua_pushcclosure(state, &index_object, 1);
    lua_setfield(state, -3, "__index");
    lua_pushcclosure(state, &guarded<write_member>, 1);
    lua_setfield(state, -2, "__newindex");
}

void fill_metatable(lua_State* state, entry_kind kind, const class_record* record) {
    const char* name = "keel.value";
    if (kind == entry_kind::object) {
        name = record->name.c_str();
        add_members(state, *record);
    } else if (kind == entry_kind::part) {
        set_function(state, "__index", &guarded<read_in_part>);
        set_function(state, "__newindex", &guarded<write_in_part>);
        set_function(state, "__len", &guarded<length_of>);
        set_function(state, "__tostring", &guarded<print_part>);
    } else if (kind == entry_kind::signal) {
        name = "keel.signal";
        new_function_table(state);
        add_signal_methods(state);
        lua_setfield(state, -2, "__index");
    } else if (kind == entry_kind::connection) {
        name = "keel.connection";
        new_function_table(state);
        add_connection_methods(state);
        lua_getfield(state, -1, "disconnect");
        lua_setfield(state, -3, "__close");
        lua_setfield(state, -2, "__index");
    }
    if (kind == entry_kind::object || kind == entry_kind::part) {
        set_function(state, "__pairs", &guarded<start_pairs>);
        set_function(state, "__eq", &guarded<are_equal>);
    }
    set_function(state, "__gc", &finalize_box);
    lua_pushstring(state, name);
    lua_setfield(state, -2, "__name");
    lua_pushboolean(state, 0);
    lua_setfield(state, -2, "__metatable");
}

} // namespace keel::inline KEEL_ABI::lua::detail
