#include "imgui/scene.hpp"

#include <catch2/catch_test_macros.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>

// Numbers, strings, bools, enums and the rest of one object.

namespace {

using namespace imgui_test;
using namespace std::string_literals;

struct Numbers {
    std::int8_t tiny = 120;
    std::uint8_t byte = 3;
    std::int64_t wide = 9007199254740993;
    std::uint64_t huge = 18446744073709551613U;
    double real = 0.1;
    float unknown = std::numeric_limits<float>::quiet_NaN();
    double vast = 1e300;
    int window = 150;
    float share = 0.5F;
    std::int64_t bounded = 5;

    friend constexpr auto describe(keel::tag<Numbers>) {
        return keel::members(keel::all_fields, keel::member<&Numbers::vast>().range(-1e308, 1e308),
                             keel::member<&Numbers::window>().range(100, 200),
                             keel::member<&Numbers::share>().range(0.1, 0.7),
                             keel::member<&Numbers::bounded>().range(0, 9e18));
    }
};

struct door_scene : scene {
    keel::ref<Door> door = add<Door>("front");
};

struct number_scene : scene {
    Numbers numbers;
    number_scene() {
        options.history = nullptr;
        show(numbers);
    }
};

} // namespace

TEST_CASE_METHOD(door_scene, "a panel shows each field, and drawing it changes nothing") {
    show(*door);
    CHECK(ui.shows("front (Door)"));
    CHECK(ui.row("name") == "front");
    CHECK(ui.row("speed") == "90");
    CHECK(ui.row("position") == "0|0|0");
    CHECK(ui.row("mood") == "calm");
    CHECK(ui.row("timer") == "none");
    CHECK(ui.row("part") == "none");
    CHECK(ui.find("speed", "90").x == ui.find("name", "front").x);
    ui.click(ui.value_at("speed"));
    ui.key(ImGuiKey_Enter);
    CHECK(ui.changes == 0);
    CHECK(edits.size() == 0);
}

TEST_CASE_METHOD(door_scene, "each drag is one undo step") {
    show(*door);
    ui.drag_value("position", 100);
    CHECK(door->position == Vec3{1, 0, 0});
    ui.drag_value("position", 50);
    CHECK(door->position.x == 1.5F);
    CHECK(ui.changes > 2);
    CHECK(edits.size() == 2);
    CHECK(edits.undo_label() == "Change position.x");
    undo();
    CHECK(ui.row("position") == "1|0|0");
}

TEST_CASE_METHOD(door_scene, "Escape cancels a drag, even from a value outside the range") {
    door->speed = 500;
    show(*door);
    for (const bool has_navigation : {false, true}) {
        ImGui::GetIO().ConfigFlags |= has_navigation ? ImGuiConfigFlags_NavEnableKeyboard : 0;
        ui.press(ui.value_at("speed"));
        ui.slide(100);
        CHECK(door->speed < 360);
        ui.key(ImGuiKey_Escape);
        ui.slide(50);
        ui.release();
        CHECK(door->speed == 500);
        CHECK(edits.size() == 0);
    }
}

TEST_CASE_METHOD(door_scene, "an undo in the middle of a drag ends it") {
    show(*door);
    ui.press(ui.value_at("position"));
    ui.slide(100);
    undo();
    ui.slide(100);
    ui.key(ImGuiKey_Escape);
    ui.release();
    CHECK(door->position.x == 0);
    CHECK(edits.can_redo());
}

TEST_CASE_METHOD(door_scene, "an object may die in the middle of a drag") {
    show(*door);
    ui.press(ui.value_at("position"));
    ui.slide(100);
    level->children.clear();
    door = nullptr;
    CHECK(alive() == 1);
    ui.slide(100);
    ui.release();
    CHECK(ui.shows("the object has been destroyed"));
}

TEST_CASE_METHOD(door_scene, "a drag does not pass on to the next selection") {
    const keel::ref<Door> other = add<Door>("back");
    show(*door);
    ui.press(ui.value_at("position"));
    ui.slide(100);
    selected = {at(*other)};
    ui.slide(100);
    ui.release();
    CHECK(door->position.x == 1);
    CHECK(other->position.x == 0);
}

TEST_CASE_METHOD(door_scene, "a typed number reaches its object when the selection changes") {
    const keel::ref<Door> other = add<Door>("back");
    show(*door);
    ui.fill(ui.value_at("speed"), "45");
    selected = {at(*other)};
    ui.run();
    CHECK(door->speed == 45);
    CHECK(other->speed == 90);
    CHECK(edits.size() == 1);
}

