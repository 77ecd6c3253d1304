// Each test works on a copy of the working folder, which is examples/sandbox/data.

#include "workspace.hpp"
#include "support/packs.hpp"

#include <keel/json.hpp>

#include <catch2/catch_test_macros.hpp>

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

namespace {

using support::pack_folder;

constexpr float frame = 1.0F / 60;

struct sandbox {
    pack_folder folder;
    Workspace work{copy_of_data()};

    sandbox() { support::require_success(work.open()); }

    [[nodiscard]] std::filesystem::path copy_of_data() const {
        std::filesystem::copy(".", folder.root, std::filesystem::copy_options::recursive);
        return folder.root;
    }

    template <class T>
    keel::ref<T> find(std::string_view id) {
        return support::value_of(keel::find_object<T>(types, work.room, id));
    }

    [[nodiscard]] std::string text() const { return keel::to_json(types, work.room).value(); }
    [[nodiscard]] std::string file(const char* key = "room.json") const {
        return pack_folder::contents_of(folder.root / key);
    }
    [[nodiscard]] bool says(std::string_view part) const {
        UNSCOPED_INFO(work.status);
        return work.status.find(part) != std::string::npos;
    }

    /// Saves a file as a text editor would.
    void type(const char* key, std::string_view contents) {
        pack_folder::write(folder.root / key, contents);
        work.follow_files();
    }
    void retype(std::string_view old_text, std::string_view new_text,
                const char* key = "room.json") {
        std::string contents = file(key);
        REQUIRE(contents.find(old_text) != std::string::npos);
        type(key, contents.replace(contents.find(old_text), old_text.size(), new_text));
    }

