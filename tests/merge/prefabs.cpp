// Merges of levels whose instances a program has edited and saved.

#include "level.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <filesystem>
#include <random>

TEST_CASE("edits of one instance on two branches merge to a level that loads with both") {
    using namespace merge_tests;
    namespace fs = std::filesystem;
    const fs::path folder =
        fs::temp_directory_path() / ("keel_merge_" + std::to_string(std::random_device{}()));
    fs::create_directories(folder);
    support::require_success(keel::save(types(), level::of(house()).root, folder / "house.keel",
                                        {.ids = keel::ids::all}));
    keel::asset_cache assets{types()};
    assets.mount(value_of(keel::folder::open(folder)));

    prefab_folders = {folder / "missing", folder};

    const auto load = [&](const std::string& file) {
        const keel::load_options options{.context = assets};
        return level{value_of(is_text(file)
                                  ? keel::from_json<keel::ref<Node>>(types(), file, options)
                                  : keel::from_bytes<keel::ref<Node>>(
                                        types(), std::as_bytes(std::span{file}), options))};
    };
    const std::string base =
        level::of(R"({"root": "street", "objects": [{"$id": "street", "$class": "Node"}]})").file();
    const level street = load(
        replaced(replaced(base, R"("children": [])", R"("children": ["one"])"), R"("objects": [)",
                 R"("objects": [{"$id": "one", "$prefab": "house.keel"},)"));
    const std::string placed_house = street.file(GENERATE(true, false));
    const auto after = [&](const edit& change) {
        const level own = load(placed_house);
        change(own);
        return own.file(is_text(placed_house));
    };
    const std::string ours = after([](const level& own) {
        own["one/lamp"].position.x = 1;
        own.add("one/hall", "cat");
        own.take("one/barrel");
    });
    const level merged = load(clean_merge(placed_house, ours, after([](const level& own) {
                                              own["one/lamp"].position.y = 2;
                                              own.add("one/hall", "dog");
                                              own.move("one/door", "one/attic");
                                              own.wire("one/button", "one/door");
                                          })));
    CHECK(merged.children_of("one/hall") == "one/lamp one/button cat dog");
    CHECK(merged.children_of("one/attic") == "one/door");
    CHECK(merged["one/lamp"].position.x + merged["one/lamp"].position.y == 3);
    CHECK(!merged.has("one/barrel"));

    const clash removed = clashing_merge(
        placed_house, ours, after([](const level& own) { own.wire("one/button", "one/barrel"); }));
    CHECK(!load(removed.ours).has("one/barrel"));
    CHECK(load(removed.theirs).has("one/barrel"));
    const clash moved = clashing_merge(
        placed_house, after([](const level& own) { own.move("one/door", "one/attic"); }),
        after([](const level& own) { own.move("one/door", "street"); }));
    CHECK(load(moved.ours).children_of("street") == "one");
    CHECK(load(moved.theirs).children_of("street") == "one one/door");
    CHECK(load(moved.theirs).children_of("one/attic").empty());

    // Only the prefab says that the lamp is in the hall, and that the barrel is not.
    const std::string tuned = after([](const level& own) { own["one/door"].health = 3; });
    const auto tuned_and = [&](const edit& change) {
        const level own = load(tuned);
        change(own);
        return own.file(is_text(tuned));
    };
    const std::string no_hall = tuned_and([](const level& own) { own.take("one/hall"); });
    for (const edit& use :
         std::vector<edit>{[](const level& own) { own["one/lamp"].health = 1; },
                           [](const level& own) { own["one/door"].health = 4; },
                           [](const level& own) { own.add("one/lamp", "bulb"); },
                           [](const level& own) { own.move("one/lamp", "one/attic"); },
                           [](const level& own) { own["street"].target = own.get("one/lamp"); },
                           [](const level& own) { own.wire("one/button", "street"); }}) {
        const std::string theirs = tuned_and(use);
        const clash inside = clashing_merge(tuned, no_hall, theirs);
        CHECK(contains(inside.report, "one.hall: $removed: ours removes the member, theirs"));
        CHECK(diff(load(inside.ours).file(), load(no_hall).file()) == no_changes);
        CHECK(diff(inside.theirs, theirs) == no_changes);
    }
    const std::string outside = tuned_and([](const level& own) { own["one/barrel"].health = 1; });
    CHECK(load(clean_merge(tuned, no_hall, outside))["one/barrel"].health == 1);
    prefab_folders.clear();
    CHECK(load(clean_merge(tuned, no_hall, outside))["one/barrel"].health == 1);
    CHECK(value_of(try_merge(tuned, no_hall, outside)).missing_prefabs ==
          std::vector<std::string>{"house.keel"});
    fs::remove_all(folder);
}
