#pragma once

#include <keel/core/config.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Whether a row has others inside it, and whether those show at first.
enum class arrow { none, closed, open };

/// Whether the row is open.
KEEL_API bool is_open(const sheet& page, const row& shown, arrow at_first = arrow::closed);

/// Where a row's label starts on the screen.
KEEL_API float indent_of(const sheet& page, const row& shown);

/// Draws the label of any row, with its arrow, its tooltip and its menu. True if the row is open.
KEEL_API bool draw_label(sheet& page, const row& shown, arrow at_first);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/label.ipp>
#endif
