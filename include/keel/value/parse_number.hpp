#pragma once

#include <keel/core/config.hpp>
#include <keel/core/number.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Reads a text that is only decimal digits and fits 32 bits, as nearly every index and key is.
KEEL_API bool parse_digits(std::string_view text, std::uint32_t& number) noexcept;

/// Reads a text that is one number, with any spaces around it. A whole number is read exactly. Any
/// other is rounded to a double, or to a float if `is_float`. The C locale has no effect.
KEEL_API std::optional<any_number> parse_number(std::string_view text, bool is_float = false);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/parse_number.ipp>
#endif
