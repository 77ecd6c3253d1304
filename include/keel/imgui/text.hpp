#pragma once

// Turns names, values and errors into text that is safe to draw and to edit.

#include <keel/core/config.hpp>
#include <keel/imgui/options.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Stands in a widget whose objects have different values.
inline constexpr const char* mixed_text = "mixed";

/// Text that ImGui can draw on one line: control characters and invalid UTF-8 are written as `\n`
/// or
/// `\x00`. What follows the first `most` bytes becomes "...".
KEEL_API std::string one_line(std::string_view text, std::size_t most = 200);

/// The same, but it keeps line breaks.
KEEL_API std::string paragraph(std::string_view text);

/// Whether ImGui's text box would lose some of it.
KEEL_API bool needs_escapes(std::string_view text);

/// Writes what a text box would lose as `\x00`, and doubles each backslash.
KEEL_API std::string escaped(std::string_view text);

/// Undoes `escaped`. Any other backslash stands for itself.
KEEL_API std::string unescaped(std::string_view text);

/// Whether `text` has `part`, taking ASCII letters of either case as equal.
KEEL_API bool matches(std::string_view text, std::string_view part);

/// A number, a string or an enum as plain text, and anything else as `value::text` prints it.
KEEL_API std::string plain_text(const value& given);

/// "1 item", "2 items".
KEEL_API std::string count_of(std::size_t count, std::string_view noun);

/// The string field `name` of an object or a struct. It is empty if there is none.
KEEL_API std::string name_field_of(const cursor& whole);

/// What to call an object. One without a name is called by its `role`, or else by its class.
KEEL_API std::string name_of(const cursor& object, const options& given,
                             std::string_view role = {});

/// Its name and its class: `front door (Door)`.
KEEL_API std::string title_of(const cursor& object, const options& given,
                              std::string_view role = {});

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/text.ipp>
#endif
