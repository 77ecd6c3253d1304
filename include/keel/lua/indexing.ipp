#pragma once

#include <keel/lua/indexing.hpp>

#include <keel/inspect/type_details.hpp>
#include <keel/lua/from_lua.hpp>
#include <keel/lua/guard.hpp>
#include <keel/lua/stack.hpp>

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
            return holder::located(exact.error(), whole.place);
        }
        if (lua_type(here.state, key) == LUA_TNUMBER && lua_rawequal(here.state, key, key) == 0) {
            return holder::located(failure(errc::bad_value, {"a key cannot be NaN"}), whole.place);
        }
        return step{.what = step::by::key, .key = *exact};
    }
    int is_whole = 0;
    const lua_Integer number = lua_tointegerx(here.state, key, &is_whole);
    if (is_whole == 0 || lua_type(here.state, key) != LUA_TNUMBER) {
        return holder::located(unexpected(here.state, key, "an integer as the index"), whole.place);
    }
    constexpr std::size_t nowhere = ~std::size_t{0};
    const auto index = static_cast<lua_Unsigned>(number) - 1;
    return step{.index =
                    number >= 1 && index < nowhere ? static_cast<std::size_t>(index) : nowhere};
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

result<void> push_inside(frame& here, const holder& whole, const step& next, int key) {
    if (push_known_part(here.state, whole, key)) {
        return {};
    }
    cursor inside = take_step(whole.place, next);
    const cursor::kind outer = inside.what();
    if ((outer == cursor::kind::optional || outer == cursor::kind::variant) && !unwrap(inside)) {
        lua_pushnil(here.state);
        return {};
    }
    const cursor::kind what =
        outer == cursor::kind::optional || outer == cursor::kind::variant ? inside.what() : outer;
    if (!is_part(what)) {
        return inside.get().and_then(
            [&](const value& copy) { return here.home.opener.push(here, copy); });
    }
    const use<part_entry> made{new part_entry};
    made->depth = whole.part ? whole.part->depth + 1 : 1;
    if (made->depth > most_levels) {
        return too_deep();
    }
    made->what = what;
    made->size_guess = what == cursor::kind::record ? 0 : inside.size() * sizeof(value);
    made->place = std::move(inside);
    made->parent = whole.part;
    made->from_parent = next;
    made->old_root = whole.old_root;
    if (outer == cursor::kind::record && whole.members != nullptr) {
        made->member = member_named(*whole.members, *next.key.get_if<std::string>());
    }
    const result<void> pushed = here.home.push_new(here.state, *made, whole.index);
    return pushed ? remember(here.state, whole.index, key) : pushed;
}

/// Whether a container has what the step names.
inline bool contains(const holder& whole, const step& next) {
    return next.what == step::by::key ? static_cast<bool>(whole.place.at_key(next.key))
                                      : next.index < whole.place.size();
}

result<void> read_at(frame& here, const holder& whole, int key) {
    if (whole.details.has_keys && lua_isnil(here.state, key)) {
        lua_pushnil(here.state);
        return {};
    }
    const result<step> next = step_for(here, whole, key);
    if (!next) {
        return next.error();
    }
    if (!whole.has_fields() && !contains(whole, *next)) {
        lua_pushnil(here.state);
    } else if (whole.is_set()) {
        lua_pushboolean(here.state, 1);
    } else {
        return push_inside(here, whole, *next, key);
    }
    return {};
}

replacement::replacement(frame& here, const holder& whole, int key, const cursor& place)
    : here_(here) {
    push_remembered(here.state, whole.index, key);
    reference_ = use{entry_at<part_entry>(here.state, -1)};
    lua_pop(here.state, 1);
    if (place.what() >= cursor::kind::ref && (reference_ || place.can_own())) {
        old_ = place.get().value_or(value{});
    }
}

