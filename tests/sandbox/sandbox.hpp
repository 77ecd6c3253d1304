#pragma once

// Each test works on a copy of the working folder, which is examples/sandbox/data.

#include "support/packs.hpp"
#include "support/texts.hpp"
#include "workspace.hpp"

#include <keel/json.hpp>

#include <catch2/catch_test_macros.hpp>

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

namespace sandbox_tests {

using support::pack_folder;

inline constexpr float frame = 1.0F / 60;

struct sandbox {
    pack_folder folder;
    pack_folder saves;
    Workspace work{copy_of_data(), saves.root / "save.json"};

    sandbox() { support::require_success(work.open()); }

    [[nodiscard]] std::filesystem::path copy_of_data() const {
        std::filesystem::copy(".", folder.root, std::filesystem::copy_options::recursive);
        return folder.root;
    }

    /// The object that has this id in a room's file: the game's while there is one.
    template <class T>
    keel::ref<T> find(std::string_view id, const char* key = "room.json") {
        keel::ref<T> found = keel::link<T>{work.assets, key, id}.lock();
        INFO(key << ':' << id);
        REQUIRE(found);
        return found;
    }
    [[nodiscard]] keel::ref<Player> hero() const { return all_of<Player>(work.shown_room()).at(0); }
    [[nodiscard]] const std::string& message() const { return work.shown_room().message; }
    [[nodiscard]] RoomFile& edited() const { return *work.current; }

    [[nodiscard]] std::string text() const { return keel::to_json(types, edited().room).value(); }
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

    void wait(float seconds) const {
        for (int frames = static_cast<int>(seconds / frame); frames != 0; --frames) {
            work.game->update({}, frame);
        }
    }
    /// Walks straight for at most four seconds, and returns whether the player got there.
    bool walk(float x, float y) const {
        const keel::ref<Player> player = hero();
        for (int frames = 0; frames != 240; ++frames) {
            const Vec2 way = Vec2{x, y} - player->position;
            if (length(way) < 0.1F) {
                return true;
            }
            work.game->update({way}, frame);
        }
        return false;
    }
    void use() const { work.game->update({.direction = {}, .uses = true}, frame); }
    /// Puts the player there for one frame.
    void visit(Vec2 place) const {
        hero()->position = place;
        work.game->update({}, frame);
    }
    void take_stairs() const {
        visit(all_of<Stairs>(work.shown_room()).at(0)->centre());
        use();
    }
    void follow(std::initializer_list<Vec2> points) const {
        for (const Vec2 point : points) {
            INFO("on the way to " << point.x << ", " << point.y);
            REQUIRE(walk(point.x, point.y));
        }
    }
};

} // namespace sandbox_tests
