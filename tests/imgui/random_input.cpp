#include "imgui/scene.hpp"

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <random>

using namespace imgui_test;

TEST_CASE_METHOD(scene, "whatever is clicked, dragged and typed is recorded, and can be undone") {
    const keel::ref<Door> door = add<Door>("door");
    const keel::ref<Chest> chest = add<Chest>("chest");
    door->light = add<Lamp>("lamp", door.get());
    chest->items = {{"a"}, {"b"}};
    chest->stock = {{"gold", 1}};
    chest->rack = keel::make<Rack>();
    add<Door>("gate");
    edits.clear().value();
    const keel::snapshot before = keel::take_snapshot(types(), level).value();

    keel::imgui::outliner tree;
    options.root = at(*level);
    ui.show([&] {
        tree.draw(at(*level), options, 130);
        return keel::imgui::inspect(tree.selection(), options);
    });
    std::mt19937 random{5};
    const auto anywhere = [&] {
        constexpr std::array columns{14.0F, 60.0F, 312.0F, 500.0F, 783.0F};
        const float x = columns[random() % columns.size()];
        return ImVec2{x, static_cast<float>(30 + (random() % 560))};
    };
    for (int turn = 0; turn < 200; ++turn) {
        if (tree.selection().empty() || turn % 40 == 0) {
            tree.toggle(turn % 80 == 0 ? at(*level)["children"][0] : at(*level)["children"][1]);
        }
        const ImVec2 place = anywhere();
        switch (random() % 8) {
        case 0:
        case 1:
            ui.drag(place, anywhere());
            break;
        case 2:
            ui.type("7");
            ui.key(random() % 2 == 0 ? ImGuiKey_Enter : ImGuiKey_Escape);
            break;
        case 3:
            ui.click(place, ImGuiMouseButton_Right);
            ui.click({place.x + 20, place.y + 14});
            break;
        default:
            ui.click(place);
        }
    }
    ui.key(ImGuiKey_Escape);

    const std::size_t steps = edits.size();
    CHECK(steps > 5);
    edits.commit("What the panel has not recorded").value();
    CHECK(edits.size() == steps);
    while (edits.can_undo()) {
        edits.undo().value();
    }
    CHECK(keel::diff(before, level)->text().empty());
}
