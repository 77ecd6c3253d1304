#include "sandbox.hpp"

namespace {

using namespace sandbox_tests;

TEST_CASE_METHOD(sandbox, "the game can be won, and leaves the rooms as they were") {
    const std::string before = text();
    work.play();
    CHECK(walk(-8, 0));
    CHECK_FALSE(walk(-4, 0));
    CHECK(walk(-8, -4));
    use();
    follow({{-7, 0},
            {-4.4F, 0},
            {-3.5F, -5},
            {4, -5},
            {4.4F, -3},
            {7, -3},
            {8.5F, -4.5F},
            {8, -1.5F}});
    // Wait in the vault until the guard is on the far side of the hall.
    for (int tenths = 0; tenths != 200 && find<Guard>("guard")->next_point != 3; ++tenths) {
        wait(0.1F);
    }
    follow({{7, -3}, {4.4F, -3}, {2, 0}, {2, 3}, {0, 5}, {-3.5F, 5.2F}});
    use();
    REQUIRE(work.shown_room().name == "Cellar");
    follow({{0, 0}, {0, -2.5F}, {0, 2.5F}, {0, 0}, {4.5F, 0}});
    CHECK(find<Door>("exit door")->is_open);
    CHECK_FALSE(find<Door>("gate")->is_open);
    use();
    CHECK(walk(-5, 0));
    use();
    follow({{4.4F, 5.2F}, {4.4F, 3}, {8, 3}});
    CHECK(message() == "You have escaped with the gems!");
    CHECK_FALSE(work.is_status_an_error);

    work.stop();
    CHECK(text() == before);
    CHECK(edited().edits.is_saved());
}

TEST_CASE_METHOD(sandbox, "the guard chases a player that it sees, and sends it home") {
    work.play();
    const keel::ref<Player> player = find<Player>("player");
    player->position = {4.4F, -5};
    wait(1.5F);
    CHECK(length(player->offset_to(*find<Plate>("start"))) < 0.01F);
    CHECK(message().starts_with("Caught"));
}

TEST_CASE_METHOD(sandbox, "the guard does not follow the player out of its hall") {
    find<Door>("hall door")->is_open = true;
    find<Guard>("guard")->position = {-3, 0};
    find<Player>("player")->position = {-4.5F, 0};
    work.play();
    CHECK(walk(-7, 0));
    wait(3);
    CHECK(find<Guard>("guard")->position.x > -4);
    CHECK_FALSE(message().starts_with("Caught"));
}

TEST_CASE_METHOD(sandbox, "a room may lack a player or logic, and list nothing or a thing twice") {
    edited().room->logic = nullptr;
    edited().room->children.insert(edited().room->children.end(), {nullptr, find<Thing>("gems")});
    work.play();
    CHECK(walk(-8, 0));
    CHECK(find<Player>("player")->gems == 1);
    work.shown_room().remove(*hero());
    wait(0.1F);
    work.stop();
    CHECK(says("Stopped"));
    CHECK(find<Player>("player")->home.lock() == find<Thing>("start"));
}

TEST_CASE_METHOD(sandbox, "a save changes only the edited line, and causes no reload") {
    const std::string before = file();
    for (RoomFile& each : work.files) {
        const std::string typed = file(each.key.c_str());
        work.overwrite(each);
        CHECK(file(each.key.c_str()) == typed);
    }

    find<Guard>("guard")->speed = 7.5F;
    edited().edits.commit("Faster").value();
    work.save();
    work.follow_files();
    CHECK(says("Saved"));
    CHECK(file().replace(file().find("\"speed\": 7.5"), 12, "\"speed\": 2.5") == before);
}

TEST_CASE_METHOD(sandbox, "a changed file is loaded in place, as a step that can be undone") {
    const keel::ref<Guard> guard = find<Guard>("guard");
    retype("\"speed\": 2.5", "\"speed\": 1.5");
    CHECK(guard->speed == 1.5F);
    CHECK(edited().edits.is_saved());
    edited().edits.undo().value();
    CHECK(guard->speed == 2.5F);
}

TEST_CASE_METHOD(sandbox, "a wrong file changes nothing, and is not saved over") {
    const std::string good = file();
    const std::string before = text();
    for (const std::string& wrong : {good.substr(0, good.size() / 2), std::string{},
                                     std::string{R"({"root": null})"}, std::string{"[1]"}}) {
        type("room.json", wrong);
        CHECK(work.is_status_an_error);
        work.save();
        CHECK(text() == before);
        CHECK(file() == wrong);
    }
    type("room.json", good);
    CHECK(says("Reloaded"));
    CHECK(edited().problem.empty());
}

TEST_CASE_METHOD(sandbox, "when the room and its file have both changed, the user chooses") {
    const keel::ref<Guard> guard = find<Guard>("guard");
    guard->sight = 9;
    edited().edits.commit("Sharper").value();
    retype("\"speed\": 2.5", "\"speed\": 1.5");
    work.save();
    REQUIRE_FALSE(edited().problem.empty());
    CHECK((guard->sight == 9 && guard->speed == 2.5F));

    SECTION("the file") {
        work.reload(edited());
        CHECK(guard->speed == 1.5F);
        edited().edits.undo().value();
        CHECK(guard->sight == 9);
    }
    SECTION("the room") {
        work.overwrite(edited());
        CHECK(file() == text());
    }
    CHECK(edited().problem.empty());
}

TEST_CASE_METHOD(sandbox, "a reload in play keeps the game going, and outlasts Stop") {
    work.play();
    const keel::ref<Player> player = find<Player>("player");
    const keel::ref<Door> vault = find<Door>("vault door");
    for (const Vec2 place : {Vec2{-3.5F, -5}, Vec2{-8, 0}}) { // the plate, and then a gem
        player->position = place;
        wait(0.5F);
    }
    const std::string good = file();
    type("room.json", "{");
    CHECK(work.is_status_an_error);
    pack_folder::write(folder.root / "room.json", good);
    retype("\"speed\": 2.5", "\"speed\": 1.5");
    CHECK(says("Reloaded"));
    CHECK((work.game && player->gems == 1 && vault->is_open));
    CHECK(find<Guard>("guard")->speed == 1.5F);
    wait(2.6F);
    CHECK_FALSE(vault->is_open); // its timer has gone on

    work.stop();
    CHECK(text() == file());
    CHECK(edited().edits.is_saved());
}

TEST_CASE_METHOD(sandbox, "the game goes on whichever object a reload takes away") {
    const std::string whole = file();
    for (const char* const id : {"player", "guard", "gem 1", "gems", "plate", "vault door", "start",
                                 "vault timer", "count gems", "logic"}) {
        INFO(id);
        work.play();
        for (const Vec2 place : {Vec2{-3.5F, -5}, Vec2{-8, 0}}) {
            find<Player>("player")->position = place;
            wait(0.1F);
        }

        Workspace other{folder.root, {}};
        other.open().value();
        Room& room = *other.current->room;
        room.logic->remove(id);
        if (id == keel::persistent_id(*room.logic)) {
            room.logic = nullptr;
        }
        if (const auto thing = keel::find_object<Thing>(types, other.current->room, id)) {
            room.remove(**thing);
        }
        other.overwrite(*other.current);

        work.follow_files();
        wait(3.1F);
        CHECK((work.game && says("Reloaded")));
        CHECK_FALSE(keel::link<keel::any_object>{work.assets, "room.json", id}.lock());
        work.stop();
        CHECK(keel::diff(keel::take_snapshot(types, other.current->room).value(), edited().room)
                  ->empty());
        type("room.json", whole);
        CHECK(text() == whole);
    }
}

TEST_CASE_METHOD(sandbox, "other files in the folder are passed over") {
    type("room.json~", "a text editor's backup");
    CHECK(work.status.empty());
}

TEST_CASE_METHOD(sandbox, "a script's error is shown, and the mended script takes over") {
    const std::string good = file("guard.lua");
    work.play();
    const keel::ref<Guard> guard = find<Guard>("guard");
    for (const char* const wrong : {"return function(guard) guard.sped = 1 end", "return function(",
                                    "return function() while true do end end", "return 3"}) {
        type("guard.lua", wrong);
        const Vec2 place = guard->position;
        wait(0.1F);
        CHECK((work.game && work.is_status_an_error && says("guard.lua")));
        CHECK(length(guard->position - place) == 0);

        type("guard.lua", good);
        wait(0.1F);
        CHECK(length(guard->position - place) > 0.1F);
        CHECK_FALSE(work.is_status_an_error);
    }
}

} // namespace
