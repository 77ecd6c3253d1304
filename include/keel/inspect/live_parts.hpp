#pragma once

// Finds and changes the parts of the program's maps, sets, optionals and variants, for `live_view`.

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/cursor_path.hpp>
#include <keel/inspect/walker.hpp>
#include <keel/value/value.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// The index of the alternative that a variant holds. For a type that an open variant does not
/// list, it is their number.
KEEL_API std::size_t chosen_alternative(const part& variant);

/// The key or the value of a map's entry, or nothing if there is none at `index`.
KEEL_API part entry_part(const part& map, std::size_t index, bool wants_key);

/// A step to the entry whose key lies at this address. It goes by the key if that can find it.
KEEL_API bool step_by_key(const part& container, const void* key, cursor_step& step);

// The rest work on the value where the walker is.

/// Fails if an edit cannot go by index, because it is made in a copy of a hash table. That may have
/// another order than the one which the caller has seen.
KEEL_API result<void> check_order(const walker& end);

/// Opens the value, and changes it by `edit`.
KEEL_API result<void> change_opened(walker& end, function_ref<result<void>(const part&)> edit);

/// Replaces what an optional or a variant holds. `mark` is what its saved form starts with. Unless
/// `type` is null, a value of that type follows: `given`, or else the default.
KEEL_API result<void> replace_content(walker& end, std::size_t mark, const shape* type,
                                      const value* given);

/// `cursor_view::insert`, for a sequence, a set or a map.
KEEL_API result<cursor_step> insert_in_container(walker& end, std::size_t index, const value* key,
                                                 const value* given);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/live_parts.ipp>
#endif
