#pragma once

// Prints numbers for the text form.

#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// The room that `write_numbers` needs for each number.
inline constexpr std::size_t number_room = 48;

/// Writes `count` numbers of one type, with a comma and a space between them, and returns the end.
/// They are given as their saved bytes, and there must be at least one.
///
/// A real number gets the fewest digits that read back the same. JSON has no numbers for infinity
/// and NaN, so those become strings.
KEEL_API char* write_numbers(char* out, type_code code, const std::byte* bytes, std::size_t count);

/// Writes one integer, and returns the end. It needs `number_room` too.
KEEL_API char* write_signed(char* out, std::int64_t number) noexcept;

/// One number, as `write_numbers` spells it.
KEEL_API std::string number_text(type_code code, const std::byte* bytes);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/number_printing.ipp>
#endif
