#pragma once

#include <keel/catalog/member_info.hpp>
#include <keel/core/config.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>
#include <keel/inspect/cursor.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The signals and slots of an object's class.
KEEL_API std::vector<member_info> ports_of(const cursor& object);

/// "1: f32". C++ does not give the names of parameters.
KEEL_API std::string parameter_label(const member_info& port, std::size_t index);

/// A row for each signal among the ports, with its wires and a form for a new one. Then the wires
/// that lead to the object.
KEEL_API void draw_wires(sheet& page, const row& objects, std::span<const member_info> ports);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/wire_rows.ipp>
#endif
