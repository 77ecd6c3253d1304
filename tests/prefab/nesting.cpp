// Nested prefabs, variants, and prefabs that change under their instances.

#include "prefab/studio.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace {

using namespace studio;
using support::contains;
using support::refused;
using support::require_success;
using support::value_of;

/// Each test runs with both forms.
std::string form() {
    return GENERATE(".keel", ".json");
}

std::string source_of(const node& object, std::string_view path) {
    return value_of(keel::source_of(types(), *object, path)).prefab;
}

} // namespace

TEST_CASE("a change to a nested prefab reaches the level, live and on a fresh load") {
    const std::string end = form();
    project game;
    game.save("lamp" + end, make_node("lamp"));
    game.save("room" + end, make_node("room", {game.instantiate("lamp" + end)}));
    const node level = make_node("level", {game.instantiate("room" + end)});
    game.save("level" + end, level);
    const node lamp = named(level, "lamp");

    game.edit("lamp" + end, [](const node& root) { root->speed = 2; });
    CHECK(named(level, "lamp") == lamp);
    CHECK(lamp->speed == 2);
    CHECK(named(game.load("level" + end), "lamp")->speed == 2);
    CHECK(overrides_of(level->children[0]).empty());
    CHECK(!contains(game.folder.read("room" + end), "lamp\","));
}

TEST_CASE("applying one override to the outer prefab leaves the others and the inner file") {
    const std::string end = form();
    project game;
    game.save("house" + end, make_node("house", {make_node("door")}));
    game.save("street" + end, make_node("street", {game.instantiate("house" + end)}));
    const std::string house = game.folder.read("house" + end);
    const node a = game.instantiate("street" + end);
    const node b = game.instantiate("street" + end);
    named(a, "door")->color = Color::red;
    named(a, "door")->is_locked = true;

    require_success(keel::apply_to_prefab(game.assets, *named(a, "door"), "color"));
    CHECK(named(a, "door")->color == Color::red);
    CHECK(named(b, "door")->color == Color::red);
    CHECK(named(a, "door")->is_locked);
    CHECK(!named(b, "door")->is_locked);
    CHECK(!contains(overrides_of(a), "color"));
    CHECK(contains(overrides_of(a), "is_locked"));
    CHECK(game.folder.read("house" + end) == house);
    CHECK(keel::prefab_of(*game.load("street" + end)->children[0]) == "house" + end);
    CHECK(source_of(a, "children[0].children[0].color") == "street" + end);
    CHECK(source_of(a, "children[0].children[0].speed") == "house" + end);
}

TEST_CASE("an override stays one when its prefab comes to have the same value") {
    const std::string end = form();
    project game;
    game.save("orc" + end, make_node("orc"));
    const node chief = game.instantiate("orc" + end);
    chief->health = 50;
    game.save("chief" + end, chief);
    const node boss = game.instantiate("chief" + end);
    boss->position.x = 3;

    game.edit("orc" + end, [](const node& orc) { orc->health = 50, orc->speed = 2; });
    game.save("chief" + end, chief);
    game.edit("chief" + end, [](const node&) {});
    game.save("level" + end, boss);
    game.edit("orc" + end, [](const node& orc) { orc->health = 10; });

    for (const node& each : {boss, game.load("level" + end)}) {
        CHECK(each->health == 50);
        CHECK(each->speed == 2);
        CHECK(source_of(each, "health") == "chief" + end);
        CHECK(source_of(each, "speed") == "orc" + end);
        CHECK(value_of(keel::source_of(types(), *each, "position.x")).is_override());
        CHECK(source_of(each, "position.y") == "orc" + end);
    }
}

TEST_CASE("an appended child stays last, and an inserted one follows its nearest predecessor") {
    const std::string end = form();
    project game;
    game.save("car" + end, make_node("car", {make_node("a"), make_node("b"), make_node("wheel")}));
    const node car = game.instantiate("car" + end);
    car->children.push_back(make_node("flag"));
    car->children.insert(car->children.begin() + 2, make_node("horn"));
    car->children.insert(car->children.begin(), make_node("nose"));
    game.save("level" + end, car);

    game.edit("car" + end, [](const node& root) {
        root->children = {make_node("engine"), root->children[0], root->children[2],
                          make_node("seat")};
    });
    const std::string wanted = "nose engine a horn wheel seat flag";
    CHECK(children_of(car) == wanted);
    CHECK(children_of(game.load("level" + end)) == wanted);
    CHECK(children_of(game.reopened(car)) == wanted);
}

