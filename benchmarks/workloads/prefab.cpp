// A level of 10,000 instances of a prefab of 8 objects, with 2 overrides each. The peer is the same
// level baked, with the ids that links and merges need.

#include "harness/row.hpp"

#include <keel/keel.hpp>

#include <filesystem>
#include <random>
#include <string>
#include <vector>

namespace {

struct Vec3 {
    float x = 0;
    float y = 0;
    float z = 0;
};

struct Part;

struct PartData {
    std::string name;
    Vec3 position;
    Vec3 rotation;
    Vec3 scale{1, 1, 1};
    std::string mesh;
    int health = 100;
    bool is_visible = true;
    std::vector<keel::ref<Part>> children;
    keel::weak<Part> parent;
};

struct Part : keel::object<Part, PartData> {};

constexpr int instance_count = 10'000;

keel::ref<Part> make_cart() {
    keel::ref<Part> cart = keel::make<Part>();
    cart->name = "cart";
    for (const char* const name : {"body", "seat", "lamp", "axle", "wheel", "horse", "load"}) {
        const keel::ref<Part>& part = cart->children.emplace_back(keel::make<Part>());
        part->name = name;
        part->mesh = std::string{"meshes/cart/"} + name + ".glb";
        part->position.y = static_cast<float>(cart->children.size());
        part->parent = cart;
    }
    return cart;
}

/// A folder with the prefab, and a cache that reads from it.
struct project {
    project() {
        std::filesystem::create_directories(folder);
        keel::save(types, make_cart(), folder / "cart.keel", {.ids = keel::ids::all}).value();
        assets.mount(keel::folder::open(folder).value());
    }

    project(const project&) = delete;
    project& operator=(const project&) = delete;

    ~project() {
        std::error_code ignored;
        std::filesystem::remove_all(folder, ignored);
    }

    keel::ref<Part> make_level() {
        keel::ref<Part> level = keel::make<Part>();
        for (int index = 0; index < instance_count; ++index) {
            const keel::ref<Part> cart = keel::instantiate<Part>(assets, "cart.keel").value();
            cart->position.x = static_cast<float>(index + 1);
            cart->children[static_cast<std::size_t>(index % 7)]->health = index % 100;
            level->children.push_back(cart);
        }
        return level;
    }

    const std::filesystem::path folder = std::filesystem::temp_directory_path() /
                                         ("keel-prefab-" + std::to_string(std::random_device{}()));
    const keel::catalog types{keel::registry<Part>{}};
    keel::asset_cache assets{types};
};

void verify(const Part& level) {
    const Part& last = *level.children.at(instance_count - 1);
    bench::verify(last.position.x == instance_count && last.children.at(3)->health == 99 &&
                      last.children.at(6)->name == "load",
                  "the level is not as it was saved");
}

template <keel::prefabs Form>
void loads(benchmark::State& state) {
    project game;
    const keel::byte_buffer file =
        keel::to_bytes(game.types, game.make_level(), {.ids = keel::ids::all, .prefabs = Form})
            .value();
    keel::ref<Part> level;
    for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        level = {};
        state.ResumeTiming();
        level =
            keel::from_bytes<keel::ref<Part>>(game.types, file, {.context = game.assets}).value();
    }
    verify(*level);
    state.counters["size"] = static_cast<double>(file.size());
}

template <keel::prefabs Form>
void saves(benchmark::State& state) {
    project game;
    const keel::ref<Part> level = game.make_level();
    keel::byte_buffer file;
    for ([[maybe_unused]] const auto iteration : state) {
        file = keel::to_bytes(game.types, level, {.ids = keel::ids::all, .prefabs = Form}).value();
    }
    verify(*keel::from_bytes<keel::ref<Part>>(game.types, file, {.context = game.assets}).value());
}

void instantiates(benchmark::State& state) {
    project game;
    keel::ref<Part> cart;
    for ([[maybe_unused]] const auto iteration : state) {
        cart = keel::instantiate<Part>(game.assets, "cart.keel").value();
    }
    bench::verify(cart->children.size() == 7, "the instance is not whole");
}

void loads_cart(benchmark::State& state) {
    const project game;
    const keel::byte_buffer file =
        keel::to_bytes(game.types, make_cart(), {.ids = keel::ids::all}).value();
    keel::ref<Part> cart;
    for ([[maybe_unused]] const auto iteration : state) {
        cart = keel::from_bytes<keel::ref<Part>>(game.types, file).value();
    }
    bench::verify(cart->children.size() == 7, "the copy is not whole");
}

const bench::registration load_row{{
    .name = "prefab: load 10,000 instances",
    .keel = loads<keel::prefabs::linked>,
    .peers = {{"baked", loads<keel::prefabs::baked>, bench::at_most(1.5)}},
    .extras = {{"size", bench::unit::bytes, bench::at_most(0.2)}},
    .rounds = 10,
}};

const bench::registration save_row{{
    .name = "prefab: save 10,000 instances",
    .keel = saves<keel::prefabs::linked>,
    .peers = {{"baked", saves<keel::prefabs::baked>}},
    .rounds = 10,
}};

const bench::registration instantiate_row{{
    .name = "prefab: instantiate",
    .keel = instantiates,
    .peers = {{"from_bytes", loads_cart}},
}};

} // namespace
