#include "imgui/scene.hpp"

#include <catch2/catch_test_macros.hpp>

// Editing several objects together, and the user's own widgets.

namespace {

using namespace imgui_test;

struct Dial {
    std::variant<int, double> kept;
    bool is_stuck = false;

    [[nodiscard]] std::variant<int, double> mode() const { return kept; }
    keel::result<void> set_mode(std::variant<int, double> given) {
        if (is_stuck) {
            return keel::error{keel::errc::bad_value, "it is stuck"};
        }
        kept = given;
        return {};
    }

    friend constexpr auto describe(keel::tag<Dial>) {
        return keel::members(keel::property<&Dial::mode, &Dial::set_mode>("mode"),
                             keel::rest_transient);
    }
};

struct two_doors : scene {
    keel::ref<Door> front = add<Door>("front");
    keel::ref<Door> back = add<Door>("back");
    keel::imgui::widgets custom;

    two_doors() { options.widgets = &custom; }
};

} // namespace

TEST_CASE_METHOD(two_doors, "different values are shown as mixed, and an edit changes one leaf") {
    front->position = {1, 2, 3};
    back->position = {4, 2, 6};
    back->mood = Mood::angry;
    back->timer = 3;
    back->shape = Sphere{};
    show(*front, *back);
    CHECK(ui.shows("2 objects"));
    CHECK(ui.row("position") == "mixed|2|mixed");
    for (const char* const label : {"name", "mood", "timer", "shape"}) {
        CHECK(ui.row(label) == "mixed");
    }
    ui.click(ui.value_at("name"));
    ui.key(ImGuiKey_Enter);
    CHECK(ui.changes == 0);

    ui.enter("position", "9");
    CHECK(front->position == Vec3{9, 2, 3});
    CHECK(back->position == Vec3{9, 2, 6});
    ui.click(ui.value_at("timer"));
    CHECK(front->timer == 0);
    CHECK(back->timer == 3);
    CHECK(edits.size() == 2);
}

TEST_CASE_METHOD(two_doors, "a drag moves each object from its own value, in one step") {
    back->position.x = 4;
    show(*front, *back);
    ui.drag_value("position", 100);
    CHECK(front->position.x == 1);
    CHECK(back->position.x == 5);
    ui.press(ui.value_at("position"));
    ui.slide(100);
    ui.key(ImGuiKey_Escape);
    ui.release();
    CHECK(back->position.x == 5);
    CHECK(edits.size() == 1);
    undo();
    CHECK(front->position.x == 0);
    CHECK(back->position.x == 4);
}

TEST_CASE_METHOD(two_doors, "a flag is set in each object, and leaves the other flags") {
    back->access = Access::write;
    show(*front, *back);
    ui.click(ui.value_at("access"));
    ui.click("run");
    CHECK(static_cast<int>(front->access) == 5);
    CHECK(static_cast<int>(back->access) == 6);
}

TEST_CASE_METHOD(two_doors, "objects of different classes show the fields that they share") {
    const keel::ref<Lamp> lamp = add<Lamp>("lamp");
    front->speed = 500;
    show(*front, *lamp);
    CHECK(ui.shows("speed"));
    CHECK(!ui.shows("position"));
    CHECK(!ui.shows("locked")); // a bool in one, and a string in the other
    CHECK(!ui.shows("Slots"));

    ui.enter("speed", "50");
    CHECK(ui.shows("lamp: 50 is outside the range of speed, 0 to 10"));
    CHECK(front->speed == 500);
    CHECK(ui.changes == 0);
    CHECK(edits.size() == 0);

    ui.drag_value("speed", 485);
    CHECK(front->speed == 10);
    CHECK(lamp->speed == 10);
}

