#pragma once

#include <keel/imgui/controls.hpp>

#include <keel/imgui/text.hpp>

#include <algorithm>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

id_scope::id_scope(std::uint64_t id) {
    ImGui::PushID(static_cast<int>(id >> 32U));
    ImGui::PushID(static_cast<int>(id));
}

id_scope::~id_scope() {
    ImGui::PopID();
    ImGui::PopID();
}

bool takes_items() {
    const ImVec2 start = ImGui::GetCursorScreenPos();
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2{0, 1});
    ImGui::Dummy({0, 0});
    ImGui::PopStyleVar();
    const bool has_moved = ImGui::GetCursorScreenPos().y != start.y;
    if (has_moved) {
        ImGui::SetCursorScreenPos(start);
    }
    return has_moved;
}

ImVec2 available_size() {
    const float letter = ImGui::GetFontSize();
    const ImVec2 room = ImGui::GetContentRegionAvail();
    return room.x < 6 * letter ? ImVec2{26 * letter, 24 * letter} : room;
}

float paint_text(ImVec2 start, float right, std::string_view text, ImGuiCol colour) {
    std::string shown = one_line(text);
    const char* const first = shown.data();
    const float end = start.x + ImGui::CalcTextSize(first, first + shown.size()).x;
    if (end > right) {
        const float room = right - start.x - ImGui::CalcTextSize("...").x;
        const char* cut = first;
        ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), (std::max)(room, 0.0F), 0, first,
                                        first + shown.size(), &cut);
        shown = room < 0 ? "" : std::string{first, cut} + "...";
    }
    ImGui::GetWindowDrawList()->AddText(start, ImGui::GetColorU32(colour), shown.c_str());
    return end;
}

void paint_arrow(ImVec2 start, bool is_open) {
    const auto corner = [&, size = ImGui::GetFontSize()](float along, float across) {
        return ImVec2{start.x + (size * (is_open ? 0.9F - across : along)),
                      start.y + (size * (is_open ? along + 0.1F : across))};
    };
    ImGui::GetWindowDrawList()->AddTriangleFilled(corner(0.2F, 0.25F), corner(0.65F, 0.52F),
                                                  corner(0.2F, 0.79F),
                                                  ImGui::GetColorU32(ImGuiCol_Text, 0.8F));
}

/// Draws text in the frame that starts at `corner`. False if some of it does not fit.
inline bool paint_in_frame(ImVec2 corner, float width, std::string_view text, ImGuiCol colour) {
    const ImVec2 padding = ImGui::GetStyle().FramePadding;
    const float right = corner.x + width - padding.x;
    return paint_text({corner.x + padding.x, corner.y + padding.y}, right, text, colour) <= right;
}

void dim_text(std::string_view text, float width) {
    const bool fits =
        paint_in_frame(ImGui::GetCursorScreenPos(), width, text, ImGuiCol_TextDisabled);
    ImGui::Dummy({width, ImGui::GetFrameHeight()});
    if (!fits && wants_tooltip()) {
        show_tooltip(text);
    }
}

inline void wrapped_text(std::string_view text, float width) {
    const std::string shown = paragraph(text);
    ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + width);
    ImGui::TextUnformatted(shown.data(), shown.data() + shown.size());
    ImGui::PopTextWrapPos();
}

bool message_text(std::string_view text, bool is_error, float right) {
    const bool is_dark_theme = ImGui::GetStyleColorVec4(ImGuiCol_Text).y > 0.5F;
    const ImVec4 red = is_dark_theme ? ImVec4{1, 0.45F, 0.4F, 1} : ImVec4{0.75F, 0.1F, 0.05F, 1};
    ImGui::PushStyleColor(ImGuiCol_Text,
                          is_error ? red : ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
    wrapped_text(text, right - ImGui::GetCursorScreenPos().x);
    ImGui::PopStyleColor();
    return ImGui::IsItemClicked();
}

bool wants_tooltip() {
    return !ImGui::IsAnyItemActive() &&
           ImGui::IsItemHovered(ImGuiHoveredFlags_ForTooltip | ImGuiHoveredFlags_AllowWhenDisabled);
}

void show_tooltip(std::string_view text) {
    if (!text.empty() && ImGui::BeginTooltip()) {
        wrapped_text(text, 32 * ImGui::GetFontSize());
        ImGui::EndTooltip();
    }
}

bool text_button(const char* id, std::string_view text, float width) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const bool is_pressed = ImGui::Button(id, {width, 0});
    if (!paint_in_frame(corner, width, text, ImGuiCol_Text) && wants_tooltip()) {
        show_tooltip(text);
    }
    return is_pressed;
}

