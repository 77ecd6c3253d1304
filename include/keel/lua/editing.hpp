#pragma once

// Writes inside a `holder`. A `key` or a `given` is an index on Lua's stack.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/entries.hpp>
#include <keel/lua/places.hpp>
#include <keel/value/value.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::lua::detail {

/// Does `whole[key] = given`.
KEEL_API result<void> write_at(frame& here, const holder& whole, int key, int given);

/// The error for an index of a list that is not from 1 to `last`.
KEEL_COLD KEEL_API error outside_of(std::size_t last);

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
#include <keel/lua/editing.ipp>
#endif
