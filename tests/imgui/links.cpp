#include "imgui/scene.hpp"

#include <catch2/catch_test_macros.hpp>

// Links between files in a panel.

namespace {

using namespace imgui_test;

struct Exit {
    keel::link<Lamp> goal{"cellar.keel", "lamp"};
};

} // namespace

TEST_CASE_METHOD(scene, "a link is one box, whose address is written when it is left") {
    Exit way;
    options.history = nullptr;
    show(way);
    CHECK(ui.row("goal") == "cellar.keel:lamp");
    CHECK(!ui.shows("@link"));

    ui.fill(ui.value_at("goal"), "attic.keel:bulb");
    CHECK(way.goal.key() == "cellar.keel");
    ui.key(ImGuiKey_Enter);
    CHECK(way.goal == keel::link<Lamp>{"attic.keel", "bulb"});

    ui.enter("goal", "attic");
    CHECK(ui.shows("a link is a key"));
    CHECK(way.goal.id() == "bulb");
}
