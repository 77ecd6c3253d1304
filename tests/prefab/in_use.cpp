// Instances together with the rest of keel: classes, caches, packs, ids and threads.

#include "prefab/workshop.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <thread>

namespace {

using namespace workshop;
using support::contains;
using support::refused;
using support::require_success;
using support::value_of;

/// A project with a cart, which has a wheel.
struct garage : project {
    garage() { save("cart.keel", make_part("cart", {make_part("wheel")})); }

    void set_wheel(int weight) {
        edit("cart.keel", [&](const part& cart) { cart->children[0]->weight = weight; });
    }
};

} // namespace

TEST_CASE_METHOD(project, "a value that its setter rounds is no override") {
    for (int degrees = 1; degrees < 90; degrees += 11) {
        const keel::ref<Dial> prefab = make_part<Dial>("dial");
        prefab->set_degrees(static_cast<float>(degrees));
        save("dial.keel", prefab);
        require_success(assets.reload("dial.keel"));
        const part dial = instantiate("dial.keel");
        REQUIRE(overrides_of(dial).empty());
        const part loaded = reopened(dial);
        const part copy = value_of(keel::clone(types(), dial));
        const part pinned = instantiate("dial.keel");
        require_success(keel::pin(types(), *pinned, "degrees"));
        const part still_pinned = reopened(reopened(pinned));
        edit("dial.keel", [](const part& root) { keel::cast<Dial>(root)->set_degrees(180); });
        for (const part& each : {dial, loaded, copy}) {
            CHECK(keel::cast<Dial>(each)->degrees() > 179);
            CHECK(overrides_of(each).empty());
        }
        CHECK(keel::cast<Dial>(pinned)->degrees() < 90);
        CHECK(keel::cast<Dial>(still_pinned)->degrees() < 90);
    }
}

TEST_CASE_METHOD(garage, "overrides stay when a prefab's object becomes one of a derived class") {
    const part cart = instantiate("cart.keel");
    cart->children[0]->weight = 5;
    const part level = make_part("level", {cart});
    level->target = cart->children[0];
    save("level.json", level);
    edit("cart.keel", [](const part& root) { root->children = {make_part<Motor>("wheel")}; });
    const part loaded = load("level.json");
    for (const part& each : {level, loaded}) {
        const part wheel = each->children[0]->children.at(0);
        CHECK((keel::is<Motor>(wheel) && wheel->weight == 5));
    }
    CHECK(loaded->target.lock() == loaded->children[0]->children[0]);
}

TEST_CASE_METHOD(garage, "an instance whose prefab's root changes class follows on a load") {
    const part cart = instantiate("cart.keel");
    cart->weight = 5;
    save("cart.keel", make_part<Motor>("cart", {make_part("wheel")}));
    CHECK(refused(assets.reload("cart.keel"), keel::errc::wrong_type, "save and load"));
    const part loaded = reopened(cart);
    CHECK((keel::is<Motor>(loaded) && loaded->weight == 5));
}

TEST_CASE_METHOD(garage, "an object inside an instance may be given another id") {
    const part cart = instantiate("cart.keel");
    keel::set_persistent_id(*cart->children[0], "front wheel");
    CHECK(overrides_of(cart).empty());
    const part loaded = reopened(cart);
    set_wheel(7);
    for (const part& each : {cart, loaded}) {
        CHECK(keel::persistent_id(*each->children.at(0)) == "front wheel");
        CHECK(each->children[0]->weight == 7);
    }
}

TEST_CASE_METHOD(garage, "instances that have one id keep their own overrides") {
    const part level = make_part("level");
    for (int weight = 2; weight < 5; ++weight) {
        const part cart = level->children.emplace_back(instantiate("cart.keel"));
        keel::set_persistent_id(*cart, "cart");
        cart->children[0]->length = static_cast<float>(weight);
    }
    SECTION("saved first") {
        CHECK(state_of(reopened(level)) == state_of(level));
    }
    SECTION("not saved") {}
    set_wheel(7);
    for (const part& root : {level, reopened(level)}) {
        float length = 1;
        for (const part& each : root->children) {
            CHECK(each->children.at(0)->weight == 7);
            CHECK(each->children[0]->length == ++length);
        }
    }
}

