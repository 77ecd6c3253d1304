#pragma once

#include <keel/core/config.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The row of a list, an array, a tuple, a set or a map. Only its visible elements are read.
KEEL_API void draw_container(sheet& page, const row& shown);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/container_rows.ipp>
#endif
