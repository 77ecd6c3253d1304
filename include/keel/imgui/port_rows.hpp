#pragma once

#include <keel/core/config.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The slots and the wires of the row's objects. A document's objects have none to show.
KEEL_API void draw_ports(sheet& page, const row& objects);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/port_rows.ipp>
#endif
