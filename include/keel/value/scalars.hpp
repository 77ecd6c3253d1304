#pragma once

// Converts among bools, numbers, enums and strings.

#include <keel/codec/encoder.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// A scalar converted to a string. A real number gets the fewest digits that read back the same.
KEEL_API std::string scalar_text(const shape& type, const leaf& source);

/// Finds the number that a scalar stands for in `to`, which is a bool, a number or an enum. It does
/// not check that the number fits.
KEEL_API result<void> number_for(const shape& from, const leaf& source, const shape& to,
                                 any_number& number);

/// Writes one scalar in the saved form of another type, or fails if the value does not fit.
KEEL_API result<void> write_scalar(encoder& out, part from, const shape& to);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/scalars.ipp>
#endif
