#include "support/dungeon_room.hpp"

#include <keel/patch.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace {

using namespace dungeon;
using support::refused;
using support::succeeded;
using support::value_of;

/// Applies the patch with `stale::skip`, and gives the names in the report.
std::string left_out_of(const keel::patch& change, const keel::ref<Entity>& root) {
    keel::load_report report;
    REQUIRE(succeeded(
        keel::apply(types(), change, root, {.stale = keel::stale::skip, .report = &report})));
    std::string names;
    for (const keel::load_report::entry& each : report.entries) {
        names += (names.empty() ? "" : " ") + each.name;
    }
    return names;
}

/// Gives a random object of a tree another parent.
void move_one(random_editor& editor, Entity& root) {
    const std::vector<Entity*> all = all_of(root);
    const keel::ref<Entity> moved{all[editor.below(all.size())]};
    Entity* const parent = all[editor.below(all.size())];
    if (std::ranges::count(all_of(*moved), parent) == 0) {
        for (Entity* const each : all) {
            std::erase(each->children, moved);
        }
        parent->children.push_back(moved);
    }
}

} // namespace

TEST_CASE_METHOD(room, "A patch on a graph that has moved on follows its option") {
    const keel::patch change = patch_of([&] {
        lamp->power = 5;
        chest->name = "coffer";
    });
    lamp->power = 30;
    CHECK(refused(keel::apply(types(), change, root, {.stale = keel::stale::refuse}),
                  keel::errc::stale_patch, "lamp.power"));

    root->children.erase(root->children.begin() + 1);
    CHECK(refused(keel::apply(types(), change, root), keel::errc::stale_patch, "chest"));
    CHECK(lamp->power == 30);

    keel::load_report report;
    REQUIRE(succeeded(
        keel::apply(types(), change, root, {.stale = keel::stale::skip, .report = &report})));
    CHECK(lamp->power == 5);
    CHECK(chest->name == "chest");
    CHECK(report.text().find("chest") != std::string::npos);
}

TEST_CASE_METHOD(room, "An element of a list of handles is known by its object") {
    const keel::patch change = patch_of([&] {
        root->add("last");
        root->children.insert(root->children.begin() + 2, keel::make<Entity>());
        root->children[2]->name = "middle";
        root->children.erase(root->children.begin());
    });
    root->children = {hero, lamp, chest};
    root->add("other");
    REQUIRE(succeeded(keel::apply(types(), change, root)));
    CHECK(names_in(*root) == "hero chest middle other last");
}

TEST_CASE_METHOD(room, "A removal or a move follows the object to where it is now") {
    const keel::patch removal = patch_of([&] { root->children.erase(root->children.begin()); });
    const keel::patch move = patch_of([&] {
        root->children.erase(root->children.begin());
        hero->children.emplace_back(lamp);
    });
    root->children.erase(root->children.begin());
    SECTION("in a list") {
        chest->children.emplace_back(lamp);
    }
    SECTION("in a variant") {
        chest->trap = keel::ref<Entity>{lamp};
    }
    const keel::snapshot moved_on = snapshot();
    REQUIRE(succeeded(keel::apply(types(), removal, root)));
    CHECK(all_of(*root).size() == 3);
    CHECK(chest->children.empty());

    REQUIRE(succeeded(keel::restore(moved_on, root)));
    REQUIRE(succeeded(keel::apply(types(), move, root)));
    CHECK(names_in(*hero) == "lamp");
    CHECK(all_of(*chest).size() == 1);
}

TEST_CASE_METHOD(room, "A move into an object that the moved one owns by now fails") {
    const keel::patch move = patch_of([&] {
        root->children.pop_back();
        chest->children.emplace_back(hero);
    });
    root->children = {lamp, hero};
    hero->children.emplace_back(chest);
    const std::string bytes = bytes_of(root);
    for (const keel::stale each : {keel::stale::overwrite, keel::stale::refuse}) {
        CHECK(refused(keel::apply(types(), move, root, {.stale = each}), keel::errc::stale_patch,
                      "hero"));
        CHECK(bytes_of(root) == bytes);
    }
}

TEST_CASE_METHOD(room, "A move that cannot be made is left out whole, and reported") {
    const keel::patch move = patch_of([&] {
        root->children = {chest};
        chest->children = {hero};
        hero->children = {lamp};
        hero->name = "heroine";
    });
    SECTION("its new owner is inside it by now") {
        root->children = {lamp, hero};
        hero->children = {chest};
        CHECK(left_out_of(move, root) == "hero");
        CHECK(names_in(*hero) == "chest lamp");
    }
    SECTION("its new owner is gone") {
        root->children = {lamp, hero};
        CHECK(left_out_of(move, root) == "chest hero");
        CHECK(names_in(*hero) == "lamp");
    }
    CHECK(names_in(*root) == "heroine");
    CHECK(chest->children.empty());
    CHECK(root->changes == "children ");
    CHECK(hero->changes == "name children ");
}

