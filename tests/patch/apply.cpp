#include "support/dungeon_room.hpp"
#include "support/no_leaks.hpp"
#include "support/random_dungeon.hpp"
#include "support/saving.hpp"

#include <keel/patch.hpp>

#include <catch2/catch_test_macros.hpp>

#include <map>
#include <string>
#include <thread>
#include <vector>

using namespace dungeon;
using support::refused;
using support::succeeded;
using support::value_of;

TEST_CASE_METHOD(room, "A change is as small as its meaning") {
    chest->notches.assign(1000, 7);
    chest->shelves = {{"top", {"gem"}}, {"low", {"rope"}}};
    chest->trap = Vec3{1, 2, 3};
    const keel::patch change = patch_of([&] {
        lamp->position.y = 2.5F;
        chest->notches.insert(chest->notches.begin() + 500, 8);
        chest->shelves["top"].count = 3;
        std::get<Vec3>(chest->trap).z = 4;
    });
    CHECK(change.text() == "lamp.position.y: 0 -> 2.5\n"
                           "chest.notches[500]: added 8\n"
                           "chest.shelves[\"top\"].count: 1 -> 3\n"
                           "chest.trap<Vec3>.z: 3 -> 4\n");
    CHECK(patch_of([] {}).empty());
}

TEST_CASE_METHOD(room, "Survivors keep their transient state, and are told of each changed field") {
    chest->items = {{"key", 1, 11}, {"map", 1, 22}};
    int calls = 0;
    const keel::connection plain = lamp->triggered.connect([&] { ++calls; });
    const keel::connection wire = keel::wire<&Entity::triggered, &Entity::hit>(*lamp, *hero, 5);
    const keel::snapshot before = snapshot();
    chest->items[1].count = 9;
    chest->items.insert(chest->items.begin(), Item{"coin"});
    lamp->position = {1, 2, 3};
    lamp->power = 0;

    REQUIRE(succeeded(keel::restore(before, root)));
    REQUIRE(chest->items.size() == 2);
    CHECK(chest->items[0].cached == 11);
    CHECK(chest->items[1].cached == 22);
    CHECK(chest->changes == "items ");
    CHECK(lamp->changes == "position power ");
    CHECK((root->changes + hero->changes).empty());
    CHECK(lamp->loads + hero->setter_calls == 0);
    CHECK(wire.connected());
    lamp->triggered();
    CHECK(calls == 1);
    CHECK(hero->damage == 5);
}

TEST_CASE_METHOD(room, "A removed object comes back with its id, its handles and its wires") {
    hero->target = chest;
    keel::wire<&Entity::triggered, &Entity::hit>(*lamp, *chest, 5);
    const std::string bytes = bytes_of(root);
    const keel::snapshot before = snapshot();
    root->children.erase(root->children.begin() + 1);

    SECTION("it is the same object if something holds it") {
        chest->name = "changed while it was away";
        REQUIRE(succeeded(keel::restore(before, root)));
        CHECK(root->children[1] == chest);
        CHECK(chest->loads == 0);
    }
    SECTION("it is made again otherwise") {
        chest = nullptr;
        CHECK(alive() == 3);
        REQUIRE(succeeded(keel::restore(before, root)));
        CHECK(root->children[1]->loads == 1);
    }
    CHECK(bytes_of(root) == bytes);
    CHECK(hero->target.lock() == root->children[1]);
    lamp->triggered();
    CHECK(root->children[1]->damage == 5);
}

TEST_CASE_METHOD(room, "Weak handles and wires that leave the graph are restored") {
    const keel::ref<Entity> outside = keel::make<Entity>();
    lamp->target = outside;
    const keel::connection wire = keel::wire<&Entity::triggered, &Entity::hit>(*lamp, *outside, 2);
    const keel::snapshot before = snapshot();
    lamp->target = nullptr;
    wire.disconnect();
    REQUIRE(succeeded(keel::restore(before, root)));
    CHECK(lamp->target.lock() == outside);
    lamp->triggered();
    CHECK(outside->damage == 2);
}

TEST_CASE_METHOD(room, "Properties that limit one another are both restored") {
    const keel::patch change = patch_of([&] { support::require_success(hero->set_maximum(50)); });
    CHECK(hero->health() == 80);
    CHECK(hero->maximum() == 100);
    REQUIRE(succeeded(keel::apply(types(), change, root)));
    CHECK(hero->health() == 50);
    CHECK(hero->changes == "health maximum ");
}

