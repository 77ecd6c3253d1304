#pragma once

#include <keel/imgui/line.hpp>

#include <keel/imgui/controls.hpp>
#include <keel/imgui/element_controls.hpp>

#include <imgui.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

void same_line() {
    ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
}

float less_button(float width) {
    return (std::max)(width - ImGui::GetFrameHeight() - ImGui::GetStyle().ItemInnerSpacing.x, 1.0F);
}

inline void draw_optional_box(sheet& page, const row& optionals) {
    const auto has_value = [](const cursor& each) { return each.size() != 0; };
    ImGui::BeginDisabled(is_any_read_only(optionals.targets));
    const std::optional<bool> wanted = check_box(
        "##has", optionals.agrees_on(has_value) ? std::optional{has_value(optionals.targets[0])}
                                                : std::nullopt);
    ImGui::EndDisabled();
    if (wanted) {
        page.state.edits.request(optionals, *wanted ? "Set" : "Clear",
                                 [=](transaction& changes, const cursor& each) -> result<void> {
                                     if (has_value(each) == *wanted) {
                                         return {};
                                     }
                                     return *wanted ? changes.insert(each, 0)
                                                    : changes.erase(each, 0, {});
                                 });
    }
}

void draw_message(sheet& page, row_key key, float left) {
    auto& messages = page.state.edits.messages;
    if (const auto found = messages.find(key); found != messages.end()) {
        ImGui::SetCursorScreenPos({left, ImGui::GetCursorScreenPos().y});
        if (message_text(found->second.text, found->second.is_error, page.right)) {
            messages.erase(found);
        }
    }
}

bool draw_line(sheet& page, const row& shown, arrow at_first,
               const std::function<void(float)>& draw_value) {
    const id_scope scope{shown.key};
    const bool shows_inside = draw_label(page, shown, at_first);
    for (std::size_t level = 0; level < shown.optionals.size(); ++level) {
        const id_scope level_scope{level};
        draw_optional_box(page, shown.showing(shown.optionals[level]));
        same_line();
    }
    const bool can_remove = shown.element && shown.element->can_remove;
    const float start = ImGui::GetCursorScreenPos().x;
    const float room = (std::max)(page.right - start, 1.0F);
    const float width = can_remove ? less_button(room) : room;

    ImGui::BeginDisabled(shown.is_read_only);
    ImGui::BeginGroup();
    draw_value(width);
    ImGui::EndGroup();
    ImGui::EndDisabled();
    if (can_remove) {
        const float gap = page.right - ImGui::GetFrameHeight() - ImGui::GetItemRectMax().x;
        ImGui::SameLine(0, (std::max)(gap, 0.0F));
        remove_button(page, shown);
    }
    draw_message(page, shown.key, indent_of(page, shown) + ImGui::GetFontSize());
    return shows_inside;
}

bool draw_text_line(sheet& page, const row& shown, arrow at_first, std::string_view text) {
    return draw_line(page, shown, at_first, [&](float width) { dim_text(text, width); });
}

bool draw_heading(sheet& page, const row& shown, arrow at_first, std::string_view text) {
    const float top = ImGui::GetCursorScreenPos().y;
    ImGui::GetWindowDrawList()->AddRectFilled(
        {indent_of(page, shown), top}, {page.right, top + ImGui::GetFrameHeight()},
        ImGui::GetColorU32(ImGuiCol_TableHeaderBg), ImGui::GetStyle().FrameRounding);
    return draw_text_line(page, shown, at_first, text);
}

} // namespace keel::inline KEEL_ABI::imgui::detail
