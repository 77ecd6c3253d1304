#include "support/no_leaks.hpp"
#include "support/saving.hpp"
#include "support/small_stack.hpp"
#include "support/things.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

namespace {

using keel::document;
using keel::errc;
using keel::ref;
using support::bytes_of;
using support::no_leaks;
using support::refused;
using support::require_success;
using support::value_of;
using item = document::item;
using kind = item::kind;

struct Vec2 {
    float x, y;
    bool operator==(const Vec2&) const = default;
};

enum class Team { red = 1, blue = 2 };
enum class Access { read = 1, write = 2, run = 4 };

class Node;

struct NodeData {
    std::string name;
    std::vector<ref<Node>> children;
    keel::weak<Node> parent;
};

class Node : public keel::object<Node, NodeData> {
public:
    keel::signal<int> hit;
    void shake(int, const std::string&) {}

    friend constexpr auto describe(keel::tag<Node>) {
        return keel::members(keel::member<&Node::hit>(), keel::member<&Node::shake>());
    }
};

class Solid : public keel::facet<Solid> {};

struct CrateData {
    bool is_open;
    std::uint8_t weight;
    Team team;
    Vec2 place;
    std::vector<Vec2> path;
    std::array<std::int16_t, 2> cell;
    std::map<std::string, double> prices;
    std::optional<int> lock;
    std::tuple<std::int8_t, Vec2> pivot;
    std::variant<int, Vec2, std::string> label;
    keel::shared_array<float> mesh;
    keel::shared_array<float> hull;
};
class Crate : public keel::object<Crate, Node, Solid, CrateData> {};

const keel::catalog& types() {
    static const keel::catalog catalog{keel::registry<Crate>{}};
    return catalog;
}

keel::byte_buffer level_file() {
    const ref<Node> root = keel::make<Node>();
    const ref<Crate> crate = keel::make<Crate>();
    const keel::shared_array<float> mesh{1, 2};
    static_cast<CrateData&>(*crate) = {true,
                                       20,
                                       Team::blue,
                                       {1, 2},
                                       {{3, 4}, {5, 6}},
                                       {7, -8},
                                       {{"gold", 9.5}},
                                       10,
                                       {11, {12, 13}},
                                       Vec2{14, 15},
                                       mesh,
                                       mesh};
    root->name = "root";
    root->children = {crate};
    crate->parent = root;
    keel::wire<&Node::hit, &Node::shake>(*crate, *root, keel::from_signal, "thud").once();
    keel::wire<&Node::hit, &Node::hit>(*crate, *root).block();
    return bytes_of(root, types());
}

class opened_level : public no_leaks {
public:
    document level = value_of(document::from_bytes(level_file()));
    item crate = level.root()["children"][0];

    /// As the program loads it now.
    [[nodiscard]] ref<Node> loaded() const {
        return value_of(keel::from_bytes<ref<Node>>(types(), value_of(level.to_bytes())));
    }

