#pragma once

#include <keel/core/config.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Draws the line that names the prefab of the row's objects, if they have one. An object that is
/// shown inside another has this line only if it is the root of an instance.
KEEL_API void draw_prefab_row(sheet& page, const row& objects);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/prefab_row.ipp>
#endif