TEST_CASE_METHOD(scene, "if one list refuses an element, the others are as they were") {
    const keel::ref<Rack> roomy = keel::make<Rack>();
    const keel::ref<Rack> full = keel::make<Rack>();
    const keel::ref<Lamp> lamp = add<Lamp>("lamp");
    roomy->set_lamps({lamp}).value();
    full->room = 0;
    show(*roomy, *full);
    CHECK(ui.row("lamps") == "mixed: 0 to 1 item|+");
    ui.click(ui.find("lamps", "+"));
    CHECK(ui.shows("the rack is full"));
    CHECK(roomy->lamps() == std::vector{lamp});
}

TEST_CASE_METHOD(scene, "if one variant refuses an alternative, the others have their old one") {
    Dial loose;
    Dial stuck{.kept = 0, .is_stuck = true};
    show(loose, stuck);
    ui.click(ui.value_at("mode"));
    ui.click("f64");
    CHECK(ui.shows("it is stuck"));
    CHECK(loose.kept.index() == 0);
}

TEST_CASE_METHOD(scene, "maps are edited together at the keys that they share") {
    const keel::ref<Chest> first = add<Chest>("first");
    const keel::ref<Chest> second = add<Chest>("second");
    first->stock = {{"gold", 1}, {"iron", 2}};
    second->stock = {{"coal", 5}, {"gold", 3}};
    show(*first, *second);
    ui.click("stock");
    CHECK(ui.row("iron") == "not in all of them");
    ui.enter("gold", "7");
    CHECK(second->stock == std::map<std::string, int>{{"coal", 5}, {"gold", 7}});
    ui.click(ui.find("gold", "x"));
    CHECK(first->stock.size() + second->stock.size() == 2);
}

TEST_CASE_METHOD(two_doors, "an object that two selected ones share is edited once") {
    front->part = back->part = keel::make<Node>();
    show(*front, *back, *front);
    CHECK(ui.shows("2 objects"));
    ui.click("part");
    ui.click(ui.find("children", "+"));
    CHECK(front->part->children.size() == 1);
}

TEST_CASE_METHOD(two_doors, "a widget for a type gets undo, Escape and several objects") {
    custom.for_type<Vec3>(
        [](Vec3& shown) { return ImGui::DragFloat("", &shown.y, 1, 0, 0, "up %.0f"); });
    back->position = {4, 5, 6};
    show(*front, *back);
    CHECK(ui.row("position") == "up 0|mixed");
    ui.drag_value("position", 30);
    CHECK(front->position == Vec3{0, 30, 0});
    CHECK(back->position == Vec3{4, 30, 6});

    ui.press(ui.value_at("position"));
    ui.slide(30);
    ui.key(ImGuiKey_Escape);
    ui.slide(30);
    ui.release();
    CHECK(back->position == Vec3{4, 30, 6});
    CHECK(edits.size() == 1);
    undo();
    CHECK(back->position == Vec3{4, 5, 6});
}

TEST_CASE_METHOD(two_doors, "a widget for an attribute comes first, and the range still holds") {
    custom.for_attribute<Units, float>([](float& shown, const Units& units) {
        const bool is_pressed = ImGui::Button(std::string{units.name}.c_str());
        shown *= 3;
        return is_pressed;
    });
    custom.for_type<float>([](float&, const keel::cursor& place) {
        ImGui::TextUnformatted(("at " + place.path()).c_str());
        return false;
    });
    show(*front);
    ui.click("deg/s");
    CHECK(front->speed == 270);
    ui.click("deg/s");
    CHECK(ui.shows("810 is outside the range"));
    CHECK(edits.size() == 1);
    ui.click("position");
    CHECK(ui.shows("at position.y"));
}

TEST_CASE_METHOD(two_doors, "a widget for an attribute may take any value") {
    custom.for_attribute<Units>([](keel::value& shown, const Units&) {
        shown = "12";
        return ImGui::Button("twelve");
    });
    show(*front, *back);
    ui.click("twelve");
    CHECK(front->speed == 12);
    CHECK(back->speed == 12);
}