TEST_CASE_METHOD(door_scene, "a typed number reaches its object after the panel was hidden") {
    show(*door);
    bool is_shown = true;
    ui.show([&] { return is_shown && keel::imgui::inspect(selected, options); });
    const auto type_and_hide = [&](std::string_view text) {
        ui.fill(ui.value_at("speed"), text);
        is_shown = false;
        ui.run(3);
        is_shown = true;
    };
    type_and_hide("45");
    ui.run();
    CHECK((door->speed == 45 && edits.size() == 1));

    type_and_hide("50");
    door->speed = 60; // This is newer.
    ui.run();
    CHECK(door->speed == 60);
}

TEST_CASE_METHOD(door_scene, "a refusal shows why, until the row takes a value") {
    show(*door);
    ui.enter("speed", "400");
    ui.run(300);
    CHECK(ui.shows("400 is outside the range of speed, 0 to 360"));
    CHECK(ui.row("speed") == "90");
    ui.enter("name", "side");
    CHECK(ui.shows("400 is outside"));
    ui.enter("speed", "fast");
    CHECK(ui.shows("\"fast\""));
    ui.enter("speed", "40");
    CHECK(!ui.shows("\"fast\""));
    CHECK(door->speed == 40);
    CHECK(edits.size() == 2);
}

TEST_CASE_METHOD(door_scene, "Tab goes from one number to the next") {
    show(*door);
    ui.fill(ui.value_at("position"), "1");
    for (const char* const next : {"2", "3"}) {
        ui.key(ImGuiKey_Tab);
        ui.type(next);
    }
    ui.key(ImGuiKey_Enter);
    CHECK(door->position == Vec3{1, 2, 3});
    CHECK(edits.size() == 3);
}

TEST_CASE_METHOD(number_scene, "numbers of every width stay exact and within their types") {
    CHECK(ui.row("huge") == "18446744073709551613");
    ui.drag_value("wide", 8);
    CHECK(numbers.wide == 9007199254740995);
    ui.drag_value("huge", 100);
    CHECK(numbers.huge == std::numeric_limits<std::uint64_t>::max());
    ui.drag_value("tiny", 100);
    CHECK(numbers.tiny == 127);
    ui.drag_value("byte", -100);
    CHECK(numbers.byte == 0);
    ui.drag_value("real", 20);
    CHECK(numbers.real == 0.3);
    ui.enter("wide", "-9223372036854775808");
    ui.drag_value("wide", -100);
    CHECK(numbers.wide == std::numeric_limits<std::int64_t>::min());
    ui.enter("byte", "300");
    CHECK(ui.shows("300 does not fit in u8"));
}

TEST_CASE_METHOD(number_scene, "a NaN is shown, and a drag takes it for zero") {
    CHECK(ui.row("unknown") == "nan");
    ui.press(ui.value_at("unknown"));
    ui.slide(50);
    CHECK(numbers.unknown == 0.5F);
    ui.key(ImGuiKey_Escape);
    ui.release();
    CHECK(std::isnan(numbers.unknown));
}

TEST_CASE_METHOD(number_scene, "a slider reaches both ends of its range") {
    ui.drag_value("window", 485);
    ui.drag_value("share", 485);
    CHECK(numbers.window == 200);
    CHECK(numbers.share == 0.7F);
    ui.drag_value("window", -50);
    ui.drag_value("share", -50);
    CHECK(numbers.window == 100);
    CHECK(numbers.share == 0.1F);
    ui.enter("window", "175");
    CHECK(numbers.window == 175);
    CHECK(!ui.shows("outside"));
}

TEST_CASE_METHOD(number_scene, "a range too wide for a slider bounds a drag") {
    ui.drag_value("vast", 100);
    CHECK(std::abs((numbers.vast / 2e300) - 1) < 1e-9);
    ui.drag_value("bounded", 8);
    CHECK(numbers.bounded == 7);
    ui.drag_value("bounded", -100);
    CHECK(numbers.bounded == 0);
}

TEST_CASE_METHOD(door_scene, "a typed text is one undo step, and Escape cancels it") {
    show(*door);
    ui.fill(ui.value_at("name"), "cellar");
    CHECK(door->name == "cellar");
    ui.key(ImGuiKey_Enter);
    for (const char* const label : {"name", "speed"}) {
        ui.fill(ui.value_at(label), "12");
        ui.key(ImGuiKey_Escape);
    }
    CHECK(door->name == "cellar");
    CHECK(door->speed == 90);
    CHECK(edits.size() == 1);
}

TEST_CASE_METHOD(door_scene, "names, comments and values stay text") {
    door->name = "%s%n ##a ###b";
    show(*door);
    CHECK(ui.shows("%s%n ##a ###b (Door)"));
    CHECK(ui.row("name") == "%s%n ##a ###b");
    ui.move_to(ui.find("speed"));
    ui.run(60);
    CHECK(ui.shows("100%s ##fast\nspeed: f32, 0 to 360"));
}