TEST_CASE_METHOD(project, "a made prefab's first instance may share a level with a load of it") {
    const part first = make_part("cart", {make_part("wheel")});
    require_success(keel::make_prefab(assets, *first, "cart.keel"));
    const part level = make_part("level", {load("cart.keel"), first});
    first->children[0]->length = 3;
    const part loaded = reopened(level);
    edit("cart.keel", [](const part& cart) { cart->children[0]->weight = 7; });
    for (const part& each : {level, loaded}) {
        CHECK(each->children[0]->children.at(0)->weight == 1);
        CHECK(each->children[1]->children.at(0)->weight == 7);
        CHECK(each->children[1]->children[0]->length == 3);
    }
}

TEST_CASE_METHOD(garage, "a reload changes no id in a level that is open twice") {
    const part level = make_part("level", {instantiate("cart.keel"), instantiate("cart.keel")});
    level->children[0]->children.push_back(make_part("hay", {instantiate("cart.keel")}));
    save("level.json", level);
    const part again = load("level.json");
    set_wheel(7);
    for (const part& each : {level, again}) {
        CHECK(each->children[1]->children[0]->weight == 7);
        CHECK(value_of(keel::to_json(types(), each)) == folder.read("level.json"));
    }
}

TEST_CASE_METHOD(garage, "an instance outlives its cache and its catalog") {
    part cart;
    {
        const keel::catalog own{keel::registry<Motor, Dial>{}};
        keel::asset_cache other{own};
        other.mount(value_of(keel::folder::open(folder.path / ".")));
        cart = value_of(keel::instantiate<Part>(other, "cart.keel"));
    }
    cart->weight = cart->children[0]->weight = 5;
    require_success(keel::revert(types(), *cart, "weight"));
    keel::set_persistent_id(*cart, "old");
    const part level = make_part("level", {cart, value_of(keel::clone(types(), cart))});
    CHECK(state_of(reopened(level)) == state_of(level));
    require_success(keel::apply_to_prefab(assets, *cart));
    CHECK(instantiate("cart.keel")->children[0]->weight == 5);
}

#if !defined(KEEL_SINGLE_THREADED)
TEST_CASE_METHOD(garage, "a level with instances loads from a pack, in the background") {
    const part level = make_part("level", {instantiate("cart.keel")});
    level->children[0]->weight = 5;
    keel::pack_builder out = value_of(keel::pack_builder::create(folder.path / "game.kpak"));
    const std::string cart = folder.read("cart.keel");
    require_success(out.add("cart.keel", std::as_bytes(std::span{cart})));
    require_success(out.add("level.keel", value_of(keel::to_bytes(types(), level))));
    require_success(out.finish());

    std::vector<std::jthread> threads;
    keel::asset_cache packed{types(), {.executor = [&](std::function<void()> task) {
                                 threads.emplace_back(std::move(task));
                             }}};
    packed.mount(value_of(keel::pack::open(folder.path / "game.kpak")));
    const keel::asset<Part> loaded = packed.request<Part>("level.keel");
    packed.wait();
    REQUIRE(loaded);
    CHECK(loaded->children[0]->weight == 5);
    CHECK(refused(keel::apply_to_prefab(packed, *loaded->children[0]), keel::errc::not_writable,
                  "mount a folder"));
    CHECK(contains(overrides_of(loaded->children[0]), "weight"));
}
#endif

TEST_CASE_METHOD(garage, "a cached level follows its prefab, and recovers from a missing one") {
    save("level.keel", make_part("level", {instantiate("cart.keel")}));
    const keel::asset<Part> level = assets.get<Part>("level.keel");
    set_wheel(7);
    CHECK(level->children[0]->children[0]->weight == 7);

    const std::string cart = folder.read("cart.keel");
    std::filesystem::remove(folder.path / "cart.keel");
    keel::asset_cache other{types()};
    other.mount(value_of(keel::folder::open(folder.path / ".")));
    const keel::asset<Part> failed = other.get<Part>("level.keel");
    CHECK(failed.failed());
    folder.write("cart.keel", cart);
    require_success(other.reload("cart.keel"));
    CHECK(failed.ready());
}

