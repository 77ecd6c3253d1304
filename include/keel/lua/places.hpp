#pragma once

// The cursors behind Lua's references into an object.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/inspect/type_details.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/entries.hpp>
#include <keel/value/data_type.hpp>

#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

/// The cursor one step inside `whole`.
KEEL_API cursor take_step(const cursor& whole, const step& next);

/// Goes through optionals and variants. It gives false if one of them is empty.
KEEL_API bool unwrap(cursor& place);

/// The part's cursor. If a script has replaced something around it, that looks into the old value.
KEEL_API const cursor& place_of(part_entry& part);

/// The index that an element's part refers to now.
KEEL_API std::size_t index_of(const part_entry& part) noexcept;

/// Makes a part, and those inside it, refer to a copy of the value that a script has replaced.
///
/// That is how Lua's tables behave, and `a[1], a[2] = a[2], a[1]` would lose an element without it.
KEEL_API void keep_old_value(const binding& home, part_entry& part, value old);

/// A copy of what a part refers to.
KEEL_API result<value> copy_of_part(part_entry& part);

/// An object, a struct or a container that a script is using.
struct holder {
    /// Where its Lua value is on the stack.
    int index = 0;
    cursor place;
    /// For an object, only `what` is set.
    type_details details;
    /// Null for an object.
    use<part_entry> part;
    /// Those of the part when `place` was taken.
    const part_entry* old_root = nullptr;
    std::size_t version = 0;
    /// That of an object, or the `fields` of the part's member. It may be null.
    const std::vector<bound_member>* members = nullptr;

    [[nodiscard]] bool has_fields() const noexcept {
        return details.what == cursor::kind::object || details.what == cursor::kind::record;
    }

    [[nodiscard]] bool is_set() const noexcept {
        return details.has_keys && details.what != cursor::kind::map;
    }

    /// Fails with the reason if it is inside an old value.
    [[nodiscard]] KEEL_API result<void> check_current() const;

    /// The error with this place as its path, and then the step `next` if that is not null. Indices
    /// count from 1, as the script's do.
    [[nodiscard]] KEEL_COLD KEEL_API error located(error problem, const step* next = nullptr) const;
};

/// The holder at `index`. It fails if something else is there, or if its place is gone.
KEEL_API result<holder> holder_at(frame& here, int index);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/places.ipp>
#endif