bool sign_button(const char* sign, std::string_view tooltip) {
    const bool is_pressed = ImGui::Button(sign, {ImGui::GetFrameHeight(), 0});
    if (wants_tooltip()) {
        show_tooltip(tooltip);
    }
    return is_pressed;
}

std::optional<bool> check_box(const char* id, std::optional<bool> state) {
    // With only one of two flags set, ImGui draws the mixed mark.
    unsigned flags = !state ? 1U : *state ? 3U : 0U;
    return ImGui::CheckboxFlags(id, &flags, 3U) ? std::optional{flags != 0} : std::nullopt;
}

bool text_box(const char* id, std::string& text, const char* hint, float width,
              ImGuiInputTextFlags flags, int lines) {
    const ImGuiInputTextCallback resize = [](ImGuiInputTextCallbackData* data) {
        auto& edited = *static_cast<std::string*>(data->UserData);
        edited.resize(static_cast<std::size_t>(data->BufTextLen));
        data->Buf = edited.data();
        return 0;
    };
    flags |= ImGuiInputTextFlags_CallbackResize;
    if (lines > 1) {
        const float height =
            ImGui::GetFrameHeight() + (static_cast<float>(lines - 1) * ImGui::GetFontSize());
        return ImGui::InputTextMultiline(id, text.data(), text.size() + 1, {width, height}, flags,
                                         resize, &text);
    }
    ImGui::SetNextItemWidth(width);
    return ImGui::InputTextWithHint(id, hint, text.data(), text.size() + 1, flags, resize, &text);
}

bool begin_combo(const char* id, std::string_view preview, bool is_dim, float width) {
    // The preview is drawn over the frame, and so after it. By then an open list is the current
    // window, so the two are put in order with channels.
    ImDrawList* const list = ImGui::GetWindowDrawList();
    ImDrawListSplitter layers;
    layers.Split(list, 2);
    layers.SetCurrentChannel(list, 1);
    paint_in_frame(ImGui::GetCursorScreenPos(), width - ImGui::GetFrameHeight(), preview,
                   is_dim ? ImGuiCol_TextDisabled : ImGuiCol_Text);
    layers.SetCurrentChannel(list, 0);
    ImGui::SetNextItemWidth(width);
    const bool is_open = ImGui::BeginCombo(id, "", ImGuiComboFlags_HeightLarge);
    layers.Merge(list);
    return is_open;
}

bool filter_box(std::string& filter, const char* hint) {
    if (ImGui::IsWindowAppearing()) {
        filter.clear();
        ImGui::SetKeyboardFocusHere();
    }
    text_box("##filter", filter, hint, available_size().x);
    return ImGui::IsItemDeactivated() &&
           (ImGui::IsKeyPressed(ImGuiKey_Enter) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter));
}

bool choice(std::size_t id, std::string_view text, bool is_current) {
    const id_scope scope{id};
    const ImVec2 start = ImGui::GetCursorScreenPos();
    const bool is_clicked = ImGui::Selectable("##choice", is_current);
    const std::string shown = one_line(text, 80);
    ImGui::SetCursorScreenPos(start);
    ImGui::TextUnformatted(shown.data(), shown.data() + shown.size());
    return is_clicked;
}

std::optional<std::size_t> choose_from(std::span<const std::string> names, std::string_view current,
                                       std::string_view filter,
                                       std::span<const std::string_view> comments) {
    std::vector<std::size_t> shown;
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (matches(names[index], filter)) {
            shown.push_back(index);
        }
    }
    std::optional<std::size_t> chosen;
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(shown.size()), ImGui::GetTextLineHeightWithSpacing());
    while (clipper.Step()) {
        for (int line = clipper.DisplayStart; line < clipper.DisplayEnd; ++line) {
            const std::size_t index = shown[static_cast<std::size_t>(line)];
            if (choice(index, names[index], names[index] == current)) {
                chosen = index;
            }
            if (!comments.empty() && wants_tooltip()) {
                show_tooltip(comments[index]);
            }
        }
    }
    return chosen;
}

} // namespace keel::inline KEEL_ABI::imgui::detail
