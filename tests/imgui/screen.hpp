#pragma once

#include <imgui.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace imgui_test {

/// Runs ImGui without a window. Tests use it as a person would: it takes mouse and key events, and
/// reads the text back from the triangles that a renderer would draw.
class screen {
public:
    screen();
    screen(const screen&) = delete;
    screen& operator=(const screen&) = delete;
    ~screen();

    /// Draws `contents` in each frame from now on, in a window that fills the screen. It returns
    /// whether it has changed something.
    void show(std::function<bool()> contents);
    void run(int frames = 2);

    /// How many frames have reported a change.
    int changes = 0;

    // Reading. A piece is some text with no gap wider than a space.

    /// All the pieces, one on each line.
    [[nodiscard]] std::string text() const;
    [[nodiscard]] bool shows(std::string_view part) const;

    /// The start of the last piece that equals this, which is the one on top. It must be there.
    [[nodiscard]] ImVec2 find(std::string_view piece) const;

    /// The other pieces on the line of a label, joined by "|".
    [[nodiscard]] std::string row(std::string_view label) const;

    /// The start of a piece on the line of a label.
    [[nodiscard]] ImVec2 find(std::string_view label, std::string_view piece) const;

    /// A point just inside the value column of a panel that fills the window.
    [[nodiscard]] ImVec2 value_at(std::string_view label) const;

    // Acting.

    void move_to(ImVec2 place);
    void press(ImVec2 place, ImGuiMouseButton button = ImGuiMouseButton_Left);
    void release(ImGuiMouseButton button = ImGuiMouseButton_Left);
    void click(ImVec2 place, ImGuiMouseButton button = ImGuiMouseButton_Left);
    void click(std::string_view piece) { click(find(piece)); }

    /// Moves the mouse sideways from where it is, over several frames.
    void slide(float distance);
    void drag(ImVec2 from, ImVec2 to);
    void drag_value(std::string_view label, float distance);

    void hold(ImGuiKey key, bool is_down);
    void key(ImGuiKey key);
    void type(std::string_view letters);

    /// Clicks a text box, and replaces its text. It does not leave the box.
    void fill(ImVec2 place, std::string_view letters);

    /// The same for a row's value, and then Enter.
    void enter(std::string_view label, std::string_view letters);

    void scroll_to(float y);

private:
    struct text_piece {
        std::string text;
        ImVec2 start;
    };

    struct glyph {
        char letter;
        ImVec2 texture;
        ImVec2 offset;
        float advance;
    };

    void learn_glyphs();
    void read(const ImDrawList& list);
    void glide_to(ImVec2 place);

    std::function<bool()> contents_;
    std::vector<glyph> glyphs_;
    float space_ = 0;
    std::vector<text_piece> pieces_;
    ImVec2 mouse_;
};

} // namespace imgui_test
