#include "imgui/scene.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

namespace {

using namespace imgui_test;

struct tree_scene : scene {
    keel::imgui::outliner tree;
    keel::ref<Node> hall = add<Node>("hall");
    keel::ref<Door> door = add<Door>("front", hall.get());
    keel::ref<Lamp> lamp = add<Lamp>("%s###lamp", hall.get());
    keel::ref<Node> yard = add<Node>("yard");

    void show_tree() {
        edits.clear().value();
        ui.show([this] { return tree.draw(at(*level), options); });
    }

    void toggle(std::string_view name) {
        const ImVec2 place = ui.find(name);
        ui.click({place.x - 10, place.y});
    }

    void run_until(std::string_view text) {
        for (int frames = 0; frames < 5000 && !ui.shows(text); ++frames) {
            ui.run(1);
        }
        REQUIRE(ui.shows(text));
    }
};

/// The tree as `name(children)`.
std::string layout(const Node& node) {
    std::string inside;
    for (const keel::ref<Node>& each : node.children) {
        inside += (inside.empty() ? "" : " ") + layout(*each);
    }
    return node.name + (inside.empty() ? "" : "(" + inside + ")");
}

} // namespace

TEST_CASE_METHOD(tree_scene, "an outliner shows what is owned, and follows changes") {
    door->light = lamp;
    show_tree();
    CHECK(ui.text() == "Search\nNode\nhall\nNode\nyard\nNode\n");
    toggle("hall");
    CHECK(ui.row("%s###lamp") == "Lamp");
    CHECK(ui.find("front").x > ui.find("hall").x);
    CHECK(tree.selection().empty());

    level->children.insert(level->children.begin(), keel::make<Chest>());
    ui.run(1);
    CHECK(ui.find("Chest").y < ui.find("front").y);
    std::erase(level->children, hall);
    ui.run(1);
    CHECK(!ui.shows("front"));
}

TEST_CASE_METHOD(tree_scene, "clicks select, with Ctrl and with Shift") {
    show_tree();
    toggle("hall");
    ui.click("front");
    CHECK(tree.is_selected(at(*door)));
    ui.hold(ImGuiMod_Shift, true);
    ui.click("yard");
    ui.hold(ImGuiMod_Shift, false);
    CHECK(tree.selection().size() == 3);
    ui.hold(ImGuiMod_Ctrl, true);
    ui.click("front");
    CHECK(!tree.is_selected(at(*door)));

    level->children.pop_back();
    yard = nullptr;
    ui.run();
    REQUIRE(tree.selection().size() == 1);
    CHECK(tree.selection()[0] == at(*lamp));
}

TEST_CASE_METHOD(tree_scene, "a search finds names and classes at any depth") {
    show_tree();
    ui.fill(ui.find("Search"), "DOOR");
    CHECK(ui.text() == "DOOR\nfront\nDoor\n");
    ui.fill(ui.find("DOOR"), "%s#");
    ui.click("%s###lamp");
    CHECK(tree.is_selected(at(*lamp)));
    ui.fill(ui.find("%s#"), "zzz");
    CHECK(ui.shows("Nothing matches"));
    ui.key(ImGuiKey_Escape);
    CHECK(ui.shows("%s###lamp"));
}

TEST_CASE_METHOD(tree_scene, "dragging moves an object to another owner, in one step") {
    lamp->name = "lamp";
    show_tree();
    toggle("hall");
    ui.drag(ui.find("front"), ui.find("yard"));
    CHECK(layout(*level) == "(hall(lamp) yard(front))");
    CHECK(ui.find("front").y > ui.find("yard").y);
    CHECK(edits.undo_label() == "Move front");

    const ImVec2 place = ui.find("hall");
    ui.drag(ui.find("yard"), {place.x, place.y - 6});
    CHECK(layout(*level) == "(yard(front) hall(lamp))");
    CHECK(ui.changes == 2);
    undo();
    undo();
    CHECK(layout(*level) == "(hall(front lamp) yard)");
    CHECK(hall->children[0] == door);
}

TEST_CASE_METHOD(tree_scene, "a selection moves and is deleted together") {
    lamp->name = "lamp";
    const keel::weak<Node> shed = add<Node>("shed");
    show_tree();
    for (const keel::cursor& each : {at(*hall), at(*shed.lock()), at(*door)}) {
        tree.toggle(each);
    }
    ui.run();
    ui.drag(ui.find("front"), ui.find("yard"));
    CHECK(layout(*level) == "(yard(hall(front lamp) shed))");
    ui.click(ui.find("shed"), ImGuiMouseButton_Right);
    ui.click("Delete");
    CHECK(layout(*level) == "(yard)");
    CHECK(shed.expired());
    CHECK(tree.selection().empty());
    undo();
    CHECK(layout(*level) == "(yard(hall(front lamp) shed))");
}

