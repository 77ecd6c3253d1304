#pragma once

// Changes the size of a document's list, map or optional, or the alternative of its variant. The
// caller has checked that the value is of that kind.

#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/format/datum_view.hpp>
#include <keel/format/schema.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// How many parts one element takes. A map's entry takes two: its key and its value.
inline std::size_t parts_per_element(const saved_type& type) noexcept {
    return type.code == type_code::map ? 2 : 1;
}

/// Adds a blank element at the end. False, with nothing changed, if that would be too large.
[[nodiscard]] KEEL_API bool append_blank(datum_view container);

/// Afterwards, the element of a list that was at `from` is at `to`. Both must be in the list.
KEEL_API void move_element(datum_view list, std::size_t from, std::size_t to);

/// `index` must be that of an element.
KEEL_API void erase_element(datum_view container, std::size_t index);

/// Gives a variant a blank value of the alternative at `index`. False, with nothing changed, if
/// that would be too large.
[[nodiscard]] KEEL_API bool choose_blank(datum_view variant, std::size_t index);

/// The error for a blank value that would be too large.
KEEL_COLD KEEL_API error blank_too_large();

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/document/containers.ipp>
#endif
