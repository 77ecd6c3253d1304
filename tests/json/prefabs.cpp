// Texts with instances, loaded and saved with their classes and their prefabs.

#include "support/no_leaks.hpp"
#include "support/results.hpp"
#include "support/texts.hpp"

#include <keel/json.hpp>
#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace {

using keel::errc;
using namespace support;

struct Vec3 {
    float x = 0;
    float y = 0;
    float z = 0;

    bool operator==(const Vec3&) const = default;
};

enum class Color { brown, red };

class Prop;
using prop = keel::ref<Prop>;

class Prop : public keel::object<Prop> {
public:
    std::uint8_t health = 10;
    Color color = Color::brown;
    Vec3 position;
    std::array<int, 2> corners{};
    std::vector<Vec3> path;
    std::set<std::string> tags;
    std::map<std::string, int> stock;
    std::optional<Vec3> goal;
    std::pair<int, std::string> label;
    std::variant<int, Vec3> aim;
    std::u16string title;
    keel::shared_array<float> mesh;
    keel::weak<Prop> target;
    prop held;
    std::vector<prop> children;
    keel::signal<> opened;

    void paint(Color with, Vec3 at, const prop& next) {
        color = with;
        position = at;
        target = next;
    }

    [[nodiscard]] int weight() const { return weight_; }

    keel::result<void> set_weight(int given) {
        if (given < 0) {
            return keel::error{errc::bad_value, "a weight cannot be negative"};
        }
        weight_ = given;
        return {};
    }

    friend constexpr auto describe(keel::tag<Prop>) {
        using keel::member;
        return keel::members(member<&Prop::health>(), member<&Prop::color>(),
                             member<&Prop::position>(), member<&Prop::corners>(),
                             member<&Prop::path>(), member<&Prop::tags>(), member<&Prop::stock>(),
                             member<&Prop::goal>(), member<&Prop::label>(), member<&Prop::aim>(),
                             member<&Prop::title>(), member<&Prop::mesh>(), member<&Prop::target>(),
                             member<&Prop::held>(), member<&Prop::children>(),
                             member<&Prop::opened>(), member<&Prop::paint>(),
                             keel::property<&Prop::weight, &Prop::set_weight>("weight"),
                             keel::renamed("hp", "health"));
    }

private:
    int weight_ = 0;
};

const keel::catalog& types() {
    static const keel::catalog all{keel::registry<Prop>{}};
    return all;
}

/// A cache that has one prefab.
class crates {
public:
    crates() {
        folder.write("crate.json", R"({"root": "crate", "objects": [
            {"$id": "crate", "$class": "Prop", "position": [1, 2, 3], "goal": [0, 0, 0],
             "path": [[0, 0, 0]], "target": "lid", "children": ["lid", "boot"]},
            {"$id": "lid", "$class": "Prop"},
            {"$id": "boot", "$class": "Prop"}]})");
        assets.mount(value_of(keel::folder::open(folder.path)));
    }

    keel::result<prop> try_load(std::string_view text, keel::unknown policy = {}) {
        return keel::from_json<prop>(types(), text, {.unknown = policy, .context = assets});
    }

    prop load(std::string_view text) { return value_of(try_load(text)); }

    no_leaks leaks;
    text_folder folder;
    keel::asset_cache assets{types(), {.text = keel::json_form}};
};

/// A room with one crate. The crate's keys are on line 4, and those of a lamp on line 6.
std::string room_with(const std::string& crate_keys, const std::string& lamp_keys = "") {
    return R"({"root": "room", "objects": [
        {"$id": "room", "$class": "Prop", "children": ["crate.1", "lamp"]},
        {"$id": "crate.1", "$prefab": "crate.json",
        )" +
           crate_keys + R"(},
        {"$id": "lamp", "$class": "Prop",
        )" +
           lamp_keys + "}]}";
}

/// As keel wrote it when instances were new. It must always load, and be saved like this.
constexpr std::string_view golden = R"x({
  "keel": 2,
  "root": "outer",
  "objects": [
    {
      "$id": "outer",
      "$class": "Prop",
      "$prefab": "crate.json",
      "$members": {"outer/lid": "Prop"},
      "children[end]": ["inner"],
      "health": 50,
      "path": {"$type": {"list": "{x, y, z}"}, "$value": [{"x": 4.0, "y": 5.0, "z": 6.0}]},
      "position.y": 0.1,
      "tags[+\"wet\"]": true,
      "boot: $removed": true,
      "lid: color": "red",
      "lid: target": {"$weak": "inner/lid"},
      "$wires": [
        {"from": "outer/lid", "signal": "opened", "to": "inner/boot", "slot": "paint", "with": [{"$type": "(brown, red)", "$value": "red"}, {"$type": "{x, y, z}", "$value": {"x": 0.0, "y": 0.0, "z": 0.0}}, {"$type": "weak", "$value": "outer"}]}
      ]
    },
    {
      "$id": "inner",
      "$class": "Prop",
      "$prefab": "crate.json",
      "$members": {
        "inner/boot": "Prop",
        "inner/lid": "Prop"
      }
    }
  ],
  "schema": {
    "root": "ref",
    "structs": {
      "{x, y, z}": {
        "x": "f32",
        "y": "f32",
        "z": "f32"
      }
    },
    "enums": {
      "(brown, red)": {
        "brown": 0,
        "red": 1
      }
    }
  }
}
)x";

} // namespace

