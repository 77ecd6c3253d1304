#pragma once

// Spells the program's text for a definitions file, so that none of it becomes code, an annotation
// or Markdown.

#include <keel/core/config.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::lua::detail {

/// A line of documentation for each line of the text.
KEEL_API std::string comment_lines(std::string_view text);

/// A string literal.
KEEL_API std::string string_literal(std::string_view text);

/// Whether a script can write the name after a dot.
KEEL_API bool is_identifier(std::string_view name) noexcept;

/// The name with only the characters that a type's name may have: `game.Pool_int`.
KEEL_API std::string type_identifier(std::string_view name);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/annotations.ipp>
#endif
