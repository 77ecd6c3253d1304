#include "support/assets.hpp"
#include "support/results.hpp"
#include "support/stream_link.hpp"

#include <keel/json.hpp>
#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <bitset>
#include <chrono>
#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <variant>
#include <vector>

// Times, bitsets, paths and shared pointers in text, documents, paths, patches, streams and
// prefabs.

namespace {

using namespace support;
using namespace std::chrono_literals;
using keel::errc;

struct Finish {
    float roughness = 0;
    std::shared_ptr<Finish> under;
};

template <class Time>
struct release {
    class Wall;
    struct WallData {
        Time cooldown{};
        std::bitset<4> layers;
        std::filesystem::path script;
        std::shared_ptr<Finish> front;
        std::shared_ptr<Finish> back;
        std::shared_ptr<const Finish> original;
        std::vector<keel::ref<Wall>> children;
    };
    class Wall : public keel::object<Wall, WallData> {
        [[maybe_unused]] friend constexpr auto describe(keel::tag<Wall>) {
            return keel::named("Wall");
        }
    };

    static inline const keel::catalog types{keel::registry<Wall>{}};
};

using older = release<std::chrono::minutes>;
using Wall = release<std::chrono::milliseconds>::Wall;

const keel::catalog& types() {
    return release<std::chrono::milliseconds>::types;
}

std::shared_ptr<Finish> finish(float roughness) {
    return std::make_shared<Finish>(Finish{roughness, nullptr});
}

/// A wall with one child. Both have the same front.
keel::ref<Wall> two_walls() {
    const keel::ref<Wall> wall = keel::make<Wall>();
    wall->children.push_back(keel::make<Wall>());
    wall->front = wall->children[0]->front = finish(1);
    return wall;
}

std::string text_of(const keel::ref<Wall>& wall) {
    return value_of(keel::to_json(types(), wall));
}

keel::result<keel::ref<Wall>> typed(const std::string& fields) {
    return keel::from_json<keel::ref<Wall>>(
        types(), R"({"root": "a", "objects": [{"$id": "a", "$class": "Wall", )" + fields + "}]}");
}

TEST_CASE("standard types come back from text") {
    const keel::ref<Wall> wall = two_walls();
    wall->cooldown = 90ms;
    wall->layers = 0b0010;
    wall->script = "a/b.lua";
    const std::string text = text_of(wall);
    CHECK(text.find(R"("cooldown": {"milliseconds": 90})") != std::string::npos);
    CHECK(text.find(R"("layers": [false, true, false, false])") != std::string::npos);
    const auto loaded = value_of(keel::from_json<keel::ref<Wall>>(types(), text));
    CHECK(loaded->front == loaded->children[0]->front);
    CHECK(text_of(loaded) == text);
}

TEST_CASE("standard types may be typed in shorter ways") {
    const keel::ref<Wall> wall = value_of(typed(R"("cooldown": {"seconds": 1.5}, "layers": [true],
        "front": {"roughness": 2, "under": {"roughness": 3}}, "back": null)"));
    CHECK(wall->cooldown == 1500ms);
    CHECK(wall->layers == 1);
    CHECK(wall->front->under->roughness == 3);
    CHECK(wall->back == nullptr);

    CHECK(refused(typed(R"("cooldown": {"secs": 1})"), errc::wrong_type, "secs is not a unit"));
    CHECK(
        refused(typed(R"("cooldown": {"minutes": 1, "seconds": 1})"), errc::bad_value, "several"));
    CHECK(refused(typed(R"("front": [{}, {}])"), errc::bad_value, "2 values"));
}

TEST_CASE("paths and cursors reach into standard types") {
    const keel::ref<Wall> wall = two_walls();
    wall->original = finish(4);
    CHECK(succeeded(keel::set(types(), *wall, "cooldown", 2s)));
    CHECK(succeeded(keel::set(types(), *wall, "layers[2]", true)));
    CHECK(succeeded(keel::set(types(), *wall, "script", "x/y")));
    CHECK(succeeded(keel::set(types(), *wall, "front.roughness", 5)));
    CHECK(value_of(keel::get(types(), *wall, "cooldown.milliseconds")) == 2000);
    CHECK(wall->layers == 0b0100);
    CHECK(wall->script == "x/y");
    CHECK(wall->children[0]->front->roughness == 5);
    CHECK(refused(keel::set(types(), *wall, "original.roughness", 5), errc::bad_path, "in place"));

    const keel::cursor at = keel::inspect(types(), *wall);
    CHECK(at["back"].what() == keel::cursor::kind::optional);
    CHECK(succeeded(at["back"].set(value_of(at["front"].get()))));
    CHECK(wall->back == wall->front);
    CHECK(succeeded(at["back"].erase(0)));
    CHECK(wall->back == nullptr);
    CHECK(succeeded(value_of(at["back"].append())["roughness"].set(6)));
    CHECK(wall->back->roughness == 6);
    CHECK(!at["layers"].append());
}

TEST_CASE("a document reads and writes standard types") {
    const keel::ref<Wall> wall = two_walls();
    keel::document file =
        value_of(keel::document::from_bytes(value_of(keel::to_bytes(types(), wall))));
    const keel::cursor root = file.root().target();
    CHECK(succeeded(root["cooldown"].set(2min)));
    CHECK(succeeded(root["layers"].set(std::bitset<4>{3})));
    CHECK(succeeded(root["script"].set(std::filesystem::path{"a"})));
    CHECK(succeeded(root["back"].set(finish(7))));
    CHECK(value_of(root["cooldown"].as<std::chrono::minutes>()) == 2min);
    CHECK(value_of(root["front"].as<std::shared_ptr<Finish>>())->roughness == 1);

    const auto loaded =
        value_of(keel::from_bytes<keel::ref<Wall>>(types(), value_of(file.to_bytes())));
    CHECK(loaded->cooldown == 2min);
    CHECK(loaded->layers == 3);
    CHECK(loaded->script == "a");
    CHECK(loaded->back->roughness == 7);
    CHECK(loaded->front == loaded->children[0]->front);
}

TEST_CASE("a document keeps the unit that a variant holds") {
    using delay = std::variant<std::chrono::seconds, std::chrono::milliseconds>;
    keel::document file =
        value_of(keel::document::from_bytes(value_of(keel::to_bytes({}, delay{2000ms}))));
    CHECK(value_of(file.root().as<delay>()) == delay{2000ms});
    CHECK(succeeded(file.root().set(delay{3000ms})));
    CHECK(value_of(keel::from_bytes<delay>({}, value_of(file.to_bytes()))) == delay{3000ms});
}

struct Fork {
    int level = 0;
    std::shared_ptr<Fork> left;
    std::shared_ptr<const Fork> right;
};

/// 2^60 ways lead to the last fork.
Fork forks(int last) {
    Fork made{last, nullptr, nullptr};
    for (int level = 0; level < 60; ++level) {
        const auto next = std::make_shared<Fork>(made);
        made = {level, next, next};
    }
    return made;
}

TEST_CASE("a value that many ways lead to is compared, printed and converted once") {
    CHECK(keel::value{forks(1)} == keel::value{forks(1)});
    CHECK(keel::value{forks(1)} != keel::value{forks(2)});
    CHECK(keel::value{forks(1)}.text().size() < 10'000);

    keel::document file =
        value_of(keel::document::from_bytes(value_of(keel::to_bytes({}, Fork{}))));
    REQUIRE(succeeded(file.root().set(forks(1))));
    for (const Fork& each : {value_of(file.root().as<Fork>()),
                             value_of(keel::from_bytes<Fork>({}, value_of(file.to_bytes())))}) {
        CHECK(each.left == each.right);
        CHECK(keel::value{each} == keel::value{forks(1)});
    }
}

struct ChainData {
    std::vector<std::shared_ptr<Finish>> links;
};

class Chain : public keel::object<Chain, ChainData> {};

TEST_CASE("a change to the first link of a long chain is restored") {
    const keel::catalog chains{keel::registry<Chain>{}};
    const keel::ref<Chain> chain = keel::make<Chain>();
    std::vector<std::shared_ptr<Finish>>& links = chain->links;
    links.push_back(finish(0));
    while (links.size() < 4000) {
        links.push_back(std::make_shared<Finish>(Finish{1, links.back()}));
    }
    const keel::snapshot before = value_of(keel::take_snapshot(chains, chain));
    links[0]->roughness = 2;
    REQUIRE(succeeded(keel::restore(before, chain)));
    CHECK(links[1]->under->roughness == 0);
    CHECK(links[3999]->under == links[3998]);
}

TEST_CASE("a clone shares its values as the original does, and none with it") {
    const keel::ref<Wall> wall = two_walls();
    const keel::ref<Wall> copy = value_of(keel::clone(types(), wall));
    CHECK(copy->front == copy->children[0]->front);
    CHECK(copy->front != wall->front);
    CHECK(wall->front.use_count() == 2);
}

TEST_CASE("a patch has a shared value as one leaf") {
    const keel::ref<Wall> wall = two_walls();
    const keel::snapshot before = value_of(keel::take_snapshot(types(), wall));
    CHECK(wall->front.use_count() == 2);
    CHECK(value_of(keel::diff(before, wall)).empty());

    wall->front->roughness = 2;
    CHECK(value_of(keel::diff(before, wall)).text().find(".front: [{roughness: 1") !=
          std::string::npos);
    REQUIRE(succeeded(keel::restore(before, wall)));
    CHECK(wall->front->roughness == 1);
    CHECK(wall->front == wall->children[0]->front);

    const std::shared_ptr<Finish> kept = wall->front;
    wall->children[0]->front = finish(1);
    REQUIRE(succeeded(keel::restore(before, wall)));
    CHECK(wall->front == kept);
    CHECK(wall->children[0]->front == kept);
}

TEST_CASE("a patch that was sent finds the shared value in another copy") {
    const keel::ref<Wall> wall = two_walls();
    const auto copy = value_of(keel::from_json<keel::ref<Wall>>(types(), text_of(wall)));
    const keel::snapshot before = value_of(keel::take_snapshot(types(), wall));
    wall->back = wall->front;
    const auto sent = value_of(keel::to_bytes({}, value_of(keel::diff(before, wall))));
    REQUIRE(
        succeeded(keel::apply(types(), value_of(keel::from_bytes<keel::patch>({}, sent)), copy)));
    CHECK(copy->back == copy->front);
}

TEST_CASE("a patch converts a time to the unit of the program that applies it") {
    const auto old = keel::make<older::Wall>();
    const auto wall = value_of(
        keel::from_json<keel::ref<Wall>>(types(), value_of(keel::to_json(older::types, old))));
    const keel::snapshot before = value_of(keel::take_snapshot(older::types, old));
    old->cooldown = 2min;
    REQUIRE(succeeded(keel::apply(types(), value_of(keel::diff(before, old)), wall)));
    CHECK(wall->cooldown == 2min);
}

/// Changes one pointer or one shared value, and gives the object that it did so through.
Wall& edit_at_random(Wall& root, std::mt19937& random) {
    const auto any_wall = [&]() -> Wall& {
        return *root.children[random() % root.children.size()];
    };
    const auto pointer_of = [&](Wall& wall) -> auto& {
        return random() % 2 == 0 ? wall.front : wall.back;
    };
    Wall& edited = any_wall();
    std::shared_ptr<Finish>& pointer = pointer_of(edited);
    const auto roughness = static_cast<float>(random() % 3);
    switch (random() % 5) {
    case 0:
        pointer = random() % 4 == 0 ? nullptr : finish(roughness);
        break;
    case 1:
        pointer = std::make_shared<Finish>(Finish{roughness, pointer_of(any_wall())});
        break;
    case 2:
        pointer = pointer_of(any_wall());
        break;
    default:
        (pointer != nullptr ? pointer : pointer = finish(0))->roughness = roughness;
    }
    return edited;
}

keel::ref<Wall> three_children() {
    const keel::ref<Wall> root = keel::make<Wall>();
    root->children = {keel::make<Wall>(), keel::make<Wall>(), keel::make<Wall>()};
    return root;
}

/// The file has each value once, so equal bytes mean the same sharing.
keel::byte_buffer state_of(const keel::ref<Wall>& root) {
    return value_of(keel::to_bytes(types(), root, {.ids = keel::ids::none}));
}

TEST_CASE("undo, redo and restore bring back shared values and their sharing") {
    for (unsigned seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        std::mt19937 random{seed};
        const keel::ref<Wall> root = three_children();
        keel::history edits{types(), root};
        std::vector<keel::byte_buffer> states;
        std::vector<keel::snapshot> snapshots;
        states.push_back(state_of(root));
        for (int step = 0; step < 12; ++step) {
            Wall& edited = edit_at_random(*root, random);
            edited.cooldown += 1ms; // so that each edit is a step
            REQUIRE(succeeded(seed % 2 == 0 ? edits.commit("Edit") : edits.commit("Edit", edited)));
            states.push_back(state_of(root));
            snapshots.push_back(value_of(keel::take_snapshot(types(), root)));
        }
        for (std::size_t turn = 0, at = 12; turn < 60; ++turn) {
            const bool undoes = at == 12 || (at != 0 && random() % 8 < (turn < 30 ? 6U : 2U));
            REQUIRE(succeeded(undoes ? edits.undo() : edits.redo()));
            at = undoes ? at - 1 : at + 1;
            REQUIRE(state_of(root) == states[at]);
        }
        for (int turn = 0; turn < 12; ++turn) {
            const std::size_t at = random() % snapshots.size();
            REQUIRE(succeeded(keel::restore(snapshots[at], root)));
            REQUIRE(state_of(root) == states[at + 1]);
        }
    }
}

TEST_CASE("a stream's changes keep shared values and their sharing") {
    for (unsigned seed = 0; seed < 20; ++seed) {
        CAPTURE(seed);
        std::mt19937 random{seed};
        const keel::ref<Wall> root = three_children();
        stream_link link{types(), types()};
        const keel::ref<Wall> copy = link.send<Wall>(root);
        for (int step = 0; step < 40; ++step) {
            edit_at_random(*root, random);
            link.sync();
            REQUIRE(state_of(copy) == state_of(root));
        }
        link.sync();
        CHECK(link.sync() == 0);
    }
}

TEST_CASE("a stream sends a shared value again only once it has changed") {
    stream_link link{{}, {}, {}};
    const auto send = [&](const std::shared_ptr<Finish>& pointer) {
        require_success(link.out.write(pointer));
        return value_of(link.in.read<std::shared_ptr<Finish>>());
    };
    auto original = std::make_shared<Finish>(Finish{1, finish(2)});
    std::shared_ptr<Finish> first = send(original);
    CHECK(send(original) == first);
    original->under->roughness = 3;
    const std::weak_ptr<Finish> second = send(original);
    CHECK(second.lock()->under->roughness == 3);
    CHECK(first->under->roughness == 2);

    CHECK(original.use_count() == 1);
    original.reset();
    send(nullptr);
    CHECK(second.expired());
}

/// A cache with one prefab, whose key is "wall".
struct one_prefab {
    one_prefab(const keel::catalog& classes, const std::string& text)
        : assets{classes, {.text = keel::json_form}} {
        assets.mount(files);
        files->put("wall", text);
    }

    std::shared_ptr<shelf> files = std::make_shared<shelf>();
    keel::asset_cache assets;
};

TEST_CASE("each instance of a prefab has shared values of its own") {
    one_prefab cache{types(), text_of(two_walls())};
    const keel::ref<Wall> level = keel::make<Wall>();
    for (int count = 0; count < 3; ++count) {
        level->children.push_back(value_of(keel::instantiate<Wall>(cache.assets, "wall")));
    }
    level->children[2]->front->roughness = 9;
    level->children[2]->layers[1] = true;
    level->children[2]->script = "a";
    const auto loaded = value_of(
        keel::from_json<keel::ref<Wall>>(types(), text_of(level), {.context = cache.assets}));
    for (const keel::ref<Wall>& each : {level, loaded}) {
        const std::vector<keel::ref<Wall>>& walls = each->children;
        CHECK(walls[0]->front != walls[1]->front);
        CHECK(walls[1]->front == walls[1]->children[0]->front);
        CHECK(walls[2]->front == walls[2]->children[0]->front);
        CHECK(walls[2]->front->roughness == 9);
        CHECK(walls[2]->layers == 2);
        CHECK(walls[2]->script == "a");
    }
}

TEST_CASE("an instance's pointers share after a load as they did, even among equal values") {
    one_prefab cache{types(), text_of(two_walls())};
    const keel::ref<Wall> level = keel::make<Wall>();
    for (int count = 0; count < 5; ++count) {
        level->children.push_back(value_of(keel::instantiate<Wall>(cache.assets, "wall")));
    }
    std::vector<keel::ref<Wall>> walls = level->children;
    walls[0]->front = walls[1]->front;
    walls[2]->children[0]->front = std::make_shared<Finish>(*walls[2]->front);
    level->front = walls[3]->front;
    keel::ref<Wall> loaded = level;
    for (int round = 0; round < 2; ++round) {
        loaded = value_of(
            keel::from_json<keel::ref<Wall>>(types(), text_of(loaded), {.context = cache.assets}));
        walls = loaded->children;
        CHECK(walls[0]->front == walls[1]->front);
        CHECK(walls[0]->front != walls[0]->children[0]->front);
        CHECK(walls[1]->front == walls[1]->children[0]->front);
        CHECK(walls[2]->front != walls[2]->children[0]->front);
        CHECK(loaded->front == walls[3]->front);
        CHECK(value_of(keel::overridden_paths(types(), *walls[4])).empty());
    }
}

TEST_CASE("an override of a time converts to a new unit") {
    const std::string wall = value_of(keel::to_json(older::types, keel::make<older::Wall>()));
    one_prefab old{older::types, wall};
    const auto placed = value_of(keel::instantiate<older::Wall>(old.assets, "wall"));
    placed->cooldown = 2min;
    const std::string level = value_of(keel::to_json(older::types, placed));

    one_prefab cache{types(), wall};
    CHECK(value_of(keel::from_json<keel::ref<Wall>>(types(), level, {.context = cache.assets}))
              ->cooldown == 2min);
}

} // namespace
