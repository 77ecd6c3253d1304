#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/json/tape.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Parses JSON, which may have comments and trailing commas. The text must outlive the tape.
///
/// It needs little stack at any depth. `depth_limit` protects the code that walks the tape
/// afterwards.
[[nodiscard]] KEEL_API result<json_tape> parse_json(std::string_view text, std::size_t depth_limit);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/json_reader.ipp>
#endif
