#pragma once

#include <keel/core/config.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Draws a row of any kind, and the rows inside it if it is open.
KEEL_API void draw_row(sheet& page, row shown);

/// Draws the selected targets: the fields of objects and structs, or else one row.
KEEL_API void draw_selection(sheet& page, const row& top);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/rows.ipp>
#endif
