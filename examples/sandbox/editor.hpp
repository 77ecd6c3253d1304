#pragma once

#include "view.hpp"
#include "workspace.hpp"

#include <keel/imgui.hpp>

/// All that is in the window: a toolbar, the outliner, the room, the inspector and a status line.
class Editor {
public:
    explicit Editor(Workspace& workspace) : work_(workspace) {}

    /// Call it once in each of ImGui's frames. It also runs the game.
    void draw();

    /// Quits, after asking about any unsaved edits.
    void ask_to_quit() { is_asked_to_quit_ = true; }
    [[nodiscard]] bool has_quit() const { return has_quit_; }

private:
    void draw_toolbar();
    void draw_editing_tools();
    void draw_add_menu();
    void draw_view();
    void drag_things(const View& view);
    void draw_status();
    void draw_quit_question();

    void delete_selection();
    [[nodiscard]] keel::cursor cursor_of(Thing& thing) const;
    [[nodiscard]] std::vector<keel::ref<Thing>> selected_things() const;
    /// While the game is being played, edits make no steps: they end with the game.
    [[nodiscard]] keel::history* history() const {
        return work_.game ? nullptr : &work_.current->edits;
    }

    Workspace& work_;
    /// The room that is shown in this frame.
    keel::ref<Room> room_;
    keel::imgui::outliner outliner_;
    /// How far the present drag has moved the selection.
    Vec2 dragged_;
    /// As it was in the last frame. A long error takes several lines.
    float status_height_ = 0;
    bool is_asked_to_quit_ = false;
    bool has_quit_ = false;
};
