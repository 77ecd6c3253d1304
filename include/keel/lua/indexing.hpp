#pragma once

// Reads inside a `holder`. A `key` is an index on Lua's stack.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/entries.hpp>
#include <keel/lua/places.hpp>

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes the value that the userdata at `owner` remembers under `key`, or else nil.
KEEL_API void push_remembered(lua_State* state, int owner, int key) noexcept;

/// Lets the userdata at `owner` remember the value on top under `key`, while that lives.
KEEL_API result<void> remember(lua_State* state, int owner, int key);

/// The step that a key stands for. In a list, the index may be past the end.
KEEL_API result<step> step_for(frame& here, const holder& whole, int key);

/// Pushes what one step leads to: a reference if that is a struct or a container, and else a copy.
/// It is nil if a container has nothing there.
/// The reference is remembered under `key`, unless that is zero.
KEEL_API result<void> push_inside(frame& here, const holder& whole, const step& next, int key);

/// Pushes `whole[key]`.
KEEL_API result<void> read_at(frame& here, const holder& whole, int key);

/// Keeps the references into the list at `list` with their elements, after one has been inserted or
/// removed at `index`.
KEEL_API result<void> shift_references(lua_State* state, int list, std::size_t index,
                                       bool is_inserted);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/indexing.ipp>
#endif
