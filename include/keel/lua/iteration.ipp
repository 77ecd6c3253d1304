#pragma once

#include <keel/lua/iteration.hpp>

#include <keel/lua/entries.hpp>
#include <keel/lua/guard.hpp>
#include <keel/lua/indexing.hpp>
#include <keel/lua/places.hpp>
#include <keel/lua/stack.hpp>
#include <keel/lua/to_lua.hpp>

#include <cstddef>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes the key that a step stands for.
inline result<void> push_key(frame& here, const holder& whole, const step& next) {
    if (next.what != step::by::index) {
        return push_value(here, next.key);
    }
    if (whole.details.what == cursor::kind::map) {
        return whole.place.key_at(next.index).get().and_then([&](const value& key) {
            return push_value(here, key);
        });
    }
    lua_pushinteger(here.state, static_cast<lua_Integer>(next.index) + 1);
    return {};
}

/// Whether a loop goes by its list of keys. Only an index tells a multimap's entries apart.
inline bool goes_by_keys(const holder& whole) noexcept {
    return whole.details.has_unique_keys || whole.is_set();
}

/// Gives the next key and value of the iterator that is the first argument.
inline result<int> next_pair(frame& here) {
    lua_State* const state = here.state;
    auto* const loop = here.self<iterator_entry>();
    if (loop == nullptr) {
        return unexpected(state, 1, "the state of a pairs loop");
    }
    lua_settop(state, 1);
    lua_getiuservalue(state, 1, box::owner);
    const result<holder> whole = holder_at(here, 2);
    if (!whole) {
        return whole.error();
    }
    const bool has_keys = goes_by_keys(*whole);
    while (loop->next < (has_keys ? loop->keys.size() : whole->place.size())) {
        step next{.index = loop->next++};
        if (has_keys) {
            next = {.what = step::by::key, .key = loop->keys[next.index]};
        } else if (whole->has_fields()) {
            next = {.what = step::by::name, .key = whole->place.name_at(next.index)};
        }
        if (has_keys && !whole->place.at_key(next.key)) {
            continue;
        }
        lua_settop(state, 2);
        if (const result<void> pushed = push_key(here, *whole, next); !pushed) {
            return pushed.error();
        }
        if (lua_isnil(state, 3)) {
            continue; // The key is an empty handle, which would end the loop.
        }
        const bool is_multimap = whole->details.has_keys && !has_keys;
        const result<void> pushed = whole->is_set()
                                        ? push_value(here, true)
                                        : push_inside(here, *whole, next, is_multimap ? 0 : 3);
        return pushed ? result<int>{2} : pushed.error();
    }
    return 0;
}

result<int> start_pairs(frame& here) {
    const result<holder> whole = holder_at(here, 1);
    const result<void> status = whole ? whole->place.status() : whole.error();
    if (!status) {
        return status.error();
    }
    const use<iterator_entry> loop{new iterator_entry};
    if (goes_by_keys(*whole)) {
        result<compound> keys = whole->place.keys();
        if (!keys) {
            return keys.error();
        }
        loop->keys = std::move(*keys);
        note_memory(here.state, loop->keys.size() * sizeof(value));
    }
    lua_pushcfunction(here.state, &guarded<next_pair>);
    const result<void> pushed = here.home.push_new(here.state, *loop, 1);
    return pushed ? result<int>{2} : pushed.error();
}

} // namespace keel::inline KEEL_ABI::lua::detail