TEST_CASE("an override whose object is gone is reported, kept, and returns with it") {
    const std::string end = form();
    project game;
    game.save("man" + end, make_node("man", {make_node("arm", {make_node("hand")})}));
    {
        const node level =
            make_node("level", {game.instantiate("man" + end), game.instantiate("man" + end)});
        const node hand = named(level->children[0], "hand");
        hand->children.push_back(make_node("sword"));
        hand->children[0]->target = hand;
        keel::wire<&Node::clicked, &Node::hurt>(*hand, *level, 3);
        keel::wire<&Node::clicked, &Node::hurt>(*level, *hand, 4);
        level->children[1]->children.clear();
        game.save("level" + end, level);
    }
    game.edit("man" + end,
              [](const node& man) { man->children[0]->children = {make_node("shield")}; });

    keel::load_report report;
    const node level = game.load("level" + end, &report);
    CHECK(children_of(level) == "man man");
    CHECK(children_of(level->children[0]) == "arm");
    CHECK(children_of(level->children[1]).empty());
    CHECK(!named(level, "sword"));
    CHECK(contains(report.text(), "/hand.children[end]"));
    game.save("level" + end, level);

    game.edit("man" + end,
              [](const node& man) { man->children[0]->children.push_back(make_node("hand")); });
    for (const node& each : {game.load("level" + end, &report), level}) {
        const node hand = named(each->children[0], "hand");
        REQUIRE(children_of(hand) == "sword");
        CHECK(hand->children[0]->target.lock() == hand);
        CHECK(children_of(each->children[1]).empty());
    }
    CHECK(report.text().empty());
    const node again = game.reopened(level);
    named(again, "hand")->clicked();
    again->clicked();
    CHECK(again->health == 7);
    CHECK(named(again, "hand")->health == 6);
}

TEST_CASE("an override that leads out of the instance is not applied") {
    const std::string end = form();
    project game;
    const node turret = make_node("turret", {make_node("barrel"), make_node("sight")});
    turret->children[0]->target = turret;
    turret->children[1]->target = turret;
    game.save("turret" + end, turret);
    const node a = game.instantiate("turret" + end);
    const node b = game.instantiate("turret" + end);
    const node level = make_node("level", {a, b, make_node("gate")});
    a->children[1]->target = level->children[2];
    a->health = 7;

    require_success(keel::apply_to_prefab(types(), *a));
    CHECK(b->health == 7);
    for (const node& each : {level, game.reopened(level)}) {
        CHECK(each->children[0]->children[0]->target.lock() == each->children[0]);
        CHECK(each->children[0]->children[1]->target.lock() == each->children[2]);
        CHECK(each->children[1]->children[1]->target.lock() == each->children[1]);
    }
    CHECK(contains(overrides_of(a), "sight.target"));
}

TEST_CASE("prefabs that contain each other are an error that names the ring") {
    project game;
    game.folder.write("a.json", R"({"root": "a", "objects": [{"$id": "a", "$class": "Node",
        "children": ["b"]}, {"$id": "b", "$prefab": "b.json"}]})");
    game.folder.write("b.json", R"({"root": "b", "objects": [{"$id": "b", "$class": "Node",
        "children": ["v"]}, {"$id": "v", "$prefab": "variant.json"}]})");
    game.folder.write("variant.json",
                      R"({"root": "v", "objects": [{"$id": "v", "$prefab": "a.json"}]})");
    CHECK(refused(keel::instantiate(game.assets, "a.json"), keel::errc::bad_value,
                  "a.json -> b.json -> variant.json -> a.json"));

    game.save("box.json", make_node("box"));
    const node box = game.instantiate("box.json");
    box->children.push_back(game.instantiate("box.json"));
    const std::string before = game.folder.read("box.json");
    CHECK(refused(keel::apply_to_prefab(game.assets, *box), keel::errc::bad_value,
                  "box.json -> box.json"));
    CHECK(
        refused(keel::make_prefab(game.assets, *box, "box.json"), keel::errc::bad_value, "itself"));
    CHECK(game.folder.read("box.json") == before);
}

