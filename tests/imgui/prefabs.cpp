#include "imgui/scene.hpp"
#include "support/saving.hpp"
#include "support/texts.hpp"

#include <catch2/catch_test_macros.hpp>

#include <filesystem>
#include <functional>
#include <string>

// The marks and the menus of overridden fields.

namespace {

using namespace imgui_test;

struct prefab_scene : scene {
    support::text_folder folder;
    keel::asset_cache assets{types()};
    keel::ref<Door> front = add<Door>("door");
    keel::ref<Lamp> lamp = add<Lamp>("lamp", front.get());
    keel::ref<Door> back;

    prefab_scene() {
        assets.mount(keel::folder::open(folder.path / ".").value());
        front->shape = Sphere{};
        keel::make_prefab(assets, *front, key).value();
        back = keel::instantiate<Door>(assets, key).value();
        level->children.push_back(back);
    }

    static constexpr const char* key = "100%s##door.keel";

    /// A slow machine takes more frames, since the panel spreads its work by the time it takes.
    bool eventually(const std::function<bool()>& holds) {
        for (int frames = 0; frames < 20000 && !holds(); ++frames) {
            ui.run(1);
        }
        return holds();
    }

    [[nodiscard]] bool has_mark(std::string_view label) const {
        return ui.row(label).starts_with("*");
    }

    bool gains_mark(std::string_view label) {
        return eventually([&] { return has_mark(label); });
    }

    bool loses_mark(std::string_view label) {
        return eventually([&] { return !has_mark(label); });
    }

    void choose(std::string_view label, std::string_view item) {
        ui.click(ui.find(label), ImGuiMouseButton_Right);
        ui.click(item);
    }

    void choose_for_all(std::string_view label, std::string_view item) {
        ui.click(ui.value_at(label));
        ui.click(item);
    }
};

} // namespace

TEST_CASE_METHOD(prefab_scene, "an object of an instance names its prefab, and no other does") {
    show(*front);
    CHECK(ui.row("Instance of") == key);
    CHECK(!ui.shows("*"));
    show(*lamp);
    CHECK(ui.row("Part of") == key);

    show(*add<Door>("added", front.get()));
    CHECK(!ui.shows(key));
    ui.click(ui.find("speed"), ImGuiMouseButton_Right);
    CHECK(!ui.shows("Revert"));
}

TEST_CASE_METHOD(prefab_scene, "marks follow edits, undo and the game's own changes") {
    show(*front);
    ui.enter("speed", "45");
    CHECK(gains_mark("speed"));
    undo();
    CHECK(loses_mark("speed"));

    front->position.y = 2;
    front->shape = Sphere{3};
    front->timer = 4;
    front->uses = 9;
    CHECK(gains_mark("position"));
    ui.click("position");
    for (const char* const label : {"y", "shape", "radius", "timer"}) {
        CHECK(has_mark(label));
    }
    for (const char* const label : {"x", "speed", "uses"}) {
        CHECK(!has_mark(label));
    }
    ui.click(ui.find("uses"), ImGuiMouseButton_Right);
    CHECK(!ui.shows("Pin"));
}

TEST_CASE_METHOD(prefab_scene, "an entry of a map is marked and reverted, whatever its key") {
    const std::string odd = "a\"].%s##\\\nb";
    const keel::ref<Chest> chest = add<Chest>("chest");
    chest->stock = {{odd, 1}, {"gold", 2}};
    keel::make_prefab(assets, *chest, "chest.keel").value();
    chest->stock[odd] = 5;
    chest->pair[1] = 3;
    chest->marks = {1};
    show(*chest);
    CHECK(has_mark("stock"));
    CHECK(has_mark("pair"));
    CHECK(has_mark("marks"));
    ui.click("stock");
    const std::string_view label = R"(a"].%s##\\nb)";
    CHECK(has_mark(label));
    CHECK(!has_mark("gold"));
    choose(label, "Revert");
    CHECK(chest->stock[odd] == 1);
    CHECK(chest->pair[1] == 3);
}

TEST_CASE_METHOD(prefab_scene, "an object that is opened inside another has its own marks") {
    lamp->speed = 3;
    show(*front);
    ui.click("children");
    ui.click("[0]");
    CHECK(eventually([&] { return ui.shows("*"); }));
    CHECK(!ui.shows("Part of"));
    const ImVec2 mark = ui.find("*");
    ui.click(mark, ImGuiMouseButton_Right);
    ui.click("Revert");
    CHECK(lamp->speed == 1);
}

TEST_CASE_METHOD(prefab_scene, "Revert, Pin and Apply to prefab are one step each") {
    front->speed = 45;
    front->locked = true;
    show(*front);
    choose("speed", "Revert");
    CHECK((front->speed == 90 && front->locked));
    CHECK(edits.undo_label() == "Revert speed");
    CHECK(loses_mark("speed"));

    choose("mood", "Pin");
    CHECK(gains_mark("mood"));
    choose("locked", "Apply to prefab");
    CHECK(back->locked);
    CHECK(loses_mark("locked"));
    CHECK(edits.size() == 3);
    CHECK(ui.changes == 3);

    undo();
    CHECK(!back->locked);
    undo();
    CHECK(loses_mark("mood"));
    undo();
    CHECK(front->speed == 45);
}