TEST_CASE_METHOD(room, "A refusing setter leaves the graph as it was, and names the place") {
    const keel::patch change = patch_of([&] {
        lamp->name = "lantern";
        root->add("new");
        keel::wire<&Entity::triggered, &Entity::hit>(*lamp, *hero, 5);
        hero->set_health(10);
        support::require_success(hero->set_maximum(500));
    });
    hero->highest = 200;
    const std::string bytes = bytes_of(root);
    CHECK(refused(keel::apply(types(), change, root), keel::errc::bad_value, "hero.maximum"));
    CHECK(bytes_of(root) == bytes);
    CHECK((root->changes + lamp->changes + hero->changes).empty());
    CHECK(alive() == 4);
}

TEST_CASE_METHOD(room, "An id whose object changes its class stands for a new object") {
    const keel::snapshot before = snapshot();
    const keel::ref<Chest> crate = keel::make<Chest>();
    keel::set_persistent_id(*crate, "lamp");
    root->children[0] = crate;
    hero->target = crate;
    const keel::ref<Entity> copy = copy_of(root);
    const keel::patch change = support::reloaded(value_of(keel::diff(before, root)));
    REQUIRE(succeeded(keel::apply(types(), change.inverse(), copy)));
    CHECK(keel::cast<Lamp>(copy->children[0]));
    REQUIRE(succeeded(keel::apply(types(), change, copy)));
    CHECK(state_of(copy) == state_of(root));
}

TEST_CASE_METHOD(room, "A root may be any saved value") {
    std::map<std::string, std::vector<keel::ref<Entity>>> floors{{"first", {lamp, hero}}};
    const keel::snapshot before = value_of(keel::take_snapshot(types(), floors));
    floors["second"] = {chest};
    floors["first"].pop_back();
    lamp->power = 1;
    REQUIRE(succeeded(keel::restore(before, floors)));
    CHECK(floors == decltype(floors){{"first", {lamp, hero}}});
    CHECK(lamp->power == 60);

    Item item{"rope"};
    const keel::snapshot plain = value_of(keel::take_snapshot(types(), item));
    item.count = 4;
    CHECK(value_of(keel::diff(plain, item)).text() == "root.count: 1 -> 4\n");
    CHECK(refused(keel::restore(plain, floors), keel::errc::wrong_type, "root"));
    CHECK(refused(keel::restore({}, item), keel::errc::bad_value, "empty"));
}

#if !defined(KEEL_SINGLE_THREADED)
TEST_CASE_METHOD(room, "A snapshot holds no object, and is saved on another thread") {
    const keel::byte_buffer expected = support::bytes_of(root, types());
    const keel::snapshot taken = snapshot();
    keel::byte_buffer saved;
    std::thread saver{[&] { saved = keel::to_bytes(types(), taken).value(); }};
    root = nullptr;
    lamp = nullptr;
    chest = nullptr;
    hero = nullptr;
    saver.join();
    CHECK(alive() == 0);
    CHECK(support::hex_of(saved) == support::hex_of(expected));
}
#endif

TEST_CASE_METHOD(support::no_leaks, "A snapshot does not put ids in later saves") {
    const keel::ref<Entity> root = random_editor{1}.make_graph(20);
    const keel::byte_buffer before = support::bytes_of(root, types());
    const keel::snapshot taken = value_of(keel::take_snapshot(types(), *root));
    CHECK(taken.object_count() == all_of(*root).size());
    CHECK(support::hex_of(support::bytes_of(root, types())) == support::hex_of(before));
}

TEST_CASE_METHOD(room, "A cycle that leaves the graph is freed, unless something else holds it") {
    const keel::snapshot before = snapshot();
    const auto add_cycle = [&] {
        const keel::ref<Entity> first = root->add("first");
        first->add("second")->children.push_back(first);
        return keel::weak<Entity>{first->add("leaf")};
    };
    const keel::weak<Entity> leaf = add_cycle();
    add_cycle();
    const keel::ref<Entity> held = root->children.back()->children[0];
    REQUIRE(succeeded(keel::restore(before, root)));
    CHECK(leaf.expired());
    REQUIRE(names_in(*held) == "first");
    CHECK(names_in(*held->children[0]) == "second leaf");
    held->children.clear();

    keel::history edits{types(), root};
    const keel::weak<Entity> undone = add_cycle();
    REQUIRE((succeeded(edits.commit("Add")) && succeeded(edits.undo())));
    CHECK(undone.expired());
    REQUIRE(succeeded(edits.redo()));
    CHECK(names_in(*root->children.back()) == "second leaf");
    REQUIRE(succeeded(edits.undo()));
}
