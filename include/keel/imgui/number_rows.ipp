#pragma once

#include <keel/imgui/number_rows.hpp>

#include <keel/imgui/controls.hpp>
#include <keel/imgui/line.hpp>
#include <keel/imgui/numbers.hpp>
#include <keel/imgui/text_rows.hpp>

#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Turns the mouse's movement into the gesture's next change.
inline void follow_drag(gesture& drag, const number_scale& scale, float left, float width) {
    // This is zero until the mouse has moved further than it does in a click.
    const ImVec2 moved = ImGui::GetMouseDragDelta(ImGuiMouseButton_Left);
    drag.has_moved = drag.has_moved || moved.x != 0 || moved.y != 0;
    if (moved.x == drag.distance) {
        return;
    }
    const ImGuiIO& input = ImGui::GetIO();
    drag.offset += (moved.x - drag.distance) * (input.KeyShift ? 10.0 : input.KeyAlt ? 0.1 : 1.0);
    drag.distance = moved.x;
    drag.change = [scale, pixels = drag.offset, fraction = (input.MousePos.x - left) / width](
                      const value& original, const cursor&) -> result<value> {
        return scale.is_slider() ? scale.at_fraction(fraction) : scale.dragged(original, pixels);
    };
}

/// Draws an invisible button that is dragged. True if it was only clicked.
inline bool drag_area(sheet& page, const row& shown, const number_scale& scale, float width) {
    constexpr const char* id = "##drag";
    const float left = ImGui::GetCursorScreenPos().x;
    const bool is_released = ImGui::InvisibleButton(id, {width, ImGui::GetFrameHeight()});
    gesture* const drag =
        ImGui::IsItemActive() ? &page.state.edits.hold(id, shown) : page.state.edits.find(id);
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    }
    if (drag != nullptr && ImGui::IsMousePosValid() &&
        (ImGui::IsMouseDown(ImGuiMouseButton_Left) ||
         ImGui::IsMouseReleased(ImGuiMouseButton_Left))) {
        follow_drag(*drag, scale, left, width);
    }
    return is_released && (drag == nullptr || !(drag->has_moved || drag->is_stopped));
}

void draw_number_box(sheet& page, const row& shown, float width) {
    const std::optional<std::string> text = common_text(shown);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    if (is_typing(page)) {
        return draw_text_box(page, shown, text, text_use::when_left, width);
    }
    // ImGui's own sliders cannot span a 64-bit type, and clamp or round what is typed. So this is a
    // text box under a button, which takes the mouse.
    const number_scale scale{shown.targets};
    const bool is_clicked = drag_area(page, shown, scale, width);
    const ImGuiCol frame = ImGui::IsItemActive()    ? ImGuiCol_FrameBgActive
                           : ImGui::IsItemHovered() ? ImGuiCol_FrameBgHovered
                                                    : ImGuiCol_FrameBg;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto fill = [&](float share, ImU32 colour) {
        list.AddRectFilled(corner, {corner.x + (share * width), corner.y + ImGui::GetFrameHeight()},
                           colour, ImGui::GetStyle().FrameRounding);
    };
    fill(1, ImGui::GetColorU32(frame));
    if (text && scale.is_slider()) {
        fill(scale.fraction_of(shown.targets[0].get().value_or(value{})),
             ImGui::GetColorU32(ImGuiCol_SliderGrab, 0.6F));
    }
    ImGui::SameLine();
    ImGui::SetCursorScreenPos(corner);
    if (is_clicked) {
        ImGui::SetKeyboardFocusHere();
    }
    ImGui::PushStyleColor(ImGuiCol_FrameBg, 0U);
    draw_text_box(page, shown, text, text_use::when_left, width);
    ImGui::PopStyleColor();
}

void draw_number(sheet& page, const row& shown) {
    draw_line(page, shown, arrow::none, [&](float width) { draw_number_box(page, shown, width); });
}

bool fits_one_line(const cursor& whole) {
    constexpr std::size_t most = 4;
    constexpr std::size_t longest_name = 1;
    const std::size_t size = whole.size();
    if (size < 2 || size > most || whole.has_keys() || whole.can_resize()) {
        return false;
    }
    for (std::size_t index = 0; index < size; ++index) {
        if (whole.name_at(index).size() > longest_name || !is_number(whole[index].what())) {
            return false;
        }
    }
    return true;
}

void draw_numbers_in_line(sheet& page, const row& shown, float width) {
    const std::size_t size = shown.targets[0].size();
    const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
    const auto edge = [&](std::size_t index) {
        return std::floor((width + gap) * static_cast<float>(index) / static_cast<float>(size));
    };
    for (std::size_t index = 0; index < size; ++index) {
        const id_scope scope{key_inside(shown.key, index)};
        const row part = shown.showing(parts_at(shown.targets, index));
        if (index != 0) {
            same_line();
        }
        ImGui::BeginDisabled(is_any_read_only(part.targets));
        draw_number_box(page, part, (std::max)(edge(index + 1) - edge(index) - gap, 1.0F));
        ImGui::EndDisabled();
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail
