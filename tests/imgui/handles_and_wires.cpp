#include "imgui/scene.hpp"

#include <keel/document.hpp>

#include <catch2/catch_test_macros.hpp>

// Handles, slots and wires in a panel, and the panel of a document.

namespace {

using namespace imgui_test;

struct door_and_lamp : scene {
    keel::ref<Door> door = add<Door>("front");
    keel::ref<Lamp> lamp = add<Lamp>("porch ##1");
    keel::imgui::outliner tree;

    /// A short outliner above the door's panel.
    void show_both() {
        edits.clear().value();
        ui.show([this] {
            tree.draw(at(*level), options, 120);
            return keel::imgui::inspect(at(*door), options);
        });
    }
};

} // namespace

TEST_CASE_METHOD(door_and_lamp, "a handle's picker creates an object of a class that fits") {
    show(*door);
    ui.click(ui.value_at("part"));
    CHECK(ui.shows("New Chest"));
    CHECK(!ui.shows("New Rack"));
    ui.click("New Lamp");
    REQUIRE(keel::is<Lamp>(door->part));
    ui.click("part");
    ui.enter("speed", "4");
    CHECK(keel::cast<Lamp>(door->part)->speed == 4);
    ui.click(ui.value_at("part"));
    ui.click("None");
    CHECK(!door->part);
    CHECK(alive() == 3);
    undo();
    CHECK(keel::cast<Lamp>(door->part)->speed == 4);
}

TEST_CASE_METHOD(door_and_lamp, "a handle's picker lists the objects that fit") {
    options.root = at(*level);
    add<Door>("back");
    show(*door);
    ui.click(ui.value_at("light"));
    CHECK(!ui.shows("back"));
    ui.click("porch ##1 (Lamp)");
    CHECK(door->light.lock() == lamp);
}

TEST_CASE_METHOD(door_and_lamp, "an object is dragged from the outliner to a handle") {
    show_both();
    ui.drag(ui.find("porch ##1"), ui.value_at("light"));
    CHECK(door->light.lock() == lamp);
    CHECK(tree.selection().empty());

    ui.drag(ui.find("Node"), ui.value_at("light"));
    CHECK(ui.shows("Node is not a Lamp"));
    for (const char* const label : {"part", "children"}) {
        ui.drag(ui.find("Node"), ui.value_at(label));
    }
    CHECK(ui.shows("would own itself"));
    CHECK(edits.size() == 1);

    ui.drag(ui.find("porch ##1"), ui.value_at("children"));
    CHECK(door->children.size() == 1);
}

TEST_CASE_METHOD(door_and_lamp, "a ring of handles ends where it meets itself") {
    door->part = door;
    show(*door);
    const std::string before = ui.text();
    ui.click("part");
    CHECK(ui.text() == before);
    door->part = nullptr;
}

TEST_CASE_METHOD(door_and_lamp, "a slot's button calls it with its arguments, as one step") {
    show(*door);
    ui.click(ui.find("slam", "Call"));
    CHECK(door->position.z == -1);
    ui.click("open");
    ui.enter("1: f32", "3");
    CHECK(ui.changes == 1);
    ui.click("Call with 3");
    CHECK(ui.shows("Returned 2"));
    CHECK(edits.size() == 2);
    CHECK(edits.undo_label() == "Call open");

    door->locked = true;
    ui.click("Call with 3");
    CHECK(ui.shows("it is 100%s ##locked"));
}

TEST_CASE_METHOD(door_and_lamp, "a wire is added with a constant, and removed") {
    show_both();
    ui.drag(ui.find("porch ##1"), ui.value_at("opened"));
    ui.click(ui.value_at("slot"));
    ui.click("play(string, f64)");
    CHECK(ui.row("2: f64") == "from the signal");
    ui.enter("value", "creak");
    ui.click("Add the wire");
    door->opened(1);
    CHECK(lamp->heard == "creak!");
    CHECK(ui.row("to porch ##1") == "play(\"creak\")|x");

    ui.click(ui.find("to porch ##1", "x"));
    CHECK(keel::wires_from(*door).empty());
    CHECK(edits.size() == 2);
    undo();
    CHECK(keel::wires_from(*door).size() == 1);

    CHECK(!ui.shows("Wired from"));
    show(*lamp);
    ui.click("Wired from");
    ui.click(ui.find("front.opened", "x"));
    CHECK(keel::wires_from(*door).empty());
    CHECK(edits.size() == 1);
}

TEST_CASE_METHOD(door_and_lamp, "a wire that does not fit shows why") {
    show_both();
    ui.drag(ui.find("porch ##1"), ui.value_at("opened"));
    ui.click(ui.value_at("slot"));
    ui.click("play(string, f64)");
    ui.click(ui.value_at("1: string"));
    ui.click("from the signal");
    ui.click("Add the wire");
    CHECK(keel::wires_from(*door).empty());
    CHECK(ui.shows("argument"));

    // The form keeps no object alive.
    level->children.pop_back();
    lamp = nullptr;
    CHECK(alive() == 2);
    ui.run();
    CHECK(ui.row("target") == "none");
}

TEST_CASE_METHOD(door_and_lamp, "a const object is only shown") {
    const Door& shown = *door;
    show(shown);
    ui.drag_value("speed", 50);
    ui.click(ui.find("slam", "Call"));
    ui.click(ui.find("children", "0 items"));
    CHECK(ui.changes == 0);
}

TEST_CASE_METHOD(door_and_lamp, "a document is edited without its classes") {
    add<Chest>("chest");
    const keel::document file =
        keel::document::from_bytes(keel::to_bytes(types(), level).value()).value();
    ui.show([&] {
        tree.draw(file.root(), {}, 120);
        return keel::imgui::inspect(tree.selection());
    });
    ui.click("front");
    ui.drag_value("position", 100);
    ui.click(ui.value_at("mood"));
    ui.click("angry");
    ui.drag(ui.find("porch ##1"), ui.value_at("light"));
    ui.click("chest");
    ui.click(ui.find("stock", "+"));
    ui.enter("new key", "gold");
    ui.click("Add the key");
    ui.drag(ui.find("porch ##1"), ui.find("front"));

    const auto loaded = keel::from_bytes<keel::ref<Node>>(types(), file.to_bytes().value()).value();
    REQUIRE(loaded->children.size() == 2);
    const keel::ref<Door> edited = keel::cast<Door>(loaded->children[0]);
    CHECK(edited->position.x == 1);
    CHECK(edited->mood == Mood::angry);
    CHECK(edited->light.lock() == edited->children.at(0));
    CHECK(keel::cast<Chest>(loaded->children[1])->stock.contains("gold"));
}
