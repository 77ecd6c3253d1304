#pragma once

#include <keel/lua/editing.hpp>

#include <keel/inspect/type_details.hpp>
#include <keel/lua/from_lua.hpp>
#include <keel/lua/guard.hpp>
#include <keel/lua/indexing.hpp>
#include <keel/lua/stack.hpp>

#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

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
    reference_->size_guess = reference_->place.size() * sizeof(value);
    note_memory(here_.state, reference_->size_guess);
    return edited;
}

/// Whether a script reads a value of this kind as the same sort of Lua value as that at `index`.
inline bool is_read_as(cursor::kind what, lua_State* state, int index) noexcept {
    using kind = cursor::kind;
    switch (lua_type(state, index)) {
    case LUA_TNUMBER:
        return what == (lua_isinteger(state, index) != 0 ? kind::integer : kind::real);
    case LUA_TSTRING:
        return what == kind::string || what == kind::enumerator;
    default:
        return lua_istable(state, index) && what >= kind::list;
    }
}

/// The value at `given`, for a place. A variant keeps its alternative if it can, because Lua has
/// fewer types: `shape = shape + 1` must not turn a `u8` into an `int`.
inline result<value> value_for(frame& here, const cursor& place, int given) {
    const data_type type = place.type();
    if (!type) {
        return place.get(); // which says why it leads nowhere
    }
    if (details_of(type).what == cursor::kind::variant) {
        const cursor present = place[0];
        const cursor::kind what = present.is_link() ? cursor::kind::string : present.what();
        if (is_read_as(what, here.state, given)) {
            if (result<value> same = exact_value_at(here, given, present.type())) {
                return same;
            }
        }
    }
    return value_at(here, given, type);
}

/// Sets a place that is there.
inline result<void> assign(frame& here, const holder& whole, int key, const cursor& place,
                           int given) {
    const result<value> made = value_for(here, place, given);
    if (!made) {
        return made.error();
    }
    // A reference that is assigned to its own place goes on referring to that.
    push_remembered(here.state, whole.index, key);
    const bool is_same = lua_rawequal(here.state, -1, given) != 0;
    lua_pop(here.state, 1);
    // That is how a swap or `table.sort` moves an element, so nothing of it may stay behind.
    const bool moves_element =
        !whole.has_fields() && entry_at<part_entry>(here.state, given) != nullptr;
    replacement change{here, whole, is_same ? 0 : key, place};
    return change.finish(place.set(*made, {.replaces_whole = moves_element}));
}

inline result<void> write_entry(frame& here, const holder& whole, const step& next, int key,
                                int given) {
    lua_State* const state = here.state;
    if (whole.is_set() && !lua_isnil(state, given) && !lua_isboolean(state, given)) {
        return unexpected(state, given, "true or nil for a set");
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
    return made ? without_cursor(whole.place.insert_key(next.key, *made)) : made.error();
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
        return outside_of(is_fixed ? size : size + 1);
    }
    const result<value> made = value_at(here, given, whole.details.saved_as.parts()[0]);
    return made ? without_cursor(list.append(*made)) : made.error();
}

result<void> write_at(frame& here, const holder& whole, int key, int given) {
    const result<step> next =
        whole.check_current().and_then([&] { return step_for(here, whole, key); });
    if (!next) {
        return next.error();
    }
    result<void> status;
    if (whole.has_fields()) {
        status = assign(here, whole, key, take_step(whole.place, *next), given);
    } else {
        status = whole.details.has_keys ? write_entry(here, whole, *next, key, given)
                                        : write_element(here, whole, next->index, key, given);
    }
    return status ? status : whole.located(status.error(), &*next);
}

error outside_of(std::size_t last) {
    return failure(errc::bad_path, {"the index must be from 1 to ", std::to_string(last)});
}

} // namespace keel::inline KEEL_ABI::lua::detail