#if !defined(KEEL_SINGLE_THREADED)
TEST_CASE_METHOD(garage, "threads make, copy, save and load instances at once") {
    save("yard.keel", make_part("yard", {instantiate("cart.keel")}));
    std::array<bool, 4> is_right{};
    std::vector<std::jthread> threads;
    threads.reserve(is_right.size());
    for (bool& each : is_right) {
        threads.emplace_back([&] {
            each = true;
            for (int turn = 2; turn < 40; ++turn) {
                const part yard = keel::instantiate<Part>(assets, "yard.keel").value();
                yard->children[0]->weight = turn;
                const keel::byte_buffer bytes =
                    keel::to_bytes(types(), keel::clone(types(), yard).value()).value();
                assets.evict_unused();
                const part loaded =
                    keel::from_bytes<part>(types(), bytes, {.context = assets}).value();
                keel::revert(types(), *yard->children[0]).value();
                each =
                    each && loaded->children[0]->weight == turn && yard->children[0]->weight == 1;
            }
        });
    }
    threads.clear();
    CHECK(is_right == std::array{true, true, true, true});
}
#endif

TEST_CASE_METHOD(garage, "the root of a save game may be a struct of instances") {
    const Socket game{3, instantiate("cart.keel")};
    const part other = game.plug->children.emplace_back(instantiate("cart.keel"));
    std::swap(game.plug->children[0], other->children[0]);
    other->children[0]->length = 4;
    const keel::byte_buffer bytes =
        value_of(keel::to_bytes(types(), game, {.ids = keel::ids::none}));
    set_wheel(7);
    const Socket loaded = value_of(keel::from_bytes<Socket>(types(), bytes, {.context = assets}));
    CHECK(loaded.size == 3);
    CHECK(state_of(loaded.plug) == state_of(game.plug));
    CHECK((other->children[0]->weight == 7 && other->children[0]->length == 4));
}

TEST_CASE_METHOD(garage, "each key of a large map is overridden and pinned by itself") {
    const auto fill = [](const part& cart, int step, int value) {
        for (int key = 0; key < 300; key += step) {
            cart->prices[key] = value;
        }
    };
    edit("cart.keel", [&](const part& root) { fill(root, 1, 1); });
    const part cart = instantiate("cart.keel");
    fill(cart, 2, 5);
    cart->prices[-1] = 6;
    edit("cart.keel", [&](const part& root) { fill(root, 1, 5); });
    save("slot.keel", cart);
    edit("cart.keel", [&](const part& root) { fill(root, 1, 9); });
    for (const part& each : {cart, load("slot.keel")}) {
        CHECK(each->prices.size() == 301);
        CHECK(std::ranges::all_of(each->prices, [](const auto& entry) {
            return entry.second == (entry.first < 0 ? 6 : entry.first % 2 == 0 ? 5 : 9);
        }));
    }
}

TEST_CASE_METHOD(garage, "prefabs nest 64 deep") {
    std::string key = "cart.keel";
    for (int depth = 2; depth <= 65; ++depth) {
        const part outer = make_part("p", {instantiate(key)});
        save(key = std::to_string(depth) + ".keel", outer);
    }
    const part deep = instantiate("64.keel");
    set_wheel(7);
    CHECK(contains(state_of(deep), "\"weight\": 7"));
    CHECK(refused(keel::instantiate(assets, "65.keel"), keel::errc::limit_exceeded, "64 deep"));
    keel::asset_cache fresh{types()};
    fresh.mount(value_of(keel::folder::open(folder.path / ".")));
    require_success(keel::instantiate(fresh, "64.keel"));
}

TEST_CASE_METHOD(garage,
                 "the placeholder of a missing prefab is saved and cloned as its instance") {
    save("level.keel", make_part("level", {instantiate("cart.keel")}));
    const part kept = value_of(
        keel::load<part>(types(), folder.path / "level.keel", {.unknown = keel::unknown::keep}));
    kept->children[0]->weight = 4;
    kept->children[0]->children.push_back(make_part("hat"));
    const part loaded = reopened(kept);
    CHECK(loaded->children[0]->weight == 1);
    kept->children.push_back(value_of(keel::clone(types(), kept->children[0])));
    CHECK(reopened(kept)->children.at(1)->children.size() == 1);
}

TEST_CASE_METHOD(garage, "make_prefab can be undone, and makes no folder") {
    const part level = make_part("level", {make_part("box", {instantiate("cart.keel")})});
    const std::string before = value_of(keel::to_json(types(), level));
    keel::history edits{types(), level};
    CHECK(!keel::make_prefab(assets, *level->children[0], "props/box.keel"));
    require_success(keel::make_prefab(assets, *level->children[0], "box.keel"));
    require_success(edits.commit("Make prefab"));
    CHECK(
        keel::prefab_of(*value_of(keel::clone(types(), level->children[0]->children[0]))).empty());
    require_success(edits.undo());
    CHECK(value_of(keel::to_json(types(), level)) == before);
    set_wheel(7);
    CHECK(level->children[0]->children[0]->children[0]->weight == 7);
}