TEST_CASE_METHOD(door_scene, "editing keeps NUL, invalid UTF-8 and every character") {
    for (const std::string& text : {"a\0b\xFF\\x41"s, "\xF0\x9F\x9A\xAA"s, "C:\\x41\t"s}) {
        door->name = text;
        show(*door);
        ui.click(ui.value_at("name"));
        ui.key(ImGuiKey_End);
        ui.type("!");
        ui.key(ImGuiKey_Enter);
        CHECK(door->name == text + "!");
    }
    door->name = "a\0b\xFF"s;
    ui.run();
    CHECK(ui.shows("a\\x00b\\xFF (Door)"));
}

TEST_CASE_METHOD(door_scene, "a long text, or one with several lines, is edited whole") {
    const std::string long_text = "first\n" + std::string(100'000, 'a');
    door->name = long_text;
    show(*door);
    CHECK(ui.row("name").starts_with("first\\naaa"));
    ui.click(ui.value_at("name"));
    ui.click(ui.value_at("name"));
    ui.key(ImGuiKey_Home);
    ui.type("the ");
    CHECK(door->name == "the " + long_text);
}

TEST_CASE_METHOD(door_scene, "bools, enums and flags are chosen") {
    show(*door);
    ui.click(ui.value_at("locked"));
    CHECK(door->locked);
    ui.click(ui.value_at("mood"));
    ui.click("sleepy");
    CHECK(door->mood == Mood::sleepy);
    ui.click(ui.value_at("access"));
    ui.click("top");
    ui.click("run");
    CHECK(static_cast<std::uint64_t>(door->access) == (1ULL << 63U) + 5);
    ui.click("none");
    CHECK(door->access == Access::none);
    CHECK(edits.size() == 5);
}

TEST_CASE_METHOD(door_scene, "an optional has a check box, and a variant a list") {
    show(*door);
    ui.click(ui.value_at("timer"));
    ui.fill(ui.find("timer", "0"), "30");
    ui.key(ImGuiKey_Enter);
    CHECK(door->timer == 30);
    ui.click(ui.value_at("timer"));
    CHECK(!door->timer);

    ui.click(ui.value_at("shape"));
    ui.click("Sphere");
    ui.enter("radius", "4");
    ui.click(ui.value_at("shape"));
    ui.click("Sphere");
    CHECK(std::get<Sphere>(door->shape).radius == 4);
    CHECK(edits.size() == 5);
}

TEST_CASE_METHOD(door_scene, "an asset's key is typed, or chosen from a list") {
    options.asset_keys = [](const keel::cursor&) {
        return std::vector<std::string>{"tex/oak", "tex/50%##iron"};
    };
    show(*door);
    ui.fill(ui.value_at("skin"), "tex/pine");
    CHECK(door->skin.key().empty());
    ui.key(ImGuiKey_Enter);
    CHECK(door->skin.key() == "tex/pine");
    ui.click({783, ui.find("skin").y});
    ui.type("IRON");
    CHECK(!ui.shows("tex/oak"));
    ui.click("tex/50%##iron");
    CHECK(door->skin.key() == "tex/50%##iron");
}

TEST_CASE_METHOD(door_scene, "a read-only field takes no edit, and a transient one makes no step") {
    show(*door);
    ui.drag_value("serial", 40);
    ui.enter("serial", "9");
    CHECK(door->serial == 7);
    CHECK(ui.changes == 0);
    ui.drag_value("uses", 40);
    CHECK(door->uses == 10);
    CHECK(edits.size() == 0);
    ui.move_to(ui.find("uses"));
    ui.run(60);
    CHECK(ui.shows("uses: i32, not saved"));
}

TEST_CASE_METHOD(door_scene, "two panels in one window are apart") {
    Sphere first;
    Item second;
    ui.show([&] {
        const bool has_changed_first = keel::imgui::inspect(at(first));
        return keel::imgui::inspect(at(second)) || has_changed_first;
    });
    ui.drag_value("radius", 100);
    ui.enter("count", "3");
    CHECK(first.radius == 2);
    CHECK(second.count == 3);
}

TEST_CASE_METHOD(door_scene, "a plain struct that is a history's root gets undo") {
    Item item;
    keel::history own{types(), item};
    options.history = &own;
    show(item);
    ui.drag_value("count", 40);
    CHECK(own.size() == 1);
    own.undo().value();
    CHECK(item.count == 1);
}

TEST_CASE_METHOD(door_scene, "moving a collapsed window does not drag the numbers in it") {
    ui.show([&] {
        ImGui::SetNextWindowCollapsed(true, ImGuiCond_Once);
        ImGui::SetNextWindowSize({300, 300}, ImGuiCond_Once);
        ImGui::Begin("Folded");
        const bool has_changed = keel::imgui::inspect(at(*door));
        ImGui::End();
        return has_changed;
    });
    const ImVec2 title = ui.find("Folded");
    ui.drag(title, {title.x + 200, title.y});
    CHECK(ui.find("Folded").x > title.x);
    CHECK(ui.changes == 0);
}
