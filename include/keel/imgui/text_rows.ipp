#pragma once

#include <keel/imgui/text_rows.hpp>

#include <keel/imgui/controls.hpp>
#include <keel/imgui/line.hpp>
#include <keel/imgui/text.hpp>

#include <imgui.h>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

inline constexpr const char* text_box_id = "##text";

std::optional<std::string> common_text(const row& shown) {
    const result<value> first = shown.targets[0].get();
    if (!first) {
        return first.error().reason();
    }
    std::string text = plain_text(*first);
    for (std::size_t index = 1; index < shown.targets.size(); ++index) {
        // Comparing values is quicker than printing them, but a NaN differs from itself.
        const value other = shown.targets[index].get().value_or(value{});
        if (other != *first && plain_text(other) != text) {
            return std::nullopt;
        }
    }
    return text;
}

bool is_typing(const sheet& page) {
    return page.state.edits.find(text_box_id) != nullptr;
}

void draw_text_box(sheet& page, const row& shown, const std::optional<std::string>& text,
                   text_use use, float width, int lines) {
    gesture* typing = page.state.edits.find(text_box_id);
    const bool has_escapes = typing != nullptr ? typing->has_escapes : text && needs_escapes(*text);
    std::string typed = typing != nullptr ? std::move(typing->text)
                        : has_escapes     ? escaped(*text)
                                          : text.value_or("");
    const ImGuiInputTextFlags flags =
        use == text_use::when_left ? ImGuiInputTextFlags_AutoSelectAll : 0;
    const bool is_edited =
        text_box(text_box_id, typed, text ? "" : mixed_text, width, flags, lines);
    if (ImGui::IsItemActive()) {
        typing = &page.state.edits.hold(text_box_id, shown);
        typing->is_typing = true;
        typing->has_escapes = has_escapes;
        typing->waits_for_end = use == text_use::when_left;
    }
    if (typing == nullptr) {
        return;
    }
    if (is_edited) {
        typing->change = [next = value{has_escapes ? unescaped(typed) : typed}](
                             const value&, const cursor&) -> result<value> { return next; };
    }
    typing->text = std::move(typed);
}

void draw_string(sheet& page, const row& shown) {
    constexpr std::size_t longest_line = 1000;
    constexpr int lines = 6;
    const std::optional<std::string> text = common_text(shown);
    const bool is_long = text && (text->size() > longest_line || text->find('\n') != text->npos);
    const bool was_typing = [&] {
        const id_scope scope{shown.key};
        return is_typing(page);
    }();
    // The box must not change its form while it is typed in.
    const bool is_unfolded = is_open(page, shown);
    const bool has_arrow = is_unfolded || (is_long && !was_typing);
    draw_line(page, shown, has_arrow ? arrow::closed : arrow::none, [&](float width) {
        if (is_unfolded || !has_arrow) {
            draw_text_box(page, shown, text, text_use::each_key, width, is_unfolded ? lines : 1);
        } else if (text_button("##unfold", *text, width)) {
            page.state.is_open[shown.key] = true;
        }
    });
}

inline void draw_asset_list(sheet& page, const row& shown, std::string_view current) {
    if (ImGui::IsWindowAppearing()) {
        page.state.asset_keys = page.given.asset_keys(shown.targets[0]);
    }
    filter_box(page.state.filter, "Search");
    if (const auto chosen = choose_from(page.state.asset_keys, current, page.state.filter)) {
        page.state.edits.request(shown, "Change",
                                 [key = value{page.state.asset_keys[*chosen]}](transaction& changes,
                                                                               const cursor& each) {
                                     return changes.set(each, key);
                                 });
    }
}

void draw_asset(sheet& page, const row& shown) {
    const std::optional<std::string> key = common_text(shown);
    draw_line(page, shown, arrow::none, [&](float width) {
        const bool has_list = page.given.asset_keys != nullptr;
        draw_text_box(page, shown, key, text_use::when_left, has_list ? less_button(width) : width);
        if (has_list) {
            same_line();
            if (ImGui::BeginCombo("##keys", nullptr,
                                  ImGuiComboFlags_NoPreview | ImGuiComboFlags_HeightLarge |
                                      ImGuiComboFlags_PopupAlignLeft)) {
                draw_asset_list(page, shown, key.value_or(""));
                ImGui::EndCombo();
            }
        }
    });
}

void draw_link(sheet& page, const row& shown) {
    row address = shown;
    address.targets = parts_at(shown.targets, 0);
    const std::optional<std::string> text = common_text(address);
    draw_line(page, shown, arrow::none,
              [&](float width) { draw_text_box(page, address, text, text_use::when_left, width); });
}

} // namespace keel::inline KEEL_ABI::imgui::detail