TEST_CASE("prefabs that only name each other as assets load") {
    project game;
    for (const auto& [key, other] : {std::pair{"c.keel", "d.keel"}, {"d.keel", "c.keel"}}) {
        const node root = make_node(key);
        root->next_level = keel::asset<Node>{other};
        game.save(key, root);
    }
    CHECK(game.instantiate("c.keel")->next_level->next_level->name == "c.keel");
}

TEST_CASE("a reload changes only what differs, and tells only that object") {
    const std::string end = form();
    project game;
    game.save("orc" + end, make_node("orc", {make_node("axe")}));
    const node orc = game.instantiate("orc" + end);
    orc->health = 4;
    orc->children.push_back(make_node("arrow"));
    int clicks = 0;
    orc->clicked.connect([&] { ++clicks; });

    game.edit("orc" + end, [](const node& root) { root->speed = 5; });
    orc->clicked();
    CHECK(orc->speed == 5);
    CHECK(orc->health == 4);
    CHECK(children_of(orc) == "axe arrow");
    CHECK(clicks == 1);
    CHECK(orc->told == std::vector<std::string>{"speed"});
    CHECK(orc->loads == 1);
    CHECK((orc->children[0]->told.empty() && orc->children[1]->told.empty()));
}

TEST_CASE("a reload of a damaged prefab changes nothing") {
    project game;
    game.save("orc.json", make_node("orc"));
    const node orc = game.instantiate("orc.json");
    const std::string whole = game.folder.read("orc.json");
    game.folder.write("orc.json", whole.substr(0, whole.size() / 2));
    CHECK(refused(game.assets.reload("orc.json"), keel::errc::bad_text, "orc.json"));
    CHECK(game.instantiate("orc.json")->health == 10);

    game.folder.write("orc.json", support::edited(whole, "\"health\": 10", "\"health\": 11"));
    game.assets.request_reload("orc.json");
    CHECK(orc->health == 10);
    game.assets.wait();
    CHECK(orc->health == 11);
}

TEST_CASE("where both move an object the instance's move wins, unless that would make a ring") {
    project game;
    game.save("set.keel", make_node("set", {make_node("a"), make_node("b"), make_node("c")}));
    const node moved = game.instantiate("set.keel");
    moved->children[1]->children.push_back(moved->children[0]);
    moved->children.erase(moved->children.begin());
    game.save("level.keel", moved);

    game.edit("set.keel", [](const node& set) {
        set->children[2]->children.push_back(set->children[0]);
        set->children.erase(set->children.begin());
    });
    CHECK(children_of(named(moved, "b")) == "a");
    CHECK(children_of(named(moved, "c")).empty());

    game.edit("set.keel", [](const node& set) {
        named(set, "a")->children.push_back(set->children[0]);
        set->children.erase(set->children.begin());
    });
    keel::load_report report;
    for (const node& each : {moved, game.load("level.keel", &report)}) {
        CHECK(children_of(each) == "c");
        CHECK(children_of(named(each, "a")) == "b");
        CHECK(children_of(named(each, "b")).empty());
    }
    CHECK(contains(report.text(), "a.$moved"));
}

TEST_CASE("prefabs that double at each level are refused before they fill the memory") {
    project game;
    game.save("0.keel", make_node("leaf"));
    for (int level = 1; level <= 8; ++level) {
        const std::string inner = std::to_string(level - 1) + ".keel";
        game.save(std::to_string(level) + ".keel",
                  make_node("n", {game.instantiate(inner), game.instantiate(inner)}));
    }
    CHECK(refused(keel::instantiate(game.assets, "8.keel", {.limits = {.memory = 100'000}}),
                  keel::errc::limit_exceeded, "511 objects"));
}

TEST_CASE("a cache's reload leaves the instances of another cache alone") {
    project game;
    game.save("orc.keel", make_node("orc"));
    keel::asset_cache other{types()};
    other.mount(value_of(keel::folder::open(game.folder.path / ".")));
    const node mine = game.instantiate("orc.keel");
    const node theirs = value_of(keel::instantiate<Node>(other, "orc.keel"));
    const node copy = value_of(keel::clone(types(), theirs));
    game.edit("orc.keel", [](const node& orc) { orc->health = 3; });
    CHECK(mine->health == 3);
    CHECK(theirs->health == 10);
    CHECK(copy->health == 10);
}
