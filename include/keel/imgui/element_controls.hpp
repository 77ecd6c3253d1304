#pragma once

// Removes and reorders the element that a row shows.

#include <keel/core/config.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Lets the last item, which is the element's label, be dragged onto another of its list.
KEEL_API void drag_element(sheet& page, const row& shown);

/// Adds the items of the label's menu.
KEEL_API void element_menu(sheet& page, const row& shown);

/// The button at the end of the row.
KEEL_API void remove_button(sheet& page, const row& shown);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/element_controls.ipp>
#endif
