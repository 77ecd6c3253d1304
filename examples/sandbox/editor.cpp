#include "editor.hpp"

#include <imgui.h>

#include <algorithm>
#include <utility>

namespace {

/// A button that its shortcut presses too, unless the user is typing.
bool command(const char* label, ImGuiKeyChord shortcut, bool is_enabled, const std::string& tip) {
    ImGui::BeginDisabled(!is_enabled);
    const bool is_clicked = ImGui::Button(label);
    ImGui::EndDisabled();
    ImGui::SetItemTooltip("%s", tip.c_str());
    ImGui::SameLine();
    return is_clicked ||
           (is_enabled && !ImGui::IsAnyItemActive() && ImGui::IsKeyChordPressed(shortcut));
}

void show(const std::string& text, bool is_error) {
    ImGui::AlignTextToFramePadding();
    ImGui::PushTextWrapPos();
    ImGui::TextColored(is_error ? ImColor{255, 120, 120} : ImColor{180, 190, 215}, "%s",
                       text.c_str());
    ImGui::PopTextWrapPos();
}

Input read_keys() {
    if (ImGui::GetIO().WantTextInput) {
        return {};
    }
    const auto held = [](ImGuiKey letter, ImGuiKey arrow) {
        return ImGui::IsKeyDown(letter) || ImGui::IsKeyDown(arrow) ? 1.0F : 0.0F;
    };
    return {{held(ImGuiKey_D, ImGuiKey_RightArrow) - held(ImGuiKey_A, ImGuiKey_LeftArrow),
             held(ImGuiKey_S, ImGuiKey_DownArrow) - held(ImGuiKey_W, ImGuiKey_UpArrow)},
            ImGui::IsKeyPressed(ImGuiKey_E, false)};
}

/// Leaves out each thing that is inside another of them, and so moves with that.
std::vector<keel::ref<Thing>> outermost(const std::vector<keel::ref<Thing>>& things) {
    std::vector<keel::ref<Thing>> kept = things;
    for (const keel::ref<Thing>& outer : things) {
        for (const keel::ref<Thing>& inner : outer->things()) {
            if (inner != outer) {
                std::erase(kept, inner);
            }
        }
    }
    return kept;
}

} // namespace

keel::cursor Editor::cursor_of(Thing& thing) const {
    return keel::inspect(types, thing, {.context = work_.assets});
}

