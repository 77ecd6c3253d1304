#include "support/no_leaks.hpp"
#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

namespace {

using keel::errc;
using keel::ref;
using support::load_as;
using support::no_leaks;
using support::refused;
using support::value_of;

namespace v1 {

class Item;
using Items = std::vector<ref<Item>>;

struct ItemData {
    std::string name;
    Items spare;
    keel::shared_array<ref<Item>> spare_set;
    Items parts;
    keel::shared_array<ref<Item>> part_set;
    keel::weak<Item> watched;
};
class Item : public keel::object<Item, ItemData> {};

class Burnable : public keel::facet<Burnable> {};
class Torch : public keel::object<Torch, Item, Burnable> {};
class Ghost : public keel::object<Ghost, Item> {};
class Stranger : public keel::object<Stranger, Item> {};

struct LampData {
    float range, degrees;
    int color, level, heat;
};

class Lamp : public keel::object<Lamp, Item, LampData> {
public:
    keel::signal<> lit;
    keel::signal<> flickered;
    void turn() {}
    void hum(int) {}

    friend constexpr auto describe(keel::tag<Lamp>) {
        return keel::members(keel::member<&Lamp::lit>(), keel::member<&Lamp::flickered>(),
                             keel::member<&Lamp::turn>(), keel::member<&Lamp::hum>());
    }
};

class Bulb : public keel::object<Bulb, Item> {};

enum class Team { red, blue, yellow, pink };
enum class Layers { ground = 1, water = 2, air = 4 };

struct Idle {
    int ticks;
};

struct Squad {
    Team team;
    std::array<Team, 2> pair;
    std::optional<Team> maybe;
    std::vector<Team> list;
    std::map<Team, std::string> by_team;
    std::map<int, Team> by_number;
    keel::shared_array<Team> shared;
};

struct Orders {
    std::vector<std::variant<Idle, ref<Ghost>, std::string>> steps;
};

const keel::catalog& types() {
    static const keel::catalog catalog{keel::registry<Torch, Ghost, Stranger, Lamp, Bulb>{}};
    return catalog;
}

template <class T = Item>
ref<T> named(const char* name) {
    const ref<T> made = keel::make<T>();
    made->name = name;
    return made;
}

} // namespace v1

namespace v2 {

class Item;
using Items = std::vector<ref<Item>>;

struct ItemData {
    std::string name;
    Items parts;
    keel::shared_array<ref<Item>> part_set;
    keel::weak<Item> watched;

    friend constexpr auto describe(keel::tag<ItemData>) {
        return keel::members(keel::retired("spare"), keel::retired("spare_set"));
    }
};

class Item : public keel::object<Item, ItemData> {
public:
    /// The name of each that was loaded, and of what it watched then.
    static inline std::string hooks;

    void on_loaded() override {
        const ref<Item> other = watched.lock();
        hooks += name + (other ? ">" + other->name : "") + " ";
    }

    friend constexpr auto describe(keel::tag<Item>) { return keel::retired("Ghost"); }
};

class Burnable : public keel::facet<Burnable> {
public:
    int fuel = 0;

    friend constexpr auto describe(keel::tag<Burnable>) {
        return keel::members(
            keel::member<&Burnable::fuel>(), keel::retired("Torch"),
            keel::converted<int>("heat", [](Burnable& self, int heat) { self.fuel = heat * 2; }));
    }
};

struct Color {
    int red, green, blue;
};

class Light : public keel::object<Light, Item, Burnable> {
public:
    float radius = 1;
    float turns = 0;
    Color color{};
    std::string level;
    int toggles = 0;
    keel::signal<> switched;

    void toggle() { ++toggles; }
    void set_level(const std::string& text) { level = "level " + text; }

    keel::result<void> take_degrees(float degrees) {
        if (degrees < 0) {
            return keel::error{errc::bad_value, "it points backwards"};
        }
        turns = radius * degrees / 360;
        return {};
    }

    static keel::result<Color> unpack(int rgb) {
        if (rgb < 0) {
            return keel::error{errc::bad_value, "it is no color"};
        }
        return Color{rgb >> 16, (rgb >> 8) & 255, rgb & 255};
    }

