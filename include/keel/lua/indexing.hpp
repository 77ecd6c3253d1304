#pragma once

// Reads and writes inside a `holder`. A `key` or a `given` is an index on Lua's stack.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/entries.hpp>
#include <keel/lua/places.hpp>
#include <keel/value/value.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes the value that the userdata at `owner` remembers under `key`, or else nil.
KEEL_API void push_remembered(lua_State* state, int owner, int key) noexcept;

/// Lets the userdata at `owner` remember the value on top under `key`, while that lives.
KEEL_API result<void> remember(lua_State* state, int owner, int key);

/// The step that a key stands for. In a list, the index may be past the end.
KEEL_API result<step> step_for(frame& here, const holder& whole, int key);

/// Pushes what one step leads to: a reference if that is a struct or a container, and else a copy.
/// The reference is remembered under `key`, unless that is zero.
KEEL_API result<void> push_inside(frame& here, const holder& whole, const step& next, int key);

/// Pushes `whole[key]`.
KEEL_API result<void> read_at(frame& here, const holder& whole, int key);

/// Does `whole[key] = given`.
KEEL_API result<void> write_at(frame& here, const holder& whole, int key, int given);

/// The outcome of an edit that gives a cursor.
inline result<void> without_cursor(const result<cursor>& added) {
    return added ? result<void>{} : added.error();
}

/// Holds a copy of a value while an edit replaces or removes it.
///
/// So the objects that it owned are destroyed after the edit. Their destructors may fire signals,
/// and a callback must not meet a container that is half changed.
class replacement {
public:
    /// `key` is zero if Lua's reference is to stay with the place.
    KEEL_API replacement(frame& here, const holder& whole, int key, const cursor& place);

    /// After a success, it gives Lua's reference to the place the old value.
    KEEL_API result<void> finish(const result<void>& edited);

private:
    frame& here_;
    use<part_entry> reference_;
    value old_;
};

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/indexing.ipp>
#endif
