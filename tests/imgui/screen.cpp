#include "imgui/screen.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace imgui_test {

namespace {

constexpr ImVec2 screen_size{800, 900};

} // namespace

screen::screen() {
    ImGui::CreateContext();
    ImGuiIO& input = ImGui::GetIO();
    input.IniFilename = nullptr;
    input.DisplaySize = screen_size;
    input.DeltaTime = 1.0F / 60;
    input.ConfigInputTextCursorBlink = false;
    input.ConfigMacOSXBehaviors = false;
    // Clicks come much faster than a person's.
    input.MouseDoubleClickTime = 0;
    input.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    unsigned char* pixels = nullptr;
    int width = 0;
    int height = 0;
    input.Fonts->GetTexDataAsAlpha8(&pixels, &width, &height);
}

screen::~screen() {
    ImGui::DestroyContext();
}

void screen::show(std::function<bool()> contents) {
    contents_ = std::move(contents);
    run();
}

void screen::learn_glyphs() {
#if IMGUI_VERSION_NUM >= 19200
    auto* const font = ImGui::GetFontBaked();
#else
    auto* const font = ImGui::GetFont();
#endif
    space_ = font->FindGlyph(' ')->AdvanceX;
    for (char letter = '!'; letter <= '~'; ++letter) {
        const ImFontGlyph& found = *font->FindGlyph(static_cast<ImWchar>(letter));
        glyphs_.push_back({letter, {found.U0, found.V0}, {found.X0, found.Y0}, found.AdvanceX});
    }
}

void screen::read(const ImDrawList& list) {
    ImVec2 next{-1, -1};
    for (const ImDrawCmd& command : list.CmdBuffer) {
        for (unsigned index = 0; index < command.ElemCount; index += 3) {
            const auto corner = [&](unsigned at) -> const ImDrawVert& {
                const ImDrawIdx number = list.IdxBuffer[static_cast<int>(command.IdxOffset + at)];
                return list.VtxBuffer[static_cast<int>(command.VtxOffset + number)];
            };
            // A glyph is two triangles that start at its top left. The first goes right from there.
            const ImDrawVert& first = corner(index);
            if (corner(index + 1).pos.y != first.pos.y || corner(index + 1).uv.x == first.uv.x) {
                continue;
            }
            const auto found = std::ranges::find_if(glyphs_, [&](const glyph& each) {
                return each.texture.x == first.uv.x && each.texture.y == first.uv.y;
            });
            if (found == glyphs_.end()) {
                continue;
            }
            const ImVec2 start{first.pos.x - found->offset.x, first.pos.y - found->offset.y};
            if (start.y + 6 < command.ClipRect.y || start.y + 6 > command.ClipRect.w) {
                continue;
            }
            const float gap = start.x - next.x;
            if (start.y != next.y || (std::abs(gap) > 0.1F && std::abs(gap - space_) > 0.1F)) {
                pieces_.push_back({{}, start});
            } else if (gap > 1) {
                pieces_.back().text += ' ';
            }
            pieces_.back().text += found->letter;
            next = {start.x + found->advance, start.y};
        }
    }
}

void screen::run(int frames) {
    for (; frames != 0; --frames) {
        ImGui::NewFrame();
        if (glyphs_.empty()) {
            learn_glyphs();
        }
        ImGui::SetNextWindowPos({0, 0});
        ImGui::SetNextWindowSize(screen_size);
        ImGui::Begin("test", nullptr, ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize);
        changes += contents_() ? 1 : 0;
        ImGui::End();
        ImGui::Render();
    }
    pieces_.clear();
    for (const ImDrawList* const list : ImGui::GetDrawData()->CmdLists) {
        read(*list);
    }
    // This is how ImGui reports a repeated id, or a Begin without its End.
    if (shows("MESSAGE FROM DEAR IMGUI")) {
        FAIL(text());
    }
}

std::string screen::text() const {
    std::string all;
    for (const text_piece& each : pieces_) {
        all += each.text + "\n";
    }
    return all;
}

bool screen::shows(std::string_view part) const {
    return text().find(part) != std::string::npos;
}

ImVec2 screen::find(std::string_view piece) const {
    const auto found =
        std::ranges::find(pieces_.rbegin(), pieces_.rend(), piece, &text_piece::text);
    if (found == pieces_.rend()) {
        FAIL("\"" << piece << "\" is not on the screen:\n" << text());
    }
    return {found->start.x + 3, found->start.y + 6};
}

std::string screen::row(std::string_view label) const {
    const ImVec2 place = find(label);
    std::string joined;
    for (const text_piece& each : pieces_) {
        if (each.start.y + 6 == place.y && each.start.x > place.x) {
            joined += (joined.empty() ? "" : "|") + each.text;
        }
    }
    return joined;
}

ImVec2 screen::find(std::string_view label, std::string_view piece) const {
    const ImVec2 place = find(label);
    for (const text_piece& each : pieces_) {
        if (each.start.y + 6 == place.y && each.start.x > place.x && each.text == piece) {
            return {each.start.x + 3, place.y};
        }
    }
    FAIL("\"" << piece << "\" is not beside " << label << ": " << row(label));
    return {};
}

ImVec2 screen::value_at(std::string_view label) const {
    return {312, find(label).y};
}

void screen::move_to(ImVec2 place) {
    mouse_ = place;
    ImGui::GetIO().AddMousePosEvent(place.x, place.y);
    run();
}

void screen::glide_to(ImVec2 place) {
    move_to({std::round((mouse_.x + place.x) / 2), std::round((mouse_.y + place.y) / 2)});
    move_to(place);
}

void screen::press(ImVec2 place, ImGuiMouseButton button) {
    move_to(place);
    ImGui::GetIO().AddMouseButtonEvent(button, true);
    run();
}

void screen::release(ImGuiMouseButton button) {
    ImGui::GetIO().AddMouseButtonEvent(button, false);
    run(4);
}

void screen::click(ImVec2 place, ImGuiMouseButton button) {
    press(place, button);
    release(button);
}

void screen::slide(float distance) {
    glide_to({mouse_.x + distance, mouse_.y});
}

void screen::drag(ImVec2 from, ImVec2 to) {
    press(from);
    slide(10);
    glide_to(to);
    release();
}

void screen::drag_value(std::string_view label, float distance) {
    press(value_at(label));
    slide(distance);
    release();
}

void screen::hold(ImGuiKey key, bool is_down) {
    ImGui::GetIO().AddKeyEvent(key, is_down);
    run();
}

void screen::key(ImGuiKey key) {
    hold(key, true);
    hold(key, false);
}

void screen::type(std::string_view letters) {
    for (const char letter : letters) {
        ImGui::GetIO().AddInputCharacter(static_cast<unsigned char>(letter));
        run(1);
    }
    run();
}

void screen::fill(ImVec2 place, std::string_view letters) {
    click(place);
    hold(ImGuiMod_Ctrl, true);
    key(ImGuiKey_A);
    hold(ImGuiMod_Ctrl, false);
    type(letters);
}

void screen::enter(std::string_view label, std::string_view letters) {
    fill(value_at(label), letters);
    key(ImGuiKey_Enter);
}

void screen::scroll_to(float y) {
    ImGuiIO& input = ImGui::GetIO();
    move_to({100, 100});
    // ImGui scrolls by five lines for each step of the wheel.
    input.AddMouseWheelEvent(0, 1e6F);
    run();
    input.AddMouseWheelEvent(0, -y / (5 * 13));
    run(3);
}

} // namespace imgui_test