    friend constexpr auto describe(keel::tag<Light>) {
        return keel::members(
            keel::member<&Light::radius>(), keel::member<&Light::turns>(),
            keel::member<&Light::color>(), keel::member<&Light::switched>(), keel::rest_transient,
            keel::member<&Light::toggle>(),
            keel::property(
                "level", [](const Light& light) { return light.level; }, &Light::set_level),
            keel::formerly("Lamp"), keel::formerly("Bulb"), keel::renamed("range", "reach"),
            keel::renamed("reach", "radius"), keel::renamed("lit", "switched"),
            keel::renamed("turn", "flip"), keel::renamed("flip", "toggle"),
            keel::renamed("flickered", "blinked"), keel::retired("blinked"), keel::retired("hum"),
            keel::converted<int>("color", &Light::unpack),
            keel::converted<int>("level", [](int old) { return std::to_string(old); }),
            keel::converted<float>("degrees", &Light::take_degrees));
    }
};

enum class Team { green, red, azure };
constexpr auto describe(keel::tag<Team>) {
    return keel::members(keel::renamed("blue", "azure"), keel::renamed("pink", "red"),
                         keel::retired("yellow"));
}

enum class Layers { air = 1, ground = 2 };
constexpr auto describe(keel::tag<Layers>) {
    return keel::retired("water");
}

struct Resting {
    int ticks;
    friend constexpr auto describe(keel::tag<Resting>) { return keel::formerly("Idle"); }
};

struct Squad {
    Team team = Team::azure;
    std::array<Team, 2> pair{Team::azure, Team::azure};
    std::optional<Team> maybe = Team::azure;
    std::vector<Team> list;
    std::map<Team, std::string> by_team;
    std::map<int, Team> by_number;
    keel::shared_array<Team> shared;
};

struct Orders {
    std::vector<std::variant<std::string, ref<Light>, Resting>> steps;
    friend constexpr auto describe(keel::tag<Orders>) { return keel::retired("ref<Ghost>"); }
};

const keel::catalog& types() {
    static const keel::catalog catalog{keel::registry<Light>{}};
    return catalog;
}

} // namespace v2

template <class To, class From>
keel::result<To> upgrade(const From& value, const keel::load_options& options = {}) {
    v2::Item::hooks.clear();
    return keel::from_bytes<To>(v2::types(), support::bytes_of(value, v1::types()), options);
}

ref<v2::Item> upgraded(const ref<v1::Item>& item) {
    return value_of(upgrade<ref<v2::Item>>(item));
}

TEST_CASE_METHOD(no_leaks, "classes load through formerly, and are saved under their new name") {
    const std::vector<ref<v1::Item>> old{v1::named<v1::Lamp>("lamp"), v1::named<v1::Bulb>("bulb")};
    keel::load_report report;
    const auto lights = value_of(upgrade<std::vector<ref<v2::Light>>>(old, {.report = &report}));
    CHECK(lights[0]->name == "lamp");
    CHECK(lights[1]->name == "bulb");
    CHECK(lights[1]->radius == 1);
    CHECK(report.empty());
    CHECK(!support::mentions(support::bytes_of(lights, v2::types()), "Lamp"));

    CHECK(refused(upgrade<ref<v2::Item>>(keel::make<v1::Stranger>()), errc::unregistered_class,
                  "add keel::formerly or keel::retired"));
}

TEST_CASE_METHOD(no_leaks, "a plugin's former names count, and may not be the host's names") {
    keel::catalog host;
    support::require_success(host.join(v2::types()));
    const keel::byte_buffer bytes = support::bytes_of(keel::make<v1::Bulb>(), v1::types());
    CHECK(support::succeeded(keel::from_bytes<ref<v2::Light>>(host, bytes)));

    class Bulb : public keel::object<Bulb> {};
    const keel::catalog rival{keel::registry<Bulb>{}};
    CHECK(refused(host.join(rival), errc::name_clash, "Bulb"));
}

TEST_CASE_METHOD(no_leaks, "converted fills members, properties and facets, after other fields") {
    const ref<v1::Lamp> lamp = keel::make<v1::Lamp>();
    static_cast<v1::LampData&>(*lamp) = {25, 720, 0xFF8001, 3, 21};

    const auto light = value_of(upgrade<ref<v2::Light>>(lamp));
    CHECK(light->radius == 25);
    CHECK(light->turns == 50);
    CHECK(light->color.green == 128);
    CHECK(light->level == "level 3");
    CHECK(light->fuel == 42);

    const ref<v2::Light> again = support::reloaded(light, v2::types());
    CHECK(again->turns == 50);
    CHECK(again->color.green == 128);
}

TEST_CASE_METHOD(no_leaks, "either form of converted may refuse, and the error names the field") {
    const ref<v1::Lamp> lamp = keel::make<v1::Lamp>();
    lamp->parts = {lamp};
    lamp->color = -1;
    CHECK(refused(upgrade<ref<v2::Light>>(lamp), errc::bad_value, "Light.color"));
    lamp->color = 0;
    lamp->degrees = -1;
    CHECK(refused(upgrade<ref<v2::Light>>(lamp), errc::bad_value, "it points backwards"));
    CHECK(v2::Item::hooks.empty());
    lamp->parts.clear();
}

TEST_CASE_METHOD(no_leaks, "wires follow renamed signals and slots, and go with retired ones") {
    const ref<v1::Lamp> lamp = keel::make<v1::Lamp>();
    keel::wire<&v1::Lamp::lit, &v1::Lamp::hum>(*lamp, *lamp, 50);
    keel::wire<&v1::Lamp::flickered, &v1::Lamp::turn>(*lamp, *lamp);
    keel::wire<&v1::Lamp::lit, &v1::Lamp::turn>(*lamp, *lamp);

    const auto light = value_of(upgrade<ref<v2::Light>>(lamp));
    light->switched();
    CHECK(light->toggles == 1);
    CHECK(keel::wires_from(*light).size() == 1);
}

TEST_CASE_METHOD(no_leaks, "a retired field goes with all that only it owned, rings included") {
    const auto root = v1::named("root");
    const auto first = v1::named<v1::Lamp>("first");
    const auto second = v1::named("second");
    root->spare = {first, keel::make<v1::Stranger>()};
    root->watched = second;
    first->part_set = {second};
    second->parts = {first, root};
    keel::wire<&v1::Lamp::lit, &v1::Lamp::turn>(*first, *first);

    const std::size_t before = alive();
    const ref<v2::Item> loaded = upgraded(root);
    CHECK(alive() == before + 1);
    CHECK(v2::Item::hooks == "root ");
    CHECK(!loaded->watched.lock());
    second->parts.clear();
}

TEST_CASE_METHOD(no_leaks, "an object that a retired field owned first loads for a later owner") {
    const auto root = v1::named("root");
    const auto shared = v1::named("shared");
    shared->parts = {v1::named("leaf")};
    root->parts = {v1::named("holder")};
    root->parts[0]->parts = {shared};
    root->spare = {v1::named("dropped"), shared};
    root->spare[0]->parts = {shared};

    CHECK(upgraded(root)->parts[0]->parts[0]->parts[0]->name == "leaf");
    CHECK(v2::Item::hooks == "leaf shared holder root ");

    shared->parts.push_back(keel::make<v1::Stranger>());
    CHECK(refused(upgrade<ref<v2::Item>>(root), errc::unregistered_class, "Stranger"));
    CHECK(v2::Item::hooks.empty());
}

TEST_CASE_METHOD(no_leaks, "an array first met in a retired field is shared by later fields") {
    const auto root = v1::named("root");
    root->parts = {v1::named("child")};
    root->spare_set = root->part_set = root->parts[0]->part_set = {v1::named("a"), v1::named("b")};

    const ref<v2::Item> loaded = upgraded(root);
    REQUIRE(loaded->part_set.size() == 2);
    CHECK(loaded->part_set[1]->name == "b");
    CHECK(loaded->part_set.data() == loaded->parts[0]->part_set.data());
    CHECK(v2::Item::hooks == "a b child root ");
}

TEST_CASE_METHOD(no_leaks, "handles to a class that its base or its facet retires are empty") {
    const auto root = v1::named("root");
    root->parts = {v1::named<v1::Ghost>("ghost"), v1::named("item"), v1::named<v1::Torch>("torch")};
    root->parts[0]->parts = {v1::named("owned"), root->parts[1]};
    root->watched = root->parts[2];

    const ref<v2::Item> loaded = upgraded(root);
    REQUIRE(loaded->parts.size() == 3);
    CHECK((!loaded->parts[0] && !loaded->parts[2]));
    CHECK(v2::Item::hooks == "item root ");

    const std::set<ref<v1::Item>> keys(root->parts.begin(), root->parts.end());
    CHECK(value_of(upgrade<std::set<ref<v2::Item>>>(keys)).size() == 2);
}

TEST_CASE("a retired enumerator is as if it was never saved") {
    using enum v1::Team;
    const v1::Squad old{yellow,
                        {yellow, pink},
                        yellow,
                        {red, yellow, blue, pink},
                        {{yellow, "gone"}, {red, "here"}},
                        {{1, yellow}, {2, blue}},
                        {yellow}};
    const auto squad = value_of(load_as<v2::Squad>(old));
    CHECK(squad.team == v2::Team::azure);
    CHECK((squad.pair == std::array{v2::Team::azure, v2::Team::red}));
    CHECK(!squad.maybe);
    CHECK((squad.list == std::vector{v2::Team::red, v2::Team::azure, v2::Team::red}));
    CHECK((squad.by_team == decltype(squad.by_team){{v2::Team::red, "here"}}));
    CHECK((squad.by_number == decltype(squad.by_number){{2, v2::Team::azure}}));
    CHECK(squad.shared.empty());

    CHECK(refused(load_as<v2::Team>(yellow), errc::unknown_name, "yellow"));
    CHECK(refused(load_as<std::tuple<v2::Team>>(std::tuple{yellow}), errc::unknown_name, "yellow"));
}

TEST_CASE("flags lose only the retired bit") {
    using Flags = std::vector<v2::Layers>;
    const std::vector old{v1::Layers{7}, v1::Layers::water, v1::Layers{6}};
    CHECK((value_of(load_as<Flags>(old)) == Flags{v2::Layers{3}, v2::Layers{}, v2::Layers::air}));
}

TEST_CASE_METHOD(no_leaks, "an alternative follows formerly, and a retired one is left out") {
    const v1::Orders old{{v1::Idle{4}, keel::make<v1::Ghost>(), "march"}};
    const auto orders = value_of(upgrade<v2::Orders>(old));
    REQUIRE(orders.steps.size() == 2);
    CHECK(std::get<v2::Resting>(orders.steps[0]).ticks == 4);
    CHECK(std::get<std::string>(orders.steps[1]) == "march");
}

template <class T>
struct Sized {
    T size;
};

struct Meters {
    float size;

