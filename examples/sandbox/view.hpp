#pragma once

// Draws a room with ImGui's draw lists.

#include "game.hpp"

#include <imgui.h>

/// Where a room is on the screen.
struct View {
    /// Fits the room into the rest of the current window, with space for its flow graph below it.
    explicit View(const Room& room);

    [[nodiscard]] ImVec2 to_screen(Vec2 point) const;
    [[nodiscard]] Vec2 to_room(ImVec2 pixel) const;

    /// The pixel of the point (0, 0), and the pixels in a tile.
    Vec2 origin;
    float scale = 1;
};

void draw_room(const View& view, Room& room);
/// Draws the nodes of the flow graph, and every wire.
void draw_wires(const View& view, Room& room);
void draw_outline(const View& view, const Thing& thing);
