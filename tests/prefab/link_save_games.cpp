#include "support/castle.hpp"
#include "support/packs.hpp"

#include <catch2/catch_test_macros.hpp>

#include <string>

namespace {

using namespace support;
using namespace support::castle;
using room = keel::ref<Thing>;

/// A fixture: the rooms' files are written, and a game begins.
class in_play : public two_rooms {
public:
    room begin(const std::string& key) {
        room root = value_of(keel::instantiate<Thing>(*assets, key));
        require_success(assets->place(key, root));
        return root;
    }

    /// Saves a room as a save game, and loads and places that.
    void resume(const std::string& key, room& root) {
        const keel::byte_buffer saved = bytes_of(root, types());
        root.reset();
        root = value_of(keel::from_bytes<room>(types(), saved, {.context = *assets}));
        require_success(assets->place(key, root));
    }
};

TEST_CASE_METHOD(in_play, "a level's links and wires find their objects in a save game") {
    lever().door = door_link();
    lever().others = {{*assets, "cellar.keel", *cellar}};
    keel::wire<&Lever::pulled, &Door::open>(lever(), door());
    leave();
    hall = begin("hall.keel");
    cellar = begin("cellar.keel");
    CHECK(keel::persistent_id(door()) != "door");
    CHECK(pull() == 1);
    CHECK(!mentions(bytes_of(hall, types()), "cellar.keel"));

    resume("cellar.keel", cellar);
    resume("hall.keel", hall);
    CHECK(lever().door.lock().get() == &door());
    CHECK(lever().others[0].lock() == cellar);
    CHECK(pull() == 1);
    CHECK(door().angle == 2);
}

TEST_CASE_METHOD(in_play, "links and wires into a save game have the level's own ids") {
    const std::string root_id{keel::persistent_id(*cellar)};
    leave();
    hall = begin("hall.keel");
    cellar = begin("cellar.keel");
    cellar->children.emplace_back(keel::make<Thing>());
    lever().door = door_link();
    lever().others = {{*assets, "cellar.keel", *cellar},
                      {*assets, "cellar.keel", *cellar->children[1]}};
    keel::wire<&Lever::pulled, &Door::open>(lever(), door());
    CHECK(lever().door.id() == "door");
    CHECK(lever().others[0].id() == root_id);
    CHECK(mentions(bytes_of(hall, types()), "Door.open@cellar.keel:door"));

    SECTION("the target goes first") {
        resume("cellar.keel", cellar);
        resume("hall.keel", hall);
    }
    SECTION("the sender goes first") {
        resume("hall.keel", hall);
        resume("cellar.keel", cellar);
    }
    CHECK(pull() == 1);
    CHECK(lever().others[1].lock() == cellar->children[1]);
    cellar = enter("cellar.keel");
    CHECK(lever().door.lock().get() == &door());
    CHECK(pull() == 1);
}

TEST_CASE_METHOD(in_play, "a link into a save game that is not placed yet has the level's id") {
    const std::string root_id{keel::persistent_id(*cellar)};
    leave();
    cellar = value_of(keel::instantiate<Thing>(*assets, "cellar.keel"));
    CHECK(door_link().id() == "door");
    CHECK(keel::link<Thing>{*assets, "cellar.keel", *cellar}.id() == root_id);
}

TEST_CASE_METHOD(in_play, "a link leads into an instance that its file holds") {
    store("closet.keel", cellar);
    cellar = keel::make<Thing>();
    cellar->children = {value_of(keel::instantiate<Thing>(*assets, "closet.keel"))};
    assets->place("cellar.keel", cellar);
    lever().door = {*assets, "cellar.keel", door_in(cellar->children[0])};
    CHECK(lever().door.id().ends_with("/door"));
    leave();
    hall = enter("hall.keel");
    cellar = enter("cellar.keel");
    CHECK(lever().door.lock().get() == &door_in(cellar->children[0]));
    cellar = begin("cellar.keel");
    CHECK(lever().door.lock().get() == &door_in(cellar->children[0]));
}

TEST_CASE_METHOD(in_play, "a link finds what a reloaded level adds to its save game") {
    const room level = cellar;
    store("cellar.keel", level);
    cellar = begin("cellar.keel");
    const keel::link<Thing> hatch{*assets, "cellar.keel", "hatch"};
    CHECK(!hatch.lock());
    level->children.emplace_back(keel::make<Door>());
    keel::set_persistent_id(*level->children[1], "hatch");
    store("cellar.keel", level);
    require_success(assets->reload("cellar.keel"));
    REQUIRE(cellar->children.size() == 2);
    CHECK(hatch.lock() == cellar->children[1]);
}

TEST_CASE_METHOD(in_play, "a save game names a weak handle into another placed file") {
    leave();
    hall = begin("hall.keel");
    cellar = begin("cellar.keel");
    lever().watched = &door();
    CHECK(refused(keel::to_bytes(types(), hall), keel::errc::bad_value,
                  "watched -> cellar.keel:door"));
    CHECK(succeeded(keel::overrides(types(), *hall)));
}

TEST_CASE_METHOD(in_play, "a save game loads after its level has been renamed") {
    const pack_folder shipped;
    keel::wire<&Lever::pulled, &Door::open>(lever(), door());
    leave();
    hall = begin("hall.keel");
    cellar = begin("cellar.keel");
    lever().door = door_link();
    CHECK(pull() == 1);
    const keel::byte_buffer saved_hall = bytes_of(hall, types());
    const keel::byte_buffer saved_cellar = bytes_of(cellar, types());

    const keel::pack patch = shipped.build(
        {{"down.keel", text_at(*files, "cellar.keel")},
         {std::string{keel::redirects_key}, "cellar.keel -> deep.keel\ndeep.keel -> down.keel"}});
    files->remove("cellar.keel");
    start();
    assets->mount(patch);
    hall = value_of(keel::from_bytes<room>(types(), saved_hall, {.context = *assets}));
    for (const char* const key : {"cellar.keel", "down.keel"}) {
        cellar = value_of(keel::from_bytes<room>(types(), saved_cellar, {.context = *assets}));
        assets->place(key, cellar);
        CHECK(door().angle == 1);
        CHECK(lever().door.lock().get() == &door());
        CHECK(pull() == 1);
    }
    CHECK(!mentions(bytes_of(cellar, types()), "cellar.keel"));
}

} // namespace