    friend constexpr auto describe(keel::tag<Meters>) {
        return keel::members(
            keel::converted<std::int32_t>("size", [](int cm) { return float(cm) / 100; }),
            keel::converted<std::string>(
                "size", [](const std::string& marks) { return float(marks.size()); }));
    }
};

TEST_CASE("a field that keeps its name takes whichever of its types fits the file best") {
    const auto meters = []<class T>(const T& size) {
        return value_of(load_as<Meters>(Sized<T>{size})).size;
    };
    CHECK(meters(2.0F) == 2);
    CHECK(meters(2.0) == 2);
    CHECK(meters(std::int32_t{200}) == 2);
    CHECK(meters(std::int64_t{200}) == 2); // as a `long` from another platform
    CHECK(meters(std::string{"||"}) == 2);
    CHECK(refused(load_as<Meters>(Sized<bool>{}), errc::wrong_type, "add keel::converted"));
}

struct Both {
    int size, width;
};

struct RenamedTwice {
    int width = -1, depth = -1;

    friend constexpr auto describe(keel::tag<RenamedTwice>) {
        return keel::members(keel::renamed("size", "width"), keel::renamed("size", "depth"));
    }
};

struct RenamedThenRetired {
    int width = -1;

    friend constexpr auto describe(keel::tag<RenamedThenRetired>) {
        return keel::members(keel::renamed("size", "width"), keel::retired("size"));
    }
};

TEST_CASE("a name that was given up twice means its first field in a file that lacks the later") {
    const auto first = value_of(load_as<RenamedTwice>(Sized<int>{3}));
    CHECK((first.width == 3 && first.depth == -1));
    const auto second = value_of(load_as<RenamedTwice>(Both{4, 3}));
    CHECK((second.width == 3 && second.depth == 4));

    CHECK(value_of(load_as<RenamedThenRetired>(Sized<int>{3})).width == 3);
    CHECK(value_of(load_as<RenamedThenRetired>(Both{4, 3})).width == 3);
}

struct Doubled {
    int width;

