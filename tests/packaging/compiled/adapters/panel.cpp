// Links the inspector's bodies, and Dear ImGui.

#include <keel/imgui.hpp>

#include <imgui.h>

void draw(const keel::cursor& item) {
    keel::imgui::inspect(item);
}

int main() {
    ImGui::DestroyContext(ImGui::CreateContext());
}
