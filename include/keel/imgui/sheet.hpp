#pragma once

#include <keel/core/config.hpp>
#include <keel/imgui/editor.hpp>
#include <keel/imgui/element_window.hpp>
#include <keel/imgui/object_walk.hpp>
#include <keel/imgui/options.hpp>
#include <keel/imgui/override_cache.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/row_clipper.hpp>
#include <keel/inspect/cursor.hpp>

#include <string>
#include <unordered_map>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// What a panel remembers of one row while the same objects are selected.
struct row_memory {
    row_clipper clipper;
    element_window window;
    /// Values that a person is filling in: a new key, a slot's arguments or a wire's constants.
    std::vector<cursor> drafts;
    /// Of a new wire: its target, the slot, and which of that slot's arguments are constants.
    cursor wire_target;
    std::string wire_slot;
    std::vector<bool> is_constant;
};

/// All that a panel keeps from frame to frame. It keeps no object alive.
struct panel_state {
    editor edits;
    override_cache overrides;
    /// The rows that have been opened or closed. This outlasts the selection.
    std::unordered_map<row_key, bool> is_open;
    std::unordered_map<row_key, row_memory> rows;
    /// The share of the width that the labels have.
    float label_share = 0.38F;

    /// Of the one list that is open: its filter, and the asset keys or the objects that it offers.
    std::string filter;
    std::vector<std::string> asset_keys;
    object_search search;

    /// A hash of the targets in the last frame, and that frame's number.
    row_key selection = 0;
    int frame = 0;
};

/// A panel while it is being drawn.
struct sheet {
    panel_state& state;
    const options& given;
    /// Draws a row of any kind. Through this, each kind of row can have the others inside it.
    void (*draw_row)(sheet&, row);

    /// Screen positions: the panel's edges, and where the values start.
    float left = 0;
    float right = 0;
    float values = 0;
};

} // namespace keel::inline KEEL_ABI::imgui::detail