    friend constexpr auto describe(keel::tag<Doubled>) {
        return keel::members(keel::renamed("size", "radius"), keel::renamed("radius", "width"),
                             keel::converted<int>("radius", [](int half) { return half * 2; }));
    }
};

TEST_CASE("converted follows renamings, and an old name never overwrites a later one") {
    CHECK(value_of(load_as<Doubled>(Sized<int>{3})).width == 6);
    CHECK(support::reloaded(Doubled{3}).width == 3);

    CHECK(refused(load_as<Doubled>(Both{4, 3}), errc::unknown_name, "Doubled.size"));
    CHECK(value_of(load_as<Doubled>(Both{4, 3}, {}, {.unknown = keel::unknown::skip})).width == 3);
}

struct OldTree {
    std::vector<OldTree> notes;
    int size;
    std::vector<OldTree> branches;
};

struct Tree {
    std::vector<Tree> branches;
    std::string size;

    friend constexpr auto describe(keel::tag<Tree>) {
        return keel::members(keel::retired("notes"), keel::converted<int>("size", [](int old) {
                                 return std::to_string(old);
                             }));
    }
};

TEST_CASE("retired and converted reach every level of a struct that contains itself") {
    const OldTree leaf{{}, 3, {}};
    const auto tree = value_of(load_as<Tree>(OldTree{{leaf}, 1, {{{leaf, leaf}, 2, {leaf}}}}));
    CHECK(tree.size == "1");
    CHECK(tree.branches.at(0).branches.at(0).size == "3");
}

} // namespace
