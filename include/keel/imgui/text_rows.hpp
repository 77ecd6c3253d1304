#pragma once

// The rows of strings, asset keys and links, and the text box that numbers use too.

#include <keel/core/config.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>

#include <optional>
#include <string>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The text of a number, a string or an enum, or nothing if the targets differ.
KEEL_API std::optional<std::string> common_text(const row& shown);

/// How a text box writes to its targets.
enum class text_use {
    /// With each key that is typed.
    each_key,
    /// When it is left, because the start of a number, a key or an address is another value.
    when_left,
};

/// A text box for all the row's targets. `text` is what `common_text` gave.
KEEL_API void draw_text_box(sheet& page, const row& shown, const std::optional<std::string>& text,
                            text_use use, float width, int lines = 1);

/// Whether the text box in ImGui's present scope is being typed in.
KEEL_API bool is_typing(const sheet& page);

KEEL_API void draw_string(sheet& page, const row& shown);
KEEL_API void draw_asset(sheet& page, const row& shown);
KEEL_API void draw_link(sheet& page, const row& shown);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/text_rows.ipp>
#endif
