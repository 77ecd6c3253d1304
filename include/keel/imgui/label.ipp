#pragma once

#include <keel/imgui/label.hpp>

#include <keel/imgui/controls.hpp>
#include <keel/imgui/element_controls.hpp>
#include <keel/imgui/override_controls.hpp>
#include <keel/imgui/text.hpp>

#include <imgui.h>

#include <algorithm>
#include <optional>
#include <string>

namespace keel::inline KEEL_ABI::imgui::detail {

bool is_open(const sheet& page, const row& shown, arrow at_first) {
    const auto found = page.state.is_open.find(shown.key);
    return at_first != arrow::none &&
           (found != page.state.is_open.end() ? found->second : at_first == arrow::open);
}

float indent_of(const sheet& page, const row& shown) {
    const float indent = static_cast<float>((std::max)(shown.depth, 0)) * ImGui::GetFontSize();
    return page.left + (std::min)(indent, (page.values - page.left) / 2);
}

inline std::string tooltip_of(const row& shown, override_mark mark) {
    std::string text = one_line(shown.label);
    if (shown.is_field) {
        text += ": " + one_line(shown.field.type_name());
        if (const std::optional<number_range> range = shown.field.range()) {
            text += ", " + value{range->lowest}.text() + " to " + value{range->highest}.text();
        }
        text += shown.is_read_only ? ", read-only" : "";
        text += shown.field.is_transient() ? ", not saved" : "";
    }
    if (mark != override_mark::none) {
        text += mark == override_mark::own ? "\nOverrides the prefab" : "\nHas an override inside";
    }
    const std::string_view comment = shown.is_field ? shown.field.comment() : shown.comment;
    return comment.empty() ? text : std::string{comment} + "\n" + text;
}

/// `mark` is empty for a row that cannot be an override.
inline void draw_label_menu(sheet& page, const row& shown, arrow at_first,
                            std::optional<override_mark> mark) {
    const bool can_remove = shown.element && shown.element->can_remove;
    const bool can_unfold = at_first == arrow::none && !shown.targets.empty() &&
                            shown.targets[0].what() == cursor::kind::string &&
                            !shown.targets[0].is_asset();
    if ((can_remove || can_unfold || mark) && ImGui::BeginPopupContextItem("menu")) {
        if (mark) {
            override_menu(page, shown, *mark);
        }
        if (mark && (can_remove || can_unfold)) {
            ImGui::Separator();
        }
        if (can_unfold && ImGui::MenuItem("Edit on several lines")) {
            page.state.is_open[shown.key] = true;
        }
        if (can_remove) {
            element_menu(page, shown);
        }
        ImGui::EndPopup();
    }
}

bool draw_label(sheet& page, const row& shown, arrow at_first) {
    const ImGuiStyle& style = ImGui::GetStyle();
    const float end = page.values - (1.5F * style.ItemSpacing.x);
    const ImVec2 start{indent_of(page, shown),
                       ImGui::GetCursorScreenPos().y + style.FramePadding.y};

    bool shows_inside = is_open(page, shown, at_first);
    const ImVec2 size{(std::max)(end - page.left, 1.0F), ImGui::GetFrameHeight()};
    if (ImGui::Selectable("##label", false, keeps_popup, size) && at_first != arrow::none) {
        shows_inside = !shows_inside;
        page.state.is_open[shown.key] = shows_inside;
    }
    if (at_first != arrow::none) {
        paint_arrow(start, shows_inside);
    }
    const bool is_in_instance = can_override(page, shown);
    const override_mark mark = is_in_instance ? mark_of(page, shown) : override_mark::none;
    const float text_end = paint_mark(mark, start.y, end);
    const bool is_transient = shown.is_field && shown.field.is_transient();
    const bool is_cut = paint_text({start.x + ImGui::GetFontSize(), start.y}, text_end, shown.label,
                                   is_transient ? ImGuiCol_TextDisabled : ImGuiCol_Text) > text_end;

    const bool has_notes = shown.is_field || !shown.comment.empty() || mark != override_mark::none;
    if ((is_cut || has_notes) && wants_tooltip()) {
        show_tooltip(tooltip_of(shown, mark));
    }
    if (shown.element && shown.element->can_move) {
        drag_element(page, shown);
    }
    draw_label_menu(page, shown, at_first, is_in_instance ? std::optional{mark} : std::nullopt);
    ImGui::SameLine(0, page.values - page.left - size.x);
    return shows_inside;
}

} // namespace keel::inline KEEL_ABI::imgui::detail