    void wait(float seconds) {
        for (int frames = static_cast<int>(seconds / frame); frames != 0; --frames) {
            work.update({}, frame);
        }
    }
    /// Walks straight for at most four seconds, and returns whether the player got there.
    bool walk(float x, float y) {
        const keel::ref<Player> player = find<Player>("player");
        for (int frames = 0; frames != 240; ++frames) {
            const Vec2 way = Vec2{x, y} - player->position;
            if (length(way) < 0.1F) {
                return true;
            }
            work.update({way}, frame);
        }
        return false;
    }
    void follow(std::initializer_list<Vec2> points) {
        for (const Vec2 point : points) {
            INFO("on the way to " << point.x << ", " << point.y);
            REQUIRE(walk(point.x, point.y));
        }
    }
};

TEST_CASE_METHOD(sandbox, "the game can be won, and Stop takes it all back") {
    const std::string before = text();
    work.play();
    CHECK(walk(-8, 0));
    CHECK_FALSE(walk(-4, 0));
    CHECK(walk(-8, -4));
    work.update({.direction = {}, .uses = true}, frame);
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
    follow({{7, -3}, {4.4F, -3}, {2, 0}, {2, 3}, {0, 5}, {4.4F, 3}, {8, 3}});
    CHECK(work.room->message == "You have escaped with the gems!");
    CHECK_FALSE(work.is_status_an_error);

    work.stop();
    CHECK(text() == before);
    CHECK(work.edits.is_saved());
}

TEST_CASE_METHOD(sandbox, "the guard chases a player that it sees, and sends it home") {
    work.play();
    const keel::ref<Player> player = find<Player>("player");
    player->position = {4.4F, -5};
    wait(1.5F);
    CHECK(length(player->offset_to(*find<Plate>("start"))) < 0.01F);
    CHECK(work.room->message.starts_with("Caught"));
}

TEST_CASE_METHOD(sandbox, "the guard does not follow the player out of its hall") {
    find<Door>("hall door")->is_open = true;
    const keel::ref<Guard> guard = find<Guard>("guard");
    guard->position = {-3, 0};
    find<Player>("player")->position = {-4.5F, 0};
    work.play();
    CHECK(walk(-7, 0));
    wait(3);
    CHECK(guard->position.x > -4);
    CHECK_FALSE(work.room->message.starts_with("Caught"));
}

TEST_CASE_METHOD(sandbox, "a room may lack a player or logic, and list nothing or a thing twice") {
    work.room->logic = nullptr;
    work.room->children.insert(work.room->children.end(), {nullptr, find<Thing>("gems")});
    work.play();
    CHECK(walk(-8, 0));
    CHECK(find<Player>("player")->gems == 1);
    std::erase(work.room->children, find<Thing>("player"));
    wait(0.1F);
    work.stop();
    CHECK(says("Stopped"));
    CHECK(find<Player>("player")->home.lock() == find<Thing>("start"));
}

TEST_CASE_METHOD(sandbox, "a save changes only the edited line, and causes no reload") {
    const std::string before = file();
    work.save();
    CHECK(file() == before);

    find<Guard>("guard")->speed = 7.5F;
    work.edits.commit("Faster").value();
    work.save();
    work.follow_files();
    CHECK(says("Saved"));
    CHECK(file().replace(file().find("\"speed\": 7.5"), 12, "\"speed\": 2.5") == before);
}

TEST_CASE_METHOD(sandbox, "a changed file is loaded in place, as a step that can be undone") {
    const keel::ref<Guard> guard = find<Guard>("guard");
    retype("\"speed\": 2.5", "\"speed\": 1.5");
    CHECK(guard->speed == 1.5F);
    CHECK(work.edits.is_saved());
    work.edits.undo().value();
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
    CHECK(work.file_problem().empty());
}

TEST_CASE_METHOD(sandbox, "when the room and its file have both changed, the user chooses") {
    const keel::ref<Guard> guard = find<Guard>("guard");
    guard->sight = 9;
    work.edits.commit("Sharper").value();
    retype("\"speed\": 2.5", "\"speed\": 1.5");
    work.save();
    REQUIRE_FALSE(work.file_problem().empty());
    CHECK((guard->sight == 9 && guard->speed == 2.5F));

    SECTION("the file") {
        work.reload();
        CHECK(guard->speed == 1.5F);
        work.edits.undo().value();
        CHECK(guard->sight == 9);
    }
    SECTION("the room") {
        work.overwrite();
        CHECK(file() == text());
    }
    CHECK(work.file_problem().empty());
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
    CHECK((work.is_playing() && player->gems == 1 && vault->is_open));
    CHECK(find<Guard>("guard")->speed == 1.5F);
    wait(2.6F);
    CHECK_FALSE(vault->is_open); // its timer has gone on

    work.stop();
    CHECK(text() == file());
    CHECK(work.edits.is_saved());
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

        Workspace other{folder.root};
        other.open().value();
        other.room->logic->remove(id);
        if (id == keel::persistent_id(*other.room->logic)) {
            other.room->logic = nullptr;
        }
        for (const keel::ref<Thing>& parent : other.room->things()) {
            std::erase_if(parent->children,
                          [&](const auto& child) { return keel::persistent_id(*child) == id; });
        }
        other.save();

        work.follow_files();
        wait(3.1F);
        CHECK((work.is_playing() && says("Reloaded")));
        CHECK_FALSE(keel::find_object(types, work.room, id));
        work.stop();
        CHECK(keel::diff(keel::take_snapshot(types, other.room).value(), work.room)->empty());
        type("room.json", whole);
        CHECK(text() == whole);
    }
}

TEST_CASE_METHOD(sandbox, "other files in the folder are passed over") {
    type("room.json~", "a text editor's backup");
    CHECK(work.status.empty());
}

TEST_CASE_METHOD(sandbox, "a script's error is shown, and the mended script takes over") {
    const keel::ref<Guard> guard = find<Guard>("guard");
    const std::string good = file("guard.lua");
    work.play();
    for (const char* const wrong : {"return function(guard) guard.sped = 1 end", "return function(",
                                    "return function() while true do end end", "return 3"}) {
        type("guard.lua", wrong);
        const Vec2 place = guard->position;
        wait(0.1F);
        CHECK((work.is_playing() && work.is_status_an_error && says("guard.lua")));
        CHECK(length(guard->position - place) == 0);

        type("guard.lua", good);
        wait(0.1F);
        CHECK(length(guard->position - place) > 0.1F);
        CHECK_FALSE(work.is_status_an_error);
    }
}

} // namespace
