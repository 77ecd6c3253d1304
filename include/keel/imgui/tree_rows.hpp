#pragma once

// What one row of an outliner shows.

#include <keel/core/config.hpp>
#include <keel/imgui/object_walk.hpp>
#include <keel/imgui/options.hpp>
#include <keel/imgui/tree.hpp>
#include <keel/inspect/cursor.hpp>

#include <imgui.h>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Whether the row can be opened. One that closes a short ring cannot.
KEEL_API bool has_children(const tree::entry& row);

/// The row's object, with the one whose branch it is in.
KEEL_API held_object held_object_of(const tree::entry& row);

/// If the last item's object is the root of an instance, this tags the end of its row and gives it
/// a tooltip with the prefab's key. It returns how far the row's names may reach.
KEEL_API float draw_prefab_tag(ImVec2 start, float right, const cursor& node);

/// Draws an object's name and class, or a group's path. It adds no item.
KEEL_API void paint_names(ImVec2 start, float right, const held_object& found,
                          const options& given);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/tree_rows.ipp>
#endif
