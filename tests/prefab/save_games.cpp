#include "prefab/studio.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>

namespace {

using namespace studio;
using support::contains;
using support::value_of;

void erase_child(const node& parent, std::string_view name) {
    std::erase_if(parent->children, [&](const node& each) { return each->name == name; });
}

void move_child(const node& from, std::string_view name, const node& to) {
    to->children.push_back(named(from, name));
    erase_child(from, name);
}

} // namespace

TEST_CASE("a save game keeps what the player did, and gains what the designers fixed") {
    project game;
    game.save("level.json",
              make_node("level", {make_node("chest"), make_node("guard"), make_node("crate")}));
    {
        const node play = game.instantiate("level.json");
        named(play, "chest")->is_locked = true;
        erase_child(play, "guard");
        named(play, "crate")->position.x = 5;
        game.save("slot.keel", play);
    }
    game.edit("level.json", [](const node& level) {
        named(level, "chest")->position.y = 2;
        named(level, "guard")->health = 99;
        erase_child(level, "crate");
        level->children.insert(level->children.begin(), make_node("sign"));
    });

    keel::load_report report;
    const node play = game.load("slot.keel", &report);
    CHECK(children_of(play) == "sign chest");
    CHECK(named(play, "chest")->is_locked);
    CHECK(named(play, "chest")->position.y == 2);
    REQUIRE(report.entries.size() == 1);
    CHECK(report.entries[0].name.ends_with("/crate.position.x"));
    CHECK(report.entries[0].is_kept);

    game.save("again.keel", play);
    CHECK(game.folder.read("again.keel") == game.folder.read("slot.keel"));
}

TEST_CASE("a guard who was killed stays dead when an update moves him") {
    project game;
    game.save("level.keel",
              make_node("level", {make_node("hall", {make_node("guard")}), make_node("yard")}));
    const node play = game.instantiate("level.keel");
    named(play, "hall")->children.clear();
    game.save("slot.keel", play);
    game.edit("level.keel", [](const node& level) {
        move_child(named(level, "hall"), "guard", named(level, "yard"));
    });
    CHECK(!named(game.load("slot.keel"), "guard"));
    CHECK(!named(play, "guard"));
}

TEST_CASE("what is taken from an instance is whole after that instance is destroyed") {
    project game;
    const node chest = make_node("chest", {make_node("sword", {make_node("gem")})});
    named(chest, "sword")->health = 77;
    game.save("chest.keel", chest);
    const node level = make_node("level", {make_node("player"), game.instantiate("chest.keel")});
    game.save("level.keel", level);

    for (const node& play : {level, game.instantiate("level.keel")}) {
        move_child(named(play, "chest"), "sword", named(play, "player"));
        erase_child(play, "chest");
        const node loaded = game.reopened(play);
        CHECK(state_of(loaded) == state_of(play));
        CHECK(named(loaded, "sword")->health == 77);
        CHECK(children_of(named(loaded, "sword")) == "gem");
    }
}

TEST_CASE("what is taken from an instance that stays goes on following its prefab") {
    project game;
    game.save("chest.keel", make_node("chest", {make_node("sword")}));
    const node level = make_node("level", {make_node("player"), game.instantiate("chest.keel")});
    move_child(named(level, "chest"), "sword", named(level, "player"));
    game.save("level.json", level);
    game.edit("chest.keel", [](const node& chest) { chest->children[0]->health = 5; });
    for (const node& each : {level, game.load("level.json")}) {
        CHECK(children_of(named(each, "chest")).empty());
        CHECK(named(named(each, "player"), "sword")->health == 5);
    }
}

TEST_CASE("each load of a save game has its own objects, and the level stays as it was") {
    project game;
    game.save("level.keel", make_node("level", {make_node("key"), make_node("guard")}));
    const keel::asset<Node> cached = game.assets.get<Node>("level.keel");
    const node play = game.instantiate("level.keel");
    const node bag = play->children.emplace_back(make_node("bag"));
    move_child(play, "key", bag);
    named(play, "guard")->target = bag;
    game.save("slot.keel", play);

    for (const node& each : {game.load("slot.keel"), game.load("slot.keel")}) {
        CHECK(children_of(each) == "guard bag");
        CHECK(children_of(named(each, "bag")) == "key");
        CHECK(named(each, "guard")->target.lock() == named(each, "bag"));
    }
    CHECK(state_of(game.instantiate("level.keel")) == state_of(game.load("level.keel")));
    CHECK(cached->children.size() == 2);
}

TEST_CASE("a save game loads against a level whether its instances are linked or baked") {
    project game;
    game.save("crate.keel", make_node("crate", {make_node("lid")}));
    const node level = make_node("level", {game.instantiate("crate.keel")});
    game.save("level.keel", level);
    for (const keel::prefabs next : {keel::prefabs::baked, keel::prefabs::linked}) {
        {
            const node play = game.instantiate("level.keel");
            named(play, "lid")->health = 3;
            game.save("slot.keel", play);
        }
        game.save("level.keel", level, {.prefabs = next});
        support::require_success(game.assets.reload("level.keel"));
        CHECK(contains(game.folder.read("level.keel"), "crate.keel") ==
              (next == keel::prefabs::linked));
        keel::load_report report;
        CHECK(named(game.load("slot.keel", &report), "lid")->health == 3);
        CHECK(report.empty());
    }
}

TEST_CASE("a link finds its object in a save game of the file that it names") {
    project game;
    const node cellar = make_node("cellar", {make_node("door")});
    game.save("cellar.keel", cellar);
    game.assets.place("cellar.keel", cellar).value();
    const keel::link<Node> door{game.assets, "cellar.keel", *cellar->children[0]};

    const node play = game.instantiate("cellar.keel");
    game.assets.place("cellar.keel", play).value();
    CHECK(door.lock() == play->children[0]);
    CHECK(keel::link<Node>{game.assets, "cellar.keel", *play->children[0]} == door);
}
