#pragma once

// The marks on the labels of overridden rows, and the menu items that act on overrides.

#include <keel/core/config.hpp>
#include <keel/imgui/override_cache.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>

#include <imgui.h>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Whether the row shows a saved value or a signal, and some object of it is in an instance.
KEEL_API bool can_override(const sheet& page, const row& shown);

/// The strongest mark that any of the row's targets has.
KEEL_API override_mark mark_of(const sheet& page, const row& shown);

/// Draws a mark on the last item, whose text starts at the height `top` and may reach `right`. It
/// returns how far that text may now reach.
KEEL_API float paint_mark(override_mark mark, float top, float right);

/// Revert, Apply to prefab and Pin, for a row that `can_override`.
KEEL_API void override_menu(sheet& page, const row& shown, override_mark mark);

/// Revert all, Apply all and Unpack, for a row of objects.
KEEL_API void instance_menu(sheet& page, const row& objects, bool has_root);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/override_controls.ipp>
#endif