TEST_CASE_METHOD(garage, "a list of structs keeps its changes when the prefab deletes one object") {
    edit("cart.keel",
         [](const part& cart) { cart->rack = {{1, make_part("rope")}, {1, make_part("lamp")}}; });
    const part cart = instantiate("cart.keel");
    cart->rack.push_back({9, make_part("gold")});
    save("slot.json", cart);
    edit("cart.keel", [](const part& root) { root->rack.erase(root->rack.begin()); });
    keel::load_report report;
    for (const part& each : {cart, load("slot.json", &report)}) {
        REQUIRE(each->rack.size() == 3);
        CHECK(!each->rack[0].plug);
        CHECK(each->rack[2].plug->name == "gold");
    }
    CHECK(contains(report.text(), "/rope"));
}

TEST_CASE_METHOD(garage,
                 "a copy that is spawned after a reload has no overrides of the old values") {
    const keel::prototype<Part> plan =
        value_of(keel::make_prototype(types(), instantiate("cart.keel")));
    set_wheel(7);
    const part copy = value_of(plan.spawn());
    CHECK(overrides_of(copy).empty());
    CHECK(reopened(copy)->children[0]->weight == 7);
}

TEST_CASE_METHOD(garage, "load_into adds, removes and swaps the prefabs of instances") {
    save("sled.keel", make_part("sled", {make_part("runner")}));
    const part level = make_part("level", {instantiate("cart.keel"), instantiate("cart.keel")});
    save("level.json", level);
    folder.write("level.json",
                 support::edited(folder.read("level.json"), "cart.keel", "sled.keel"));
    edit("level.json", [&](const part& root) { root->children[1] = instantiate("cart.keel"); });
    require_success(
        keel::load_json_into(types(), level, folder.path / "level.json", {.context = assets}));
    CHECK(state_of(level) == state_of(load("level.json")));
    set_wheel(7);
    edit("sled.keel", [](const part& sled) { sled->children[0]->weight = 8; });
    CHECK(state_of(level) == state_of(load("level.json")));
    require_success(keel::revert(types(), *level->children[1]->children[0]));
}

TEST_CASE_METHOD(garage,
                 "a text prefab that leaves fields out has instances with overrides of those") {
    folder.write("typed.json", "\xEF\xBB\xBF{\"root\": \"m\",\r\n \"objects\": [{\"$id\": \"m\", "
                               "\"$class\": \"Motor\"}]}");
    const part motor = instantiate("typed.json");
    CHECK(overrides_of(motor).empty());
    keel::cast<Motor>(motor)->rotor->weight = 5;
    motor->sockets[1].size = 2;
    save("level.json", motor);
    INFO(folder.read("level.json"));
    keel::asset_cache fresh{types(), {.text = keel::json_form}};
    fresh.mount(value_of(keel::folder::open(folder.path / ".")));
    const part loaded =
        value_of(keel::load_json<part>(types(), folder.path / "level.json", {.context = fresh}));
    CHECK(state_of(loaded) == state_of(motor));
    require_success(assets.reload("typed.json"));
    CHECK(keel::cast<Motor>(motor)->rotor->weight == 5);
}

namespace {

class Valve : public keel::object<Valve, Part> {
public:
    int flow = 0;

    friend constexpr auto describe(keel::tag<Valve>) {
        return keel::property(
            "flow", [](const Valve& valve) { return valve.flow; },
            [](Valve& valve, int given) -> keel::result<void> {
                if (given < 0) {
                    return keel::error{keel::errc::bad_value, "it flows backwards"};
                }
                valve.flow = given;
                return {};
            });
    }
};

} // namespace

TEST_CASE_METHOD(garage,
                 "a save is refused if a setter inside an instance would refuse its value") {
    const keel::catalog with_valve{keel::registry<Part, Valve>{}};
    const part cart = instantiate("cart.keel");
    const keel::ref<Valve> valve = keel::make<Valve>();
    cart->children.push_back(valve);
    require_success(keel::save(with_valve, cart, folder.path / "level.keel"));
    valve->flow = -1;
    CHECK(refused(keel::save(with_valve, cart, folder.path / "level.keel"), keel::errc::bad_value,
                  "backwards"));
}