void Editor::draw() {
    if (work_.game) { // A long frame is cut short, so that nobody steps through a door.
        work_.game->update(read_keys(), std::min(ImGui::GetIO().DeltaTime, 0.07F));
    }

    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
    ImGui::Begin("sandbox", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
    draw_toolbar();
    if (room_.get() != &work_.shown_room()) {
        room_ = keel::ref<Room>{&work_.shown_room()};
        outliner_.select(cursor_of(*room_));
    }

    const float em = ImGui::GetFontSize();
    const float height = -status_height_;
    constexpr ImGuiChildFlags framed = ImGuiChildFlags_Borders;
    const keel::cursor root = cursor_of(*room_);

    ImGui::BeginChild("outliner", {14 * em, height}, framed);
    outliner_.draw(root, {.history = history()});
    ImGui::EndChild();

    ImGui::SameLine();
    ImGui::BeginChild("view", {-24 * em, height});
    draw_view();
    ImGui::EndChild();

    ImGui::SameLine();
    ImGui::BeginChild("inspector", {0, height}, framed);
    keel::imgui::inspect(outliner_.selection(), {.history = history(), .root = root});
    ImGui::EndChild();

    const float top = ImGui::GetCursorPosY();
    draw_status();
    status_height_ = ImGui::GetCursorPosY() - top;

    draw_quit_question();
    ImGui::End();
}

void Editor::draw_toolbar() {
    if (command(work_.game ? "Stop" : "Play", ImGuiKey_F5, true, "F5")) {
        work_.game ? work_.stop() : work_.play();
    }
    if (command("Load game", ImGuiKey_F9, true, "F9")) {
        work_.load_game();
    }
    if (command("Save game", ImGuiKey_F6, work_.game != nullptr, "F6")) {
        work_.save_game();
    }
    if (work_.game) {
        ImGui::TextDisabled("Walk with WASD or the arrows. E pulls a lever, or takes the stairs");
    } else {
        draw_editing_tools();
    }
}

void Editor::draw_editing_tools() {
    keel::history& edits = work_.current->edits;
    const std::vector<keel::ref<Thing>> selected = outermost(selected_things());
    if (command("Save", ImGuiMod_Ctrl | ImGuiKey_S, !work_.is_saved(), "Ctrl+S")) {
        work_.save();
    }
    if (command("Undo", ImGuiMod_Ctrl | ImGuiKey_Z, edits.can_undo(),
                "Ctrl+Z  " + std::string{edits.undo_label()})) {
        work_.report(edits.undo());
    }
    if (command("Redo", ImGuiMod_Ctrl | ImGuiKey_Y, edits.can_redo(),
                "Ctrl+Y  " + std::string{edits.redo_label()})) {
        work_.report(edits.redo());
    }
    if (command("Delete", ImGuiKey_Delete, !selected.empty(), "Delete")) {
        delete_selection();
    }
    if (command("Add", ImGuiKey_Insert, true, "Insert")) {
        ImGui::OpenPopup("add");
    }
    draw_add_menu();
    if (command("Make prefab", ImGuiMod_Ctrl | ImGuiKey_P, selected.size() == 1,
                "Ctrl+P  Of one selected thing, with all that is inside it")) {
        work_.make_prefab(*selected[0]);
    }
    for (RoomFile& file : work_.files) {
        ImGui::SameLine();
        if (ImGui::RadioButton(file.key.c_str(), &file == work_.current)) {
            work_.current = &file;
        }
    }
}

void Editor::draw_add_menu() {
    if (!ImGui::BeginPopup("add")) {
        return;
    }
    keel::ref<Thing> added;
    for (const keel::class_info* kind : types.classes()) {
        if (kind->can_create() && kind->type().is_a(keel::type_of<Thing>()) &&
            kind->type() != keel::type_of<Room>() &&
            ImGui::Selectable(std::string{kind->name()}.c_str())) {
            added = types.create<Thing>(kind->name()).value();
            added->name = kind->name();
            work_.add(added);
        }
    }
    ImGui::Separator();
    for (const std::string& key : work_.prefabs()) {
        if (ImGui::Selectable(key.c_str())) {
            added = work_.place_prefab(key);
        }
    }
    if (added) {
        outliner_.select(cursor_of(*added));
    }
    ImGui::EndPopup();
}

void Editor::draw_view() {
    const View view{*room_};
    drag_things(view);
    draw_room(view, *room_);
    if (!work_.game) {
        draw_wires(view, *room_);
    }
    for (const keel::ref<Thing>& thing : selected_things()) {
        draw_outline(view, *thing);
    }
}

void Editor::drag_things(const View& view) {
    const ImVec2 space = ImGui::GetContentRegionAvail();
    ImGui::InvisibleButton("floor", {std::max(space.x, 1.0F), std::max(space.y, 1.0F)});

    if (ImGui::IsItemActivated()) {
        keel::cursor clicked; // the last one drawn
        for (const keel::ref<Thing>& thing : room_->things()) {
            if (thing->covers(view.to_room(ImGui::GetMousePos()))) {
                clicked = cursor_of(*thing);
            }
        }
        if (!clicked) {
            outliner_.clear_selection();
        } else if (ImGui::GetIO().KeyCtrl) {
            outliner_.toggle(clicked);
        } else if (!outliner_.is_selected(clicked)) {
            outliner_.select(clicked);
        }
        dragged_ = {};
    }

    if (ImGui::IsItemActive() && history() != nullptr) {
        const auto snap = [&](float pixels) { return std::round(pixels / view.scale * 2) / 2; };
        const Vec2 total{snap(ImGui::GetMouseDragDelta().x), snap(ImGui::GetMouseDragDelta().y)};
        const std::vector<keel::ref<Thing>> things = outermost(selected_things());
        for (const keel::ref<Thing>& thing : things) {
            thing->position = thing->position + (total - dragged_);
        }
        dragged_ = total;
        work_.report(work_.current->edits.merge("Move", things)); // the whole drag is one step
    }
    if (ImGui::IsItemDeactivated()) {
        work_.current->edits.end_merge();
    }
}

void Editor::draw_status() {
    bool is_status_shown = false;
    for (RoomFile& file : work_.files) {
        if (file.problem.empty()) {
            continue;
        }
        ImGui::PushID(&file);
        if (ImGui::Button("Load the file")) {
            work_.reload(file);
        }
        ImGui::SetItemTooltip("Undo brings back the room as it is now");
        ImGui::SameLine();
        if (ImGui::Button("Overwrite the file")) {
            work_.overwrite(file);
        }
        ImGui::SameLine();
        show(file.problem, true);
        ImGui::PopID();
        is_status_shown |= work_.status == file.problem;
    }
    if (!is_status_shown) {
        show(work_.status, work_.is_status_an_error);
    }
}

void Editor::draw_quit_question() {
    if (std::exchange(is_asked_to_quit_, false) ||
        ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_Q)) {
        has_quit_ = work_.is_saved();
        ImGui::OpenPopup("Unsaved edits");
    }
    if (!has_quit_ &&
        ImGui::BeginPopupModal("Unsaved edits", nullptr, ImGuiWindowFlags_AlwaysAutoResize)) {
        if (ImGui::Button("Save and quit")) {
            work_.save();
            has_quit_ = work_.is_saved();
            ImGui::CloseCurrentPopup();
        }
        ImGui::SameLine();
        has_quit_ |= ImGui::Button("Quit without saving");
        ImGui::SameLine();
        if (ImGui::Button("Cancel") || ImGui::IsKeyPressed(ImGuiKey_Escape)) {
            ImGui::CloseCurrentPopup();
        }
        ImGui::EndPopup();
    }
}

void Editor::delete_selection() {
    for (const keel::ref<Thing>& thing : selected_things()) {
        room_->remove(*thing);
    }
    work_.report(history()->commit("Delete"));
    outliner_.clear_selection();
}

std::vector<keel::ref<Thing>> Editor::selected_things() const {
    std::vector<keel::ref<Thing>> found;
    for (const keel::cursor& selected : outliner_.selection()) {
        const keel::ref<Thing> thing = keel::cast<Thing>(selected.owner());
        if (thing && thing != room_) {
            found.push_back(thing);
        }
    }
    return found;
}
