#pragma once

// The rows that have one of the user's widgets.

#include <keel/core/config.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>
#include <keel/imgui/widgets.hpp>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The user's widget for the row, or null.
KEEL_API const widgets::draw_function* find_widget(const sheet& page, const row& shown);

KEEL_API void draw_custom(sheet& page, const row& shown, const widgets::draw_function& draw);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/custom_rows.ipp>
#endif