TEST_CASE_METHOD(room, "An object that cannot move keeps its place in any kind of field") {
    root->children = {lamp, chest};
    SECTION("a map") {
        chest->captives[1] = hero;
    }
    SECTION("a variant") {
        chest->trap = keel::ref<Entity>{hero};
    }
    const keel::patch move = patch_of([&] {
        chest->captives.clear();
        chest->trap = 0;
        lamp->children = {hero};
    });
    root->children = {chest};
    const std::string bytes = bytes_of(root);
    CHECK(left_out_of(move, root).find("hero") != std::string::npos);
    CHECK(bytes_of(root) == bytes);
}

TEST_CASE_METHOD(room, "An object that cannot move does not enter a new object") {
    const keel::patch move = patch_of([&] {
        root->children.pop_back();
        chest->add("bag")->children = {hero};
    });
    root->children = {lamp, hero};
    hero->children = {chest};
    CHECK(left_out_of(move, root) == "hero");
    CHECK(names_in(*root) == "lamp hero");
    REQUIRE(names_in(*chest) == "bag");
    CHECK(chest->children[0]->children.empty());
    CHECK(chest->children[0]->loads == 1);
}

TEST_CASE_METHOD(room, "An owner is not removed while an object cannot move out of it") {
    root->children = {lamp, chest};
    chest->children = {hero};
    const keel::patch change = patch_of([&] {
        root->children = {lamp};
        lamp->children = {hero};
    });
    root->children = {chest};
    CHECK(left_out_of(change, root) == "chest hero lamp");
    CHECK(names_in(*root) == "chest");
    CHECK(names_in(*chest) == "hero");
}

TEST_CASE_METHOD(room, "A long chain of moves that block one another is left out") {
    std::vector<keel::ref<Chest>> chests;
    for (int count = 0; count < 20; ++count) {
        chests.emplace_back(root->add<Chest>("cage"))->trap = keel::make<Entity>();
    }
    const keel::patch change = patch_of([&] {
        chest->trap = chests[0]->trap;
        for (std::size_t index = 1; index < chests.size(); ++index) {
            chests[index - 1]->trap = std::exchange(chests[index]->trap, 0);
        }
        lamp->power = 5;
    });
    std::erase(root->children, chest);
    const std::vector<Entity*> before = all_of(*root);
    CHECK(!left_out_of(change, root).empty());
    CHECK(all_of(*root) == before);
    CHECK(lamp->power == 5);
}

TEST_CASE_METHOD(support::no_leaks, "Random moves on both sides neither drop nor share an object") {
    int conflicts = 0;
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        random_editor editor{seed};
        const keel::ref<Entity> root = keel::make<Entity>();
        for (int count = 0; count < 12; ++count) {
            root->add("thing");
            move_one(editor, *root);
        }
        const keel::ref<Entity> copy = copy_of(root);
        const keel::snapshot before = value_of(keel::take_snapshot(types(), root));
        for (int count = 0; count < 14; ++count) {
            move_one(editor, *root);
            move_one(editor, *copy);
        }
        if (seed % 2 == 0) {
            all_of(*copy).at(2)->children.clear();
        }
        const std::size_t count = all_of(*copy).size();
        const keel::patch change = value_of(keel::diff(before, root));
        INFO("seed " << seed << "\n" << change.text());
        conflicts += left_out_of(change, copy).empty() ? 0 : 1;
        std::size_t handles = 0;
        for (const Entity* const each : all_of(*copy)) {
            handles += each->children.size();
        }
        REQUIRE(all_of(*copy).size() == count);
        REQUIRE(handles == count - 1);
    }
    CHECK(conflicts > 10);
}

TEST_CASE_METHOD(room, "A patch that is applied twice adds and removes nulls and repeats once") {
    root->children = {lamp, nullptr, chest, lamp, hero};
    const keel::patch change =
        patch_of([&] { root->children = {nullptr, chest, nullptr, lamp, hero}; });
    for (int round = 0; round < 2; ++round) {
        REQUIRE(succeeded(keel::apply(types(), change, root)));
        CHECK(names_in(*root) == "null chest null lamp hero");
    }
    for (int round = 0; round < 2; ++round) {
        REQUIRE(succeeded(keel::apply(types(), change.inverse(), root)));
        CHECK(names_in(*root) == "lamp null chest lamp hero");
    }
}

TEST_CASE_METHOD(room, "Expired weak keys are no reason to refuse a patch") {
    std::pair<keel::ref<Entity>, std::map<keel::weak<Entity>, int>> scores{root, {{lamp, 0}}};
    std::vector<keel::ref<Entity>> others(8);
    for (keel::ref<Entity>& each : others) {
        each = keel::make<Entity>();
        scores.second.emplace(each, static_cast<int>(scores.second.size() * 5 % 9));
    }
    others.clear();
    const keel::snapshot before = value_of(keel::take_snapshot(types(), scores));
    scores.second[lamp] = 50;
    const keel::patch change = value_of(keel::diff(before, scores));
    const keel::apply_options exactly{.stale = keel::stale::refuse};
    REQUIRE(succeeded(keel::apply(types(), change.inverse(), scores, exactly)));
    CHECK((scores.second.size() == 9 && scores.second[lamp] == 0));
    REQUIRE(succeeded(keel::apply(types(), change, scores, exactly)));
    CHECK(refused(keel::apply(types(), change, scores, exactly), keel::errc::stale_patch, "value"));
}
