#pragma once

#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/number.hpp>
#include <keel/json/tape.hpp>

#include <cstddef>

// Converts a text's numbers to their binary form.

namespace keel::inline KEEL_ABI::detail {

/// Stores up to `count` nodes, from `first` on, as numbers of the type with this `code`, one after
/// another at `place`. It stops at a node that is not a number or does not fit in that type, and
/// returns how many it stored.
[[nodiscard]] KEEL_API std::size_t store_numbers(const json_tape& tape, json_tape::node first,
                                                 std::size_t count, type_code code,
                                                 std::byte* place);

/// Stores a number as the integer type with this `code`. False if it does not fit.
[[nodiscard]] KEEL_API bool store_integer(const any_number& number, type_code code,
                                          std::byte* place) noexcept;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/number_runs.ipp>
#endif
