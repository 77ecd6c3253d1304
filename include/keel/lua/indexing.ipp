#pragma once

#include <keel/lua/indexing.hpp>

#include <keel/inspect/type_details.hpp>
#include <keel/lua/from_lua.hpp>
#include <keel/lua/guard.hpp>
#include <keel/lua/stack.hpp>
#include <keel/lua/to_lua.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

/// Whether a key means the same place for as long as it is remembered. A table may change.
inline bool is_lasting_key(lua_State* state, int key) noexcept {
    return key != 0 && !lua_isnoneornil(state, key) && !lua_istable(state, key) &&
           entry_at<part_entry>(state, key) == nullptr;
}

void push_remembered(lua_State* state, int owner, int key) noexcept {
    if (lua_getiuservalue(state, owner, box::parts) == LUA_TTABLE && key != 0) {
        lua_pushvalue(state, key);
        lua_rawget(state, -2);
    } else {
        lua_pushnil(state);
    }
    lua_remove(state, -2);
    // A setter may have moved the element, and its reference with it.
    if (const auto* const part = entry_at<part_entry>(state, -1);
        part != nullptr && part->parent && part->from_parent.what == step::by::index &&
        static_cast<lua_Unsigned>(lua_tointeger(state, key)) - 1 != index_of(*part)) {
        lua_pop(state, 1);
        lua_pushnil(state);
    }
}

result<void> shift_references(lua_State* state, int list, std::size_t index, bool is_inserted) {
    const stack_mark mark{state};
    if (lua_getiuservalue(state, list, box::parts) != LUA_TTABLE) {
        return {};
    }
    bool has_moved = false;
    for (lua_pushnil(state); lua_next(state, -2) != 0; lua_pop(state, 1)) {
        auto* const part = entry_at<part_entry>(state, -1);
        const std::size_t old = part != nullptr && part->parent ? index_of(*part) : step::nowhere;
        if (old != step::nowhere && old >= index) {
            part->from_parent.index = is_inserted    ? old + 1
                                      : old != index ? old - 1
                                                     : step::nowhere;
            part->is_shifted = has_moved = true;
        }
    }
    if (!has_moved) {
        return {};
    }
    lua_pushvalue(state, list);
    return protect(state, 2, 0, [](lua_State* inner) {
        new_weak_table(inner, "v");
        for (lua_pushnil(inner); lua_next(inner, 1) != 0; lua_pop(inner, 1)) {
            const auto* const part = entry_at<part_entry>(inner, -1);
            if (part != nullptr && part->parent && index_of(*part) != step::nowhere) {
                lua_pushvalue(inner, -1);
                lua_rawseti(inner, 3, static_cast<lua_Integer>(index_of(*part)) + 1);
            }
        }
        lua_setiuservalue(inner, 2, box::parts);
    });
}

result<void> remember(lua_State* state, int owner, int key) {
    if (!is_lasting_key(state, key)) {
        return {};
    }
    lua_pushvalue(state, owner);
    lua_pushvalue(state, key);
    lua_pushvalue(state, -3);
    return protect(state, 3, 0, [](lua_State* inner) {
        if (lua_getiuservalue(inner, 1, box::parts) != LUA_TTABLE) {
            lua_pop(inner, 1);
            new_weak_table(inner, "v");
            lua_pushvalue(inner, -1);
            lua_setiuservalue(inner, 1, box::parts);
        }
        lua_replace(inner, 1);
        lua_rawset(inner, 1);
    });
}