    [[nodiscard]] ref<Crate> loaded_crate() const {
        return keel::cast<Crate>(loaded()->children.back());
    }
};

TEST_CASE_METHOD(opened_level, "an unchanged document gives the bytes that it came from") {
    CHECK((value_of(level.to_bytes()) == level_file()));

    const keel::byte_buffer plain = bytes_of(std::tuple{Vec2{1, 2}, std::tuple{}, Team::red});
    CHECK((value_of(value_of(document::from_bytes(plain)).to_bytes()) == plain));
}

TEST_CASE_METHOD(opened_level, "an item says what it is") {
    const std::vector<kind> kinds{kind::string,  kind::list,       kind::weak,     kind::boolean,
                                  kind::integer, kind::enumerator, kind::record,   kind::list,
                                  kind::list,    kind::map,        kind::optional, kind::tuple,
                                  kind::variant, kind::list,       kind::list};
    const item whole = crate.target();
    REQUIRE(whole.size() == kinds.size());
    for (std::size_t index = 0; index < kinds.size(); ++index) {
        CAPTURE(whole.name_at(index));
        CHECK(whole[index].what() == kinds[index]);
        CHECK((whole[index] == crate[whole.name_at(index)]));
    }
    CHECK(crate.what() == kind::ref);
    CHECK(whole.what() == kind::object);
    CHECK(crate["place"]["x"].what() == kind::real);
    CHECK(item{}.what() == kind::none);
    CHECK(whole.type_name() == "Crate");
    CHECK(crate["lock"][0].type_name() == "i32");
    CHECK((crate.is_a("Crate") && whole.is_a("Node") && whole.is_a("Solid")));
    CHECK((!level.root().is_a("Crate") && !crate["place"].is_a("Vec2")));
    CHECK((level.objects() == std::vector{crate["parent"].target(), whole}));
}

TEST_CASE_METHOD(opened_level, "values are read from inside every kind of container") {
    const auto number = [](const item& place) { return value_of(place.as<double>()); };
    CHECK(value_of(crate["is_open"].as<bool>()));
    CHECK(value_of(crate["weight"].get()).is<std::uint8_t>());
    CHECK(value_of(crate["team"].as<std::string>()) == "blue");
    CHECK(value_of(crate["team"].as<Team>()) == Team::blue);
    CHECK(value_of(crate["parent"]["name"].as<std::string>()) == "root");
    CHECK(number(crate["path"][1]["y"]) == 6);
    CHECK(number(crate["cell"][1]) == -8);
    CHECK(value_of(crate["prices"].key_at(0).as<std::string>()) == "gold");
    CHECK(number(crate["prices"][0]) == 9.5);
    CHECK(number(crate["lock"][0]) == 10);
    CHECK(number(crate["pivot"][1]["y"]) == 13);
    CHECK(crate["label"].name_at(0) == "Vec2");
    CHECK(number(crate["label"][0]["x"]) == 14);
    CHECK(number(crate["mesh"][1]) == 2);
}

TEST_CASE_METHOD(opened_level, "a step that leads nowhere gives an empty item that says why") {
    const item lost = crate["plase"]["x"][3];
    CHECK(!lost);
    CHECK(lost.size() == 0);
    CHECK(refused(lost.get(), errc::bad_path, "Crate has no field plase; the nearest is place"));
    CHECK(refused(crate["place"]["xx"].get(), errc::bad_path, "no field xx; the nearest is x"));
    CHECK(refused(crate[""].get(), errc::bad_path, "Crate has no field ;"));
    CHECK(refused(lost.set(1), errc::bad_path, "plase"));
    CHECK(refused(lost.append(), errc::bad_path, "plase"));
    CHECK(refused(lost.erase(0), errc::bad_path, "plase"));
    CHECK(refused(lost.choose("i32"), errc::bad_path, "plase"));
    CHECK(refused(lost.point_at(crate), errc::bad_path, "plase"));
    CHECK(refused(crate["parent"].point_at(lost), errc::bad_path, "plase"));
    CHECK(refused(crate["path"][2].get(), errc::bad_path, "nothing at 2"));
    CHECK(refused(crate["path"].key_at(0).get(), errc::bad_path, "no key"));
    CHECK(refused(level.root()["parent"]["name"].get(), errc::bad_path, "no object"));
    CHECK(refused(crate.get(), errc::wrong_type, "cannot be copied out"));
}

TEST_CASE_METHOD(opened_level, "set converts a value, and refuses one that does not fit") {
    require_success(crate["is_open"].set(false));
    require_success(crate["weight"].set(200.0));
    require_success(crate["team"].set("red"));
    require_success(crate["name"].set("crate"));
    require_success(crate["path"][1]["x"].set(50));
    require_success(crate["pivot"][1]["y"].set(0.5));
    require_success(crate["mesh"][0].set(-1));
    CHECK(!crate["weight"].set(256));
    CHECK(!crate["weight"].set("heavy"));
    CHECK(!crate["place"].set(1));
    CHECK(refused(crate["team"].set("green"), errc::unknown_name, "green"));

    const ref<Crate> changed = loaded_crate();
    CHECK(!changed->is_open);
    CHECK(changed->weight == 200);
    CHECK(changed->team == Team::red);
    CHECK(changed->name == "crate");
    CHECK((changed->path == std::vector<Vec2>{{3, 4}, {50, 6}}));
    CHECK((changed->pivot == decltype(changed->pivot){11, {12, 0.5F}}));
    CHECK(changed->hull[0] == -1);
    CHECK(changed->hull.data() == changed->mesh.data());

    require_success(crate["team"].set(Team::blue));
    CHECK(loaded_crate()->team == Team::blue);
    require_success(crate["team"].set(40));
    CHECK(value_of(crate["team"].as<int>()) == 40);
}

TEST_CASE_METHOD(opened_level, "lists, maps, optionals and variants take blank values") {
    require_success(value_of(crate["path"].append())["y"].set(7));
    require_success(crate["path"].erase(0));
    require_success(value_of(crate["prices"].append()).set(2));
    require_success(crate["prices"].key_at(1).set("wood"));
    require_success(crate["prices"].erase(0));
    CHECK(!crate["lock"].append());
    require_success(crate["lock"].erase(0));
    CHECK(!loaded_crate()->lock);
    require_success(crate["lock"].append());
    require_success(value_of(crate["label"].choose("string")).set("fragile"));

    CHECK(!crate["label"].choose("f32"));
    CHECK(!crate["path"].erase(2));
    CHECK((!crate["mesh"].append() && !crate["mesh"].erase(0) && !crate["cell"].append()));

    const ref<Crate> changed = loaded_crate();
    CHECK((changed->path == std::vector<Vec2>{{5, 6}, {0, 7}}));
    CHECK((changed->prices == decltype(changed->prices){{"wood", 2}}));
    CHECK(changed->lock == 0);
    CHECK(std::get<std::string>(changed->label) == "fragile");
}

TEST_CASE_METHOD(opened_level, "an item is found again after its container has changed") {
    const item first = crate["path"][0]["y"];
    const item gold = crate["prices"]["gold"];
    const item corner = crate["label"]["x"];
    for (int count = 0; count < 100; ++count) {
        require_success(crate["path"].append());
        require_success(crate["prices"].insert_key(count));
    }
    CHECK((value_of(first.as<int>()) == 4 && value_of(gold.as<double>()) == 9.5));
    require_success(crate["prices"].erase_key("gold"));
    require_success(crate["label"].choose("string"));
    CHECK(refused(gold.set(1), errc::bad_path, "no key \"gold\""));
    CHECK(refused(corner.set(1), errc::bad_path, "another alternative"));
}

TEST_CASE_METHOD(opened_level, "a whole value is read and set by its fields' names") {
    struct Swapped {
        int y, x;
    };
    CHECK(value_of(crate["place"].as<Swapped>()).y == 2);
    require_success(crate["path"][1].set(Swapped{8, 7}));
    require_success(crate["mesh"].set(keel::compound{4, 5, 6}));
    CHECK(!crate["path"].set(keel::compound{Vec2{}, "wide"}));
    require_success(
        value_of(level.root()["children"].insert(0)->create("Node"))["name"].set("new"));

    const ref<Crate> changed = loaded_crate();
    CHECK((changed->path == std::vector<Vec2>{{3, 4}, {7, 8}}));
    CHECK((changed->mesh.size() == 3 && changed->hull.size() == 2));
    CHECK(loaded()->children.at(0)->name == "new");
}

TEST_CASE_METHOD(opened_level, "an added object is blank, and is saved once a ref reaches it") {
    const item added = value_of(level.add_object("Crate"));
    CHECK((level.objects().back() == added));
    CHECK((value_of(level.to_bytes()) == level_file()));
    CHECK(refused(level.add_object("Solid"), errc::unregistered_class, "Solid"));

    require_success(added["parent"].point_at(level.root()));
    require_success(value_of(level.root()["children"].append()).point_at(added));
    const ref<Node> root = loaded();
    const ref<Crate> blank = keel::cast<Crate>(root->children.at(1));
    CHECK(blank->parent.lock() == root);
    CHECK((!blank->is_open && blank->weight == 0 && blank->place == Vec2{} && !blank->lock));
    CHECK((blank->path.empty() && blank->prices.empty() && blank->mesh.empty()));
    CHECK(blank->label.index() == 0);
    CHECK(blank->team == Team::red); // no enumerator is zero
}

TEST_CASE_METHOD(opened_level, "an object that no ref reaches is left out, with its wires") {
    require_success(crate.point_at({}));
    CHECK(!loaded()->children.at(0));
    CHECK(!support::mentions(value_of(level.to_bytes()), "Crate"));
    CHECK(!support::mentions(value_of(level.to_bytes()), "thud"));
}

TEST_CASE_METHOD(opened_level, "a handle leads only to an object of its own document") {
    const document other = value_of(document::from_bytes(level_file()));
    CHECK(refused(crate.point_at(other.root()), errc::bad_value, "another document"));
    CHECK(refused(level.root().point_at(other.objects()[0]), errc::bad_value, "another document"));
    CHECK(refused(crate.point_at(crate["weight"]), errc::wrong_type, "is no object"));
    CHECK(refused(crate["weight"].point_at(crate), errc::wrong_type, "is no handle"));

    // A ring ends with the document, and items outlast a move.
    const document moved = std::move(level);
    require_success(value_of(crate["children"].append()).point_at(moved.root()));
}

TEST_CASE_METHOD(opened_level, "the program's load checks the keys that a document cannot") {
    require_success(crate["prices"].append());
    require_success(crate["prices"].key_at(1).set("gold"));
    CHECK(refused(keel::from_bytes<ref<Node>>(types(), value_of(level.to_bytes())), errc::bad_value,
                  "prices"));
}

TEST_CASE_METHOD(opened_level, "wires are listed in order, and their constants can be set") {
    const std::vector<document::wire> wires = level.wires();
    REQUIRE(wires.size() == 2);
    CHECK((wires[0].sender == crate.target() && wires[0].target == level.root().target()));
    CHECK((wires[0].signal_name == "hit" && wires[0].slot_name == "shake"));
    CHECK((wires[0].is_once && !wires[0].is_blocked && wires[1].is_blocked && !wires[1].is_once));
    REQUIRE(wires[0].constants.size() == 2);
    CHECK(!wires[0].constants[0]);

    require_success(wires[0].constants[1].set("crash"));
    const ref<Node> root = loaded();
    CHECK(value_of(keel::wires_from(*root->children[0]).at(0).constants[1].as<std::string>()) ==
          "crash");
}

TEST_CASE_METHOD(opened_level, "a document is saved and loaded by path, within its limits") {
    const std::filesystem::path path = std::filesystem::temp_directory_path() /
                                       ("keel-document-" + std::to_string(std::random_device{}()));
    require_success(level.save(path));
    CHECK((value_of(value_of(document::load(path)).to_bytes()) == level_file()));
    CHECK(refused(document::load(path, {.limits = {.size = 64}}), errc::limit_exceeded, "keel-"));
    CHECK(refused(document::load(path, {.limits = {.memory = 64}}), errc::limit_exceeded, "keel-"));
    const auto never = [](const keel::progress&) { return false; };
    CHECK(refused(document::from_bytes(level_file(), {.progress = never}), errc::cancelled, ""));
    std::filesystem::remove(path);
    CHECK(refused(document::load(path), errc::file_not_found, "keel-"));
}

struct LinkData {
    ref<keel::any_object> next;
};
class Link : public keel::object<Link, LinkData> {};

TEST_CASE_METHOD(no_leaks, "a document of a chain of a million needs only a small stack") {
    bool is_same = false;
    support::on_a_small_stack([&] {
        ref<Link> head;
        for (int count = 0; count < 1'000'000; ++count) {
            const ref<Link> link = keel::make<Link>();
            link->next = std::exchange(head, link);
        }
        const auto file = keel::to_bytes(keel::catalog{keel::registry<Link>{}}, head).value();
        is_same = document::from_bytes(file).value().to_bytes().value() == file;
    });
    CHECK(is_same);
}

TEST_CASE("flags are set by their names") {
    const keel::catalog none;
    const document file = value_of(document::from_bytes(bytes_of(Access::run, none)));
    require_success(file.root().set("write | read"));
    CHECK(value_of(file.root().as<int>()) == 3);
    require_success(file.root().set(static_cast<Access>(6)));
    CHECK(value_of(file.root().as<int>()) == 6);
    CHECK(refused(file.root().set("read | sell"), errc::unknown_name, "sell"));
    CHECK(value_of(file.root().as<int>()) == 6);
}

TEST_CASE_METHOD(no_leaks, "documents of random graphs give the bytes that they came from") {
    const keel::catalog known{keel::registry<things::Oddity>{}};
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        things::dice random{seed};
        things::make_graph(random, 1 + random.below(40));
        const keel::byte_buffer file =
            bytes_of(std::vector{random.pick(things::all), random.pick(things::all)}, known);
        things::forget_all();
        CHECK((value_of(value_of(document::from_bytes(file)).to_bytes()) == file));
    }
}

} // namespace