TEST_CASE("a stored text with instances loads, and is saved as it was") {
    crates project;
    const prop crate = project.load(golden);
    CHECK(crate->health == 50);
    CHECK(crate->position == Vec3{1, 0.1F, 3});
    CHECK(crate->tags == std::set<std::string>{"wet"});
    CHECK(crate->path == std::vector<Vec3>{{4, 5, 6}});
    REQUIRE(crate->children.size() == 2);
    const prop lid = crate->children[0];
    const prop inner = crate->children[1];
    CHECK(lid->color == Color::red);
    CHECK(lid->target.lock() == inner->children[0]);
    CHECK(json_of(crate, types()) == golden);

    const keel::byte_buffer bytes = value_of(keel::to_bytes(types(), crate));
    const auto file = value_of(keel::from_json<keel::document>({}, golden));
    CHECK(json_of(value_of(keel::document::from_bytes(bytes))) == golden);
    CHECK(std::ranges::equal(value_of(file.to_bytes()), bytes));

    lid->opened();
    CHECK(inner->children[1]->color == Color::red);
}

TEST_CASE("a bare override takes the type of its field") {
    crates project;
    const prop typed = project.load(room_with(R"("health": 50.0, "color": "red",
        "position": {"y": 5}, "lid: position": [7, 8.5, 9], "corners": [1, 2], "path": [],
        "lid: path": [{"x": 1, "y": 2, "z": 3}, {"x": 0.5}], "boot: path": [[1, 2, 3]],
        "tags": ["b", "a"], "stock": {"gold": 3}, "goal": null, "lid: goal": {"x": 4},
        "label": [1, "one"], "title": {"$type": "u16string", "$value": "\u00e9"},
        "mesh": [1, 0.5], "target": null, "lid: aim<Vec3>": [0, 5, 0],
        "lid: target": "lamp", "boot: target": {"$weak": "crate.1/lid"})"));
    for (const prop& room : {typed, project.load(json_of(typed, types()))}) {
        const Prop& crate = *room->children[0];
        const Prop& lid = *crate.children[0];
        CHECK(crate.health == 50);
        CHECK(crate.color == Color::red);
        CHECK(crate.position == Vec3{1, 5, 3});
        CHECK(lid.position == Vec3{7, 8.5F, 9});
        CHECK(crate.corners == std::array{1, 2});
        CHECK(crate.path.empty());
        CHECK(lid.path == std::vector<Vec3>{{1, 2, 3}, {0.5F, 0, 0}});
        CHECK(crate.children[1]->path == std::vector<Vec3>{{1, 2, 3}});
        CHECK(crate.tags == std::set<std::string>{"a", "b"});
        CHECK(crate.stock == std::map<std::string, int>{{"gold", 3}});
        CHECK(!crate.goal);
        CHECK(lid.goal == Vec3{4, 0, 0});
        CHECK(crate.label == std::pair<int, std::string>{1, "one"});
        CHECK(std::get<Vec3>(lid.aim) == Vec3{0, 5, 0});
        CHECK((crate.title == u"\u00e9"));
        CHECK(std::vector<float>{crate.mesh.begin(), crate.mesh.end()} == std::vector{1.0F, 0.5F});
        CHECK(!crate.target.lock());
        CHECK(lid.target.lock() == room->children[1]);
        CHECK(crate.children[1]->target.lock() == crate.children[0]);
    }
}

TEST_CASE("a bare constant works in a wire into an instance") {
    crates project;
    for (const char* const members : {"", R"("$members": {"crate.1/lid": "Prop"})"}) {
        CAPTURE(members);
        const prop room = project.load(room_with(members, R"("$wires": [{"signal": "opened",
            "to": "crate.1/lid", "slot": "paint", "with": ["red", {"y": 2}, "crate.1/boot"]}])"));
        room->children[1]->opened();
        const Prop& lid = *room->children[0]->children[0];
        CHECK(lid.color == Color::red);
        CHECK(lid.position == Vec3{0, 2, 0});
        CHECK(lid.target.lock() == room->children[0]->children[1]);
    }
}