TEST_CASE_METHOD(tree_scene, "a move that cannot be made shows why, and changes nothing") {
    const keel::ref<Chest> chest = add<Chest>("chest");
    chest->rack = keel::make<Rack>();
    chest->rack->room = 0;
    show_tree();
    const std::string before = layout(*level);
    toggle("hall");
    toggle("chest");

    ui.drag(ui.find("hall"), ui.find("front"));
    CHECK(ui.shows("cannot be moved into itself"));
    ui.drag(ui.find("front"), ui.find("Rack"));
    CHECK(ui.shows("Rack has no place for front (Door)"));
    ui.drag(ui.find("%s###lamp"), ui.find("Rack"));
    CHECK(ui.shows("the rack is full"));
    ui.drag({30, ui.find("hall").y - 17}, ui.find("yard"));
    CHECK(layout(*level) == before);
    CHECK(ui.changes == 0);
    CHECK(edits.size() == 0);

    chest->rack->room = 1;
    ui.drag(ui.find("%s###lamp"), ui.find("Rack"));
    CHECK(chest->rack->lamps() == std::vector{lamp});
    CHECK(!ui.shows("the rack is full"));
}

TEST_CASE_METHOD(tree_scene, "objects in structs, maps and single handles are shown and moved") {
    const keel::ref<Chest> chest = add<Chest>("chest");
    chest->pockets.resize(2);
    chest->pockets[1].held = keel::make<Door>();
    chest->named["key"] = keel::make<Lamp>();
    show_tree();
    toggle("chest");
    CHECK(ui.row("held") == "Door");
    CHECK(ui.row("key") == "Lamp");
    ui.drag(ui.find("Door"), ui.find("yard"));
    ui.drag(ui.find("Lamp"), ui.find("yard"));
    CHECK(yard->children.size() == 2);
    CHECK(!chest->pockets[1].held);
    CHECK(chest->named.empty());

    chest->pockets.resize(100'000);
    chest->pockets[3].held = keel::make<Chest>();
    ui.run();
    toggle("pockets[3]");
    CHECK(ui.find("Chest").y > ui.find("pockets[3]").y);
}

TEST_CASE_METHOD(tree_scene, "a ring of refs is shown and searched once") {
    door->part = hall;
    show_tree();
    tree.select(at(*door));
    ui.run();
    toggle("front");
    const std::string before = ui.text();
    toggle("hall");
    CHECK(ui.text() == before);
    ui.fill(ui.find("Search"), "hall");
    CHECK(ui.text() == "hall\nhall\nNode\n");
    door->part = nullptr;
}

TEST_CASE_METHOD(tree_scene, "a plain container can be the root") {
    std::vector<keel::ref<Node>> roots{hall, yard};
    ui.show([&] { return tree.draw(at(roots)); });
    ui.drag(ui.find("yard"), ui.find("hall"));
    CHECK(roots.size() == 1);
    CHECK(hall->children.back() == yard);
}

TEST_CASE_METHOD(tree_scene, "a wide or deep tree names only its visible objects") {
    constexpr int count = 10'000;
    Node* deepest = yard.get();
    for (int index = 0; index < count; ++index) {
        add<Node>("wide " + std::to_string(index), hall.get());
        deepest = add<Node>("deep " + std::to_string(index), deepest).get();
    }
    int names = 0;
    options.name_of = [&](const keel::cursor& object) {
        ++names;
        return object["name"].as<std::string>().value();
    };
    show_tree();
    tree.select(at(*hall->children.back()));
    run_until("wide 9999");
    tree.select(at(*deepest));
    run_until("deep 9999");
    names = 0;
    ui.run(1);
    CHECK(names < 60);
    ui.click("deep 9990");
    CHECK(tree.selection()[0]["name"].as<std::string>().value() == "deep 9990");
}

TEST_CASE_METHOD(tree_scene, "open rows stay with their objects while the tree changes") {
    level->children.clear();
    std::vector<keel::ref<Node>> nodes{level};
    std::mt19937 random{17};
    const auto any = [&] { return nodes[random() % nodes.size()]; };
    while (nodes.size() < 40) {
        nodes.push_back(add<Node>("n" + std::to_string(nodes.size()), any().get()));
    }
    show_tree();
    for (const keel::ref<Node>& each : nodes) {
        tree.select(at(*each));
        ui.run(1);
    }
    for (int round = 0; round < 30; ++round) {
        std::ranges::shuffle(any()->children, random);
        ui.run();
        std::string expected = "Search\nNode\n";
        const auto list = [&](const auto& self, const Node& node) -> void {
            for (const keel::ref<Node>& each : node.children) {
                expected += each->name + "\nNode\n";
                self(self, *each);
            }
        };
        list(list, *level);
        REQUIRE(ui.text() == expected);
    }
}

TEST_CASE_METHOD(tree_scene, "an object that is listed twice has two rows that work") {
    level->children.push_back(yard);
    show_tree();
    ui.click("yard");
    CHECK(tree.is_selected(at(*yard)));
}

TEST_CASE_METHOD(tree_scene, "holding a dragged object over a closed row opens it") {
    show_tree();
    ui.press(ui.find("yard"));
    ui.slide(10);
    ui.move_to(ui.find("hall"));
    ui.run(60);
    ui.move_to(ui.find("front"));
    ui.release();
    CHECK(door->children == std::vector{yard});
}