TEST_CASE_METHOD(prefab_scene, "an added wire marks its signal, and can be reverted") {
    keel::wire(types(), *front, "opened", *back, "slam").value();
    show(*front);
    CHECK(has_mark("opened"));
    choose("opened", "Revert");
    CHECK(keel::wires_from(*front).empty());
}

TEST_CASE_METHOD(prefab_scene, "the prefab's line reverts, applies and unpacks an instance") {
    front->speed = 45;
    lamp->speed = 3;
    show(*lamp);
    choose_for_all("Part of", "Revert all");
    CHECK((front->speed == 45 && lamp->speed == 1));
    undo();

    show(*front);
    choose_for_all("Instance of", "Revert all");
    CHECK((front->speed == 90 && lamp->speed == 1));
    CHECK(edits.undo_label() == "Revert all");
    undo();
    choose_for_all("Instance of", "Apply all");
    CHECK(back->speed == 45);
    CHECK(keel::cast<Lamp>(back->children[0])->speed == 3);
    choose_for_all("Instance of", "Unpack");
    CHECK(eventually([&] { return !ui.shows(key); }));
    CHECK(edits.size() == 2);
    undo();
    CHECK(eventually([&] { return ui.shows(key); }));
}

TEST_CASE_METHOD(prefab_scene, "a menu acts on each selected object that has the override") {
    const keel::ref<Door> plain = add<Door>("plain");
    front->speed = 1;
    back->speed = 2;
    plain->speed = 3;
    show(*plain, *front, *back);
    CHECK(gains_mark("speed"));
    CHECK(ui.row("Instance of") == "mixed");
    choose("speed", "Revert");
    CHECK((front->speed == 90 && back->speed == 90 && plain->speed == 3));
    CHECK(edits.size() == 1);
    undo();

    CHECK(gains_mark("speed"));
    choose("speed", "Apply to prefab");
    CHECK(ui.shows("could overwrite each other"));
    CHECK((front->speed == 1 && back->speed == 2));
    back->speed = 1;
    choose("speed", "Apply to prefab");
    CHECK(keel::instantiate<Door>(assets, key).value()->speed == 1);
}

TEST_CASE_METHOD(prefab_scene, "if one instance refuses to revert, the others are put back") {
    const keel::ref<Rack> first = keel::make<Rack>();
    first->set_lamps({keel::make<Lamp>()}).value();
    keel::make_prefab(assets, *first, "rack.keel").value();
    const keel::ref<Rack> second = keel::instantiate<Rack>(assets, "rack.keel").value();
    for (const keel::ref<Rack>& each : {first, second}) {
        each->set_lamps({}).value();
        add<Chest>("chest")->rack = each;
    }
    second->room = 0;
    show(*first, *second);
    CHECK(gains_mark("lamps"));
    choose("lamps", "Revert");
    CHECK(ui.shows("the rack is full"));
    CHECK(first->lamps().empty());
    CHECK(edits.size() == 0);
}

TEST_CASE_METHOD(prefab_scene, "a prefab that cannot be written says why") {
    front->speed = 45;
    std::filesystem::remove(folder.path / key);
    std::filesystem::create_directory(folder.path / key);
    show(*front);
    const std::string before = ui.text();
    const float below = ui.find("locked").y;
    choose("speed", "Apply to prefab");
    CHECK(ui.find("locked").y > below);
    CHECK(ui.text().size() > before.size());
    CHECK((front->speed == 45 && back->speed == 90));
    CHECK(edits.size() == 0);
}

TEST_CASE_METHOD(prefab_scene, "an instance is not compared with its prefab in each frame") {
    const keel::ref<Chest> chest = add<Chest>("chest");
    chest->counted.resize(1);
    keel::make_prefab(assets, *chest, "chest.keel").value();
    Counted::reads = 0;
    show(*chest);
    REQUIRE(Counted::reads != 0);
    Counted::reads = 0;
    ui.run(20);
    CHECK(Counted::reads == 0);
}

TEST_CASE_METHOD(prefab_scene, "the outliner tags the roots of instances") {
    keel::imgui::outliner tree;
    back->name = "back";
    level->name = "level";
    tree.select(at(*lamp));
    ui.show([&] { return tree.draw(at(*level), options); });
    REQUIRE(eventually([&] { return ui.shows("lamp"); }));
    CHECK(ui.row("back") == "prefab|Door");
    CHECK(ui.row("lamp") == "Lamp");
    CHECK(ui.row("level") == "Node");
    ui.move_to(ui.find("back"));
    CHECK(eventually([&] { return ui.shows("Instance of " + std::string{key}); }));
}
