#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function.hpp>
#include <keel/imgui/label.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Draws a row's line: the label, a check box for each optional, the value, any button that removes
/// it, and any message below. `draw_value` gets the width that is left. True if the row is open.
KEEL_API bool draw_line(sheet& page, const row& shown, arrow at_first,
                        const std::function<void(float width)>& draw_value);

/// A line whose value is only some dim text.
KEEL_API bool draw_text_line(sheet& page, const row& shown, arrow at_first, std::string_view text);

/// A line on a band, which the rows of one kind follow. True if it is open.
KEEL_API bool draw_heading(sheet& page, const row& shown, arrow at_first,
                           std::string_view text = {});

/// Draws the message that has this key, if there is one. A click dismisses it.
KEEL_API void draw_message(sheet& page, row_key key, float left);

/// Continues the line after a small gap.
KEEL_API void same_line();

/// A width, less the room for a square button after it.
KEEL_API float less_button(float width);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/line.ipp>
#endif