result<void> replacement::finish(const result<void>& edited) {
    if (!edited || !reference_ || !old_.has_value()) {
        return edited;
    }
    keep_old_value(here_.home, *reference_, std::move(old_));
    // Only a collection frees the copy, and Lua does not know how large that is.
    reference_->size_guess = reference_->place.size() * sizeof(value);
    const std::size_t kilobytes = reference_->size_guess / 1024;
    if (kilobytes != 0 && lua_gc(here_.state, LUA_GCISRUNNING) == 1) {
        lua_gc(here_.state, LUA_GCSTEP,
               static_cast<int>(kilobytes < 1'000'000 ? kilobytes : 1'000'000));
    }
    return edited;
}

/// Sets a place that is there.
inline result<void> assign(frame& here, const holder& whole, int key, const cursor& place,
                           int given) {
    const data_type type = place.type();
    const result<value> made = type ? value_at(here, given, type) : place.get();
    if (!made) {
        return holder::located(made.error(), place);
    }
    // A reference that is assigned to its own place goes on referring to that.
    push_remembered(here.state, whole.index, key);
    const bool is_same = lua_rawequal(here.state, -1, given) != 0;
    lua_pop(here.state, 1);
    replacement change{here, whole, is_same ? 0 : key, place};
    return change.finish(place.set(*made));
}

inline result<void> write_entry(frame& here, const holder& whole, const step& next, int key,
                                int given) {
    lua_State* const state = here.state;
    if (whole.is_set() && !lua_isnil(state, given) && !lua_isboolean(state, given)) {
        return holder::located(unexpected(state, given, "true or nil for a set"), whole.place);
    }
    const cursor place = whole.place.at_key(next.key);
    if (whole.is_set() ? lua_toboolean(state, given) == 0 : lua_isnil(state, given)) {
        if (!place) {
            return {};
        }
        replacement change{here, whole, key, place};
        return change.finish(whole.place.erase_key(next.key));
    }
    if (whole.is_set()) {
        return place ? result<void>{} : without_cursor(whole.place.insert_key(next.key));
    }
    if (place) {
        return assign(here, whole, key, place, given);
    }
    const result<value> made = value_at(here, given, whole.details.saved_as.parts()[1]);
    return made ? without_cursor(whole.place.insert_key(next.key, *made))
                : holder::located(made.error(), place);
}

/// Follows Lua's idioms for the end of a list, so that `table.insert` and `table.remove` work.
inline result<void> write_element(frame& here, const holder& whole, std::size_t index, int key,
                                  int given) {
    const cursor& list = whole.place;
    const std::size_t size = list.size();
    const bool is_nil = lua_isnil(here.state, given);
    const bool is_fixed = whole.details.length.has_value();
    if (is_nil && !is_fixed && size != 0 && index == size - 1) {
        replacement change{here, whole, key, list[index]};
        return change.finish(list.erase(index));
    }
    if (index < size) {
        return assign(here, whole, key, list[index], given);
    }
    if (is_nil) {
        // Nothing is there already, unless `table.insert` is moving a last element that is nil.
        const stack_mark mark{here.state};
        const bool moves_nil = index == size && size != 0 &&
                               push_inside(here, whole, {.index = size - 1}, 0) &&
                               lua_isnil(here.state, -1);
        return moves_nil && !is_fixed ? without_cursor(list.append(value{})) : result<void>{};
    }
    if (index > size || is_fixed) {
        return holder::located(
            failure(errc::bad_path,
                    {"the index must be from 1 to ", std::to_string(is_fixed ? size : size + 1)}),
            list);
    }
    const result<value> made = value_at(here, given, whole.details.saved_as.parts()[0]);
    return made ? without_cursor(list.append(*made)) : holder::located(made.error(), list);
}

result<void> write_at(frame& here, const holder& whole, int key, int given) {
    const result<step> next =
        whole.check_current().and_then([&] { return step_for(here, whole, key); });
    if (!next) {
        return next.error();
    }
    if (whole.has_fields()) {
        return assign(here, whole, key, take_step(whole.place, *next), given);
    }
    return whole.details.has_keys ? write_entry(here, whole, *next, key, given)
                                  : write_element(here, whole, next->index, key, given);
}

} // namespace keel::inline KEEL_ABI::lua::detail
