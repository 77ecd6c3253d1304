#pragma once

#include <keel/core/config.hpp>
#include <keel/inspect/cursor.hpp>

#include <span>
#include <vector>

namespace keel::inline KEEL_ABI::imgui {

/// Makes objects the payload of a drag, as an outliner does. Call it between
/// `ImGui::BeginDragDropSource` and `EndDragDropSource`. It keeps no object alive.
KEEL_API void set_dragged_objects(std::span<const cursor> objects);

/// The dragged objects that are still alive, in the frame when they are dropped on this target.
/// Call it between `ImGui::BeginDragDropTarget` and `EndDragDropTarget`. `flags` are
/// `ImGuiDragDropFlags`.
[[nodiscard]] KEEL_API std::vector<cursor> accept_dragged_objects(int flags = 0);

namespace detail {

/// Whether objects are being dragged. If not, it releases the cursors of the last drag.
KEEL_API bool are_objects_dragged();

/// The objects that are dropped on the last item in this frame.
KEEL_API std::vector<cursor> objects_dropped_on_item();

} // namespace detail

} // namespace keel::inline KEEL_ABI::imgui

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/dragged_objects.ipp>
#endif
