#include "imgui/scene.hpp"

#include <catch2/catch_test_macros.hpp>

#include <string>

// Lists, sets and maps, and what large ones cost.

namespace {

using namespace imgui_test;
using namespace std::string_literals;

struct chest_scene : scene {
    keel::ref<Chest> chest = add<Chest>("chest");

    [[nodiscard]] std::string item_names() const {
        std::string names;
        for (const Item& each : chest->items) {
            names += each.name.empty() ? "_" : each.name;
        }
        return names;
    }
};

constexpr int many = 100'000;
constexpr float row_height = 23;

} // namespace

TEST_CASE_METHOD(chest_scene, "a list's elements are added, removed and reordered") {
    chest->items = {{"a"}, {"b"}, {"c"}};
    show(*chest);
    CHECK(ui.row("items") == "3 items|+");
    ui.click(ui.find("items", "+"));
    CHECK(item_names() == "abc_");
    ui.click(ui.find("[1]", "x"));
    CHECK(item_names() == "ac_");
    ui.drag(ui.find("[0]"), ui.find("[2]"));
    CHECK(item_names() == "c_a");
    ui.click(ui.find("[2]"), ImGuiMouseButton_Right);
    ui.click("Move to top");
    CHECK(item_names() == "ac_");
    ui.click(ui.find("[1]"), ImGuiMouseButton_Right);
    ui.click("Insert above");
    CHECK(item_names() == "a_c_");
    ui.click("[2]");
    ui.enter("count", "5");
    CHECK(chest->items[2].count == 5);

    CHECK(edits.size() == 6);
    while (edits.can_undo()) {
        undo();
    }
    CHECK(item_names() == "abc");
}

TEST_CASE_METHOD(chest_scene, "a map's keys are added and removed, and stay text") {
    chest->stock = {{"%d###a", 1}, {"%d###b", 2}, {"x\0y"s, 3}, {"", 4}};
    show(*chest);
    ui.click(ui.find("stock", "+"));
    CHECK(ui.row("x\\x00y") == "3|x");
    CHECK(ui.row("\"\"") == "4|x");
    ui.drag_value("%d###b", 40);
    CHECK(chest->stock["%d###a"] == 1);
    CHECK(chest->stock["%d###b"] == 12);

    ui.enter("new key", "gold");
    CHECK(edits.size() == 1);
    ui.click("Add the key");
    CHECK(chest->stock.contains("gold"));
    ui.click("Add the key");
    CHECK(ui.shows("the key \"gold\" is there already"));
    ui.click(ui.find("%d###a", "x"));
    CHECK(!chest->stock.contains("%d###a"));
    CHECK(edits.size() == 3);
}

TEST_CASE_METHOD(chest_scene, "a set takes new keys, and its elements are not edited") {
    chest->marks = {4};
    show(*chest);
    ui.click(ui.find("marks", "+"));
    ui.enter("new key", "2");
    ui.click("Add the key");
    ui.drag_value("[0]", 40);
    CHECK(chest->marks == std::set{2, 4});
    ui.click(ui.find("[1]", "x"));
    CHECK(chest->marks == std::set{2});
}

TEST_CASE_METHOD(chest_scene, "bits, arrays and repeated keys are edited") {
    chest->bits = {false, false};
    chest->repeated = {{77, 1}, {77, 2}};
    show(*chest);
    ui.click("bits");
    ui.click(ui.value_at("[1]"));
    CHECK(chest->bits == std::vector{false, true});
    CHECK(ui.row("pair") == "0|0");
    ui.enter("pair", "8");
    CHECK(chest->pair[0] == 8);
    ui.click("repeated");
    ui.enter("77", "5");
    CHECK(chest->repeated == std::multimap<int, int>{{77, 1}, {77, 5}});
}

TEST_CASE_METHOD(chest_scene, "a long list reads only its visible rows, even with some open") {
    chest->counted.resize(many);
    options.history = nullptr;
    const keel::cursor list = at(*chest)["counted"];
    ui.show([&] { return keel::imgui::inspect(list); });
    ui.click("[1]");
    ui.click("[3]");
    ui.scroll_to(row_height * 60'000);
    ui.click("[60010]");
    ui.enter("amount", "9");
    CHECK(chest->counted[60'010].stored == 9);

    Counted::reads = 0;
    ui.run(1);
    CHECK(Counted::reads < 10);
    CHECK(ImGui::GetDrawData()->TotalVtxCount < 10'000);

    // The two open rows above are still counted, so nothing has moved.
    const float place = ui.find("[60020]").y;
    ui.scroll_to(0);
    CHECK(ui.find("[4]").y - ui.find("[0]").y == 6 * row_height);
    ui.scroll_to(row_height * 60'000);
    CHECK(ui.find("[60020]").y == place);
    ui.scroll_to(1e8F);
    CHECK(ui.shows("[99999]"));
}

TEST_CASE_METHOD(chest_scene,
                 "the end of a long map or linked list is shown, and follows changes") {
    for (int index = 0; index < many; ++index) {
        chest->stock[std::to_string(many + index)] = index;
        chest->chain.push_back(index);
    }
    keel::cursor shown = at(*chest)["stock"];
    ui.show([&] { return keel::imgui::inspect(shown); });
    ui.scroll_to(1e8F);
    ui.enter("199990", "-1");
    CHECK(chest->stock["199990"] == -1);
    chest->stock.erase("199991");
    chest->stock["199991b"] = 5;
    ui.run();
    CHECK(ui.row("199991b") == "5|x");

    shown = at(*chest)["chain"];
    ui.run();
    CHECK(ui.row("[99990]") == "99990|x");
}

TEST_CASE_METHOD(chest_scene, "a label that does not fit ends in dots, and has a tooltip") {
    const std::string key = std::string(50, 'k') + "end";
    chest->stock[key] = 1;
    show(*chest);
    ui.click("stock");
    CHECK(ui.shows("kk...\n"));
    ui.move_to({100, ui.find("stock").y + row_height});
    ui.run(60);
    CHECK(ui.shows(key));
}