result<step> step_for(frame& here, const holder& whole, int key) {
    if (whole.has_fields()) {
        return name_at(here.state, key).transform([](std::string_view name) {
            return step{.what = step::by::name, .key = name};
        });
    }
    if (whole.details.has_keys) {
        const result<value> exact = exact_value_at(here, key, whole.details.saved_as.parts()[0]);
        if (!exact) {
            return whole.located(exact.error());
        }
        if (lua_type(here.state, key) == LUA_TNUMBER && lua_rawequal(here.state, key, key) == 0) {
            return whole.located(failure(errc::bad_value, {"a key cannot be NaN"}));
        }
        return step{.what = step::by::key, .key = *exact};
    }
    int is_whole = 0;
    const lua_Integer number = lua_tointegerx(here.state, key, &is_whole);
    if (is_whole == 0 || lua_type(here.state, key) != LUA_TNUMBER) {
        return whole.located(unexpected(here.state, key, "an integer as the index"));
    }
    const auto index = static_cast<lua_Unsigned>(number) - 1;
    return step{.index = number >= 1 && index < step::nowhere ? static_cast<std::size_t>(index)
                                                              : step::nowhere};
}

inline bool is_part(cursor::kind what) noexcept {
    return what == cursor::kind::list || what == cursor::kind::map || what == cursor::kind::tuple ||
           what == cursor::kind::record;
}

/// Pushes the reference that is remembered under `key`, if that still leads to the same.
inline bool push_known_part(lua_State* state, const holder& whole, int key) {
    stack_mark mark{state};
    push_remembered(state, whole.index, key);
    const use<part_entry> known{entry_at<part_entry>(state, -1)};
    if (!known || known->old_root == known.get() ||
        cursor{place_of(*known)}.what() != known->what) {
        return false;
    }
    mark.keep_top();
    return true;
}

/// Pushes a new reference to `inside`, whose kind is `what`.
inline result<void> push_new_part(frame& here, const holder& whole, const step& next, cursor inside,
                                  cursor::kind what, const bound_member* member) {
    const use<part_entry> made{new part_entry};
    made->depth = whole.part ? whole.part->depth + 1 : 1;
    if (made->depth > most_levels) {
        return too_deep();
    }
    made->what = what;
    made->size_guess = what == cursor::kind::record ? 0 : inside.size() * sizeof(value);
    made->place = std::move(inside);
    made->member = member;
    made->parent = whole.part;
    made->from_parent = next;
    made->old_root = whole.old_root;
    made->parent_version = whole.version;
    return here.home.push_new(here.state, *made, whole.index);
}

/// Whether a container has what the step names.
inline bool contains(const holder& whole, const step& next) {
    return next.what == step::by::key ? static_cast<bool>(whole.place.at_key(next.key))
                                      : next.index < whole.place.size();
}

result<void> push_inside(frame& here, const holder& whole, const step& next, int key) {
    using kind = cursor::kind;
    if (push_known_part(here.state, whole, key)) {
        return {};
    }
    cursor inside = take_step(whole.place, next);
    kind what = inside.what();
    const bool is_wrapped = what == kind::optional || what == kind::variant;
    if (is_wrapped ? !unwrap(inside)
                   : what == kind::none && !whole.has_fields() && !contains(whole, next)) {
        lua_pushnil(here.state);
        return {};
    }
    what = is_wrapped ? inside.what() : what;
    if (!is_part(what) || (what == kind::record && inside.is_link())) {
        const result<value> copy = inside.get();
        return copy ? push_value(here, *copy) : whole.located(copy.error(), &next);
    }
    const bound_member* const member =
        !is_wrapped && whole.has_fields() && whole.members != nullptr
            ? member_named(*whole.members, *next.key.get_if<std::string>())
            : nullptr;
    const result<void> pushed = push_new_part(here, whole, next, std::move(inside), what, member);
    return pushed ? remember(here.state, whole.index, key) : pushed;
}

result<void> read_at(frame& here, const holder& whole, int key) {
    const bool is_nil_key = whole.details.has_keys && lua_isnil(here.state, key);
    const result<step> next = is_nil_key ? step{} : step_for(here, whole, key);
    if (!next) {
        return next.error();
    }
    if (!is_nil_key && !whole.is_set()) {
        return push_inside(here, whole, *next, key);
    }
    return push_value(here, !is_nil_key && contains(whole, *next) ? value{true} : value{});
}

} // namespace keel::inline KEEL_ABI::lua::detail