TEST_CASE("an error in a text with instances has the line of its cause") {
    crates project;
    const auto check = [&](const std::string& text, std::uint64_t line, std::string_view part) {
        const keel::result<prop> loaded = project.try_load(text);
        CAPTURE(text);
        REQUIRE(!loaded);
        CAPTURE(loaded.error().message());
        CHECK(loaded.error().line() == line);
        CHECK(contains(loaded.error().message(), part));
    };
    check(room_with(R"("health": 300)"), 4, "crate.1.health");
    check(room_with(R"("lid: position.x": "far")"), 4, "crate.1.lid: position.x");
    check(room_with(R"("lid:position.x": "far")"), 4, "position.x");
    check(room_with(R"("lid: hp": "far")"), 4, "crate.1.lid: h");
    check(room_with(R"("corners": [1, "2"])"), 4, "crate.1.corners");
    check(room_with(R"("title": true)"), 4, "crate.1.title");
    check(room_with(R"("lid: position": {"w": 1})"), 4, "crate.1.lid: position");
    check(room_with(R"("path": [{"x": "far"}])"), 4, "crate.1.path");
    check(room_with(R"("position..x": 1)"), 4, "not the name of an override");
    check(room_with(R"("lid: weight": -1)"), 4, "cannot be negative");
    check(room_with(R"("boot: $removed": false)"), 4, "true");
    check(room_with(R"("$members": {"lid": null})"), 3, "their ids start with");
    check(edited(room_with(""), "crate.json", "barrel.json"), 3, "barrel.json");

    check(room_with("", R"("helth": 1)"), 6, "the nearest is health");
    check(room_with("", R"("position": {"w": 1})"), 6, "w");
    check(room_with("", R"("color": "rad")"), 6, "the nearest is red");
    check(room_with("", "\"health\": 1,\n\"weight\": -1"), 7, "cannot be negative");
    check(room_with("", R"("$wires": [{"signal": "opened", "to": "crate.1", "slot": "pant"}])"), 6,
          "pant");
    check(edited(room_with(""), R"("lamp", "$class": "Prop")", R"("lamp", "$class": "Prob")"), 5,
          "the nearest is Prop");
    check(edited(room_with(R"("held": "lamp")"), R"(, "lamp"])", "]"), 5, R"({"$ref": id})");
}

TEST_CASE("validation lists every mistake of a text with instances") {
    crates project;
    const std::string text = room_with("\"health\": 300,\n\"lid: position.x\": \"far\"",
                                       R"("helth": 1, "target": "crate.1/lid")");
    std::vector<keel::error> problems;
    CHECK(keel::detail::file_checker::load<prop>(types(), std::as_bytes(std::span{text}),
                                                 {.context = project.assets}, problems));
    std::vector<std::uint64_t> lines;
    lines.reserve(problems.size());
    for (const keel::error& each : problems) {
        lines.push_back(each.line().value_or(0));
    }
    CHECK(lines == std::vector<std::uint64_t>{4, 5, 7});
}

TEST_CASE("an instance passes through unknown::keep without its prefab") {
    const auto kept = value_of(keel::from_json<keel::ref<keel::any_object>>(
        types(), golden, {.unknown = keel::unknown::keep}));
    CHECK(json_of(kept, types()) == golden);
    const keel::result<prop> refused = keel::from_json<prop>(types(), golden);
    REQUIRE(!refused);
    CHECK(contains(refused.error().message(), "cache"));
}

TEST_CASE("an instance that nothing owns is skipped with its members") {
    crates project;
    const std::string text = edited(room_with("", R"("target": "crate.1/lid", "health": 3)"),
                                    R"(["crate.1", "lamp"])", R"(["lamp"])");
    const prop room = value_of(project.try_load(text, keel::unknown::skip));
    CHECK(room->children[0]->health == 3);
    CHECK(!room->children[0]->target.lock());
}

TEST_CASE("comments on an instance and its overrides last through load, edit and save") {
    crates project;
    const prop room =
        project.load(edited(room_with(R"("hp": 5, // renamed
        // spread
        "position": {"y": 5},
        "lid: color": "red", // edited
        "boot: $removed": true, // kept
        "lid: health": 1 // reverted
        )"),
                            R"({"$id": "crate.1")", "// whole\n{\"$id\": \"crate.1\""));
    const prop lid = room->children[0]->children[0];
    require_success(keel::revert(types(), *lid, "health"));
    lid->position.x = 1;
    room->children[0]->health = 6;
    const std::string text = json_of(room, types());
    CAPTURE(text);
    CHECK(contains(text, "// whole\n    {\n      \"$id\": \"crate.1\""));
    CHECK(contains(text, R"("health": 6, // renamed)"));
    CHECK(contains(text, "// spread\n      \"position.y\": 5.0"));
    CHECK(contains(text, R"("lid: color": "red", // edited)"));
    CHECK(contains(text, R"("boot: $removed": true, // kept)"));
    CHECK(!contains(text, "reverted"));
    CHECK(json_of(project.load(text), types()) == text);
}
