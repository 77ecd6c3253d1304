#include "support/no_leaks.hpp"
#include "support/results.hpp"
#include "support/saving.hpp"
#include "support/small_stack.hpp"
#include "support/texts.hpp"

#include <keel/format/persistent_id.hpp>
#include <keel/json.hpp>
#include <keel/json/comments.hpp>
#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace {

using namespace support;

struct Place {
    float x = 0;
    float y = 0;
};

struct Wave {
    std::string enemy;
    int count = 1;
    float delay = 0.5F;
};

struct Rules {
    int lives = 3;
    Place start;
    std::vector<int> prices;
    std::array<int, 2> size{};
    std::vector<std::string> names;
    std::vector<Wave> waves;
    std::vector<Place> path;
    std::map<std::string, int> stock;
    std::map<int, Place> doors;
    std::optional<Place> goal;
    std::variant<int, Place> aim;

    friend constexpr auto describe(keel::tag<Rules>) {
        return keel::members(keel::all_fields, keel::renamed("tries", "lives"),
                             keel::retired("cheats"));
    }
};

class Crate : public keel::object<Crate> {
public:
    int weight = 0;
    std::vector<keel::ref<Crate>> inside;
    keel::shared_array<int> mesh;
    keel::signal<> broken;

    void add(int more) { weight += more; }

    friend constexpr auto describe(keel::tag<Crate>) {
        return keel::members(keel::member<&Crate::weight>(), keel::member<&Crate::inside>(),
                             keel::member<&Crate::mesh>(), keel::member<&Crate::broken>(),
                             keel::member<&Crate::add>());
    }
};

using Level = keel::ref<Crate>;

const keel::catalog crates{keel::registry<Crate>{}};

constexpr std::string_view cellar = R"(// The cellar.

{
  "$schema": "level.schema.json",
  "root": "big", // start here
  "objects": [
    // Holds the rest.
    {"$id": "big", "$class": "Crate", "inside": [
      "red", // on top
      "blue", // below
    ]},
    /* Painted
       twice. */
    {"$id": "red", "$class": "Crate",
     "weight": 2, // kilos,
                  // not pounds
     "$wires": [
       // A light blow.
       {"signal": "broken", "to": "big", "slot": "add", "with": [1]},
       {"signal": "broken", "to": "big", "slot": "add", "with": [9]}, // A heavy blow.
     ]},
    {"$id": "blue", "$class": "Crate"}, // Empty for now.
  ],
  "wires": [
    // Listed apart.
    {"from": "big", "signal": "broken", "to": "blue", "slot": "add", "with": [4]}
  ]
}
// The end.
)";

/// Without indents, and with `|` for each line's end.
std::string flat(std::string_view text) {
    std::string joined;
    for (const char letter : text) {
        if (letter != ' ' || !joined.ends_with('|')) {
            joined += letter == '\n' ? '|' : letter;
        }
    }
    return joined;
}

void check_has(const std::string& text, std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) {
        CAPTURE(text, part);
        CHECK(contains(flat(text), part));
    }
}

void check_lacks(const std::string& text, std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) {
        CAPTURE(text, part);
        CHECK(!contains(text, part));
    }
}

/// Loads a file, changes the value and saves it there. A second load and save must change nothing.
template <class T>
std::string resaved(std::string_view text, const std::function<void(T&)>& change = [](T&) {}) {
    const text_folder folder;
    const auto path = folder.path / "a.json";
    folder.write("a.json", text);
    T value = value_of(keel::load_json<T>(crates, path));
    change(value);
    require_success(keel::save_json(crates, value, path));
    std::string saved = folder.read("a.json");
    require_success(keel::save_json(crates, value_of(keel::load_json<T>(crates, path)), path));
    CHECK(folder.read("a.json") == saved);
    CHECK(json_of(value_of(keel::from_json<keel::document>({}, saved))) == saved);
    return saved;
}

Level level_of(std::string_view text) {
    return value_of(keel::from_json<Level>(crates, text));
}

} // namespace

TEST_CASE("a comment is told from a string that has its marks") {
    using keel::detail::may_have_comments;
    CHECK(!may_have_comments(R"({"a": "res://b", "c": "\"/* //", "d/": "/"})"));
    CHECK(may_have_comments(R"({"a": "res://b\\"} // c)"));
    CHECK(may_have_comments("[\"res://b\",\n  /* c */ 1]"));
}

TEST_CASE_METHOD(no_leaks, "each comment of a level stays with what it is about") {
    const std::string text = resaved<Level>(cellar, [](Level& big) { big->inside[0]->weight = 3; });
    CHECK(text.starts_with("// The cellar.\n\n{\n  \"$schema\": \"level.schema.json\",\n"));
    CHECK(text.ends_with("}\n// The end.\n"));
    CHECK(contains(text, "\"weight\": 3, // kilos,\n                   // not pounds\n"));
    check_has(text,
              {R"("root": "big", // start here|)", R"(// Holds the rest.|{|"$id": "big")",
               R"("red", // on top|"blue" // below|])", R"(/* Painted|twice. */|{|"$id": "red")",
               R"(// A light blow.|{"signal")", R"("$value": 9}]} // A heavy blow.)",
               R"(// Listed apart.|{"signal": "broken", "to": "blue")", "} // Empty for now.|]"});
}

TEST_CASE_METHOD(no_leaks, "objects and documents carry their comments to any text") {
    const std::string saved = resaved<Level>(cellar);
    CHECK(json_of(level_of(cellar), crates) == saved);
    CHECK(json_of(level_of(json_of(value_of(keel::from_json<keel::document>(crates, cellar)))),
                  crates) == saved);

    std::string windows = "\xEF\xBB\xBF";
    for (const char letter : cellar) {
        windows += letter == '\n' ? "\r\n" : std::string{letter};
    }
    CHECK(json_of(level_of(windows), crates) == saved);
    std::erase(windows, '\n');
    CHECK(json_of(level_of(windows), crates) == saved);
}

TEST_CASE_METHOD(no_leaks, "comments follow objects that move, and go with those that leave") {
    const Level big = level_of(cellar);
    std::swap(big->inside[0], big->inside[1]);
    big->inside.insert(big->inside.begin(), keel::make<Crate>());
    check_has(json_of(big, crates),
              {R"("blue", // below|"red" // on top)", R"(twice. */|{|"$id": "red")"});

    keel::wires_from(*big->inside[2])[0].link.disconnect();
    check_has(json_of(big, crates), {R"("$value": 9}]} // A heavy blow.)"});
    check_lacks(json_of(big, crates), {"light blow"});

    big->inside[2] = keel::make<Crate>();
    check_lacks(json_of(big, crates), {"on top", "Painted", "kilos", "blow"});
    check_lacks(json_of(value_of(keel::clone(crates, big)), crates), {"//", "$schema"});
}

TEST_CASE_METHOD(no_leaks, "the file that a save replaces decides about what it lists") {
    const text_folder folder;
    const auto saved_to = [&](const Level& level, const std::string& name) {
        require_success(keel::save_json(crates, level, folder.path / name));
        return folder.read(name);
    };
    folder.write("a.json", cellar);
    const Level big = value_of(keel::load_json<Level>(crates, folder.path / "a.json"));
    const std::string first = saved_to(big, "new.json");
    CHECK(first == resaved<Level>(cellar));

    // Someone edits the comments while the program runs.
    folder.write("a.json", edited(edited(first, "// Holds the rest.", ""), "kilos", "stones"));
    check_has(saved_to(big, "a.json"), {"stones"});
    check_lacks(folder.read("a.json"), {"kilos", "Holds"});

    // A deletion is saved, and then undone.
    const Level red = std::exchange(big->inside[0], nullptr);
    check_lacks(saved_to(big, "a.json"), {"Painted"});
    big->inside[0] = red;
    check_has(saved_to(big, "a.json"), {"Painted", "A light blow"});

    const std::string plain = json_of(value_of(keel::document::from_bytes(bytes_of(big, crates))));
    folder.write("a.json", plain);
    CHECK(saved_to(big, "a.json") == plain);
    folder.write("b.json", plain);
    CHECK(saved_to(big, "b.json") == first);
    folder.write("b.json", "// Another file.\n" + plain);
    check_has(saved_to(big, "b.json"), {"// Another file."});
    check_lacks(folder.read("b.json"), {"cellar", "kilos"});
    folder.write("a.json", "// Spoilt.\n{");
    CHECK(saved_to(big, "a.json") == first + "// Spoilt.\n");
    folder.write("a.json", first + "// Spoilt.\n{");
    CHECK(saved_to(big, "a.json") == first + "// Spoilt.\n");
}

TEST_CASE("the comments of a replaced file that is not JSON go to the end") {
    const text_folder folder;
    const auto path = folder.path / "a.json";
    folder.write("a.json", "{\"x\": \"a\\\"//b\" /* one */ \"y: 2\r\n// two\r\n} /*/ three");
    require_success(keel::save_json({}, Place{1, 2}, path));
    CHECK(folder.read("a.json").ends_with("}\n/* one */\n// two\n/*/ three */\n"));
    CHECK(value_of(keel::load_json<Place>({}, path)).y == 2);
}

TEST_CASE_METHOD(no_leaks, "an object from another file leaves its comments there") {
    const Level hall =
        level_of(R"({"root": "h", "objects": [{"$id": "h", "$class": "Crate"}]} // hall)");
    hall->inside.push_back(level_of(cellar));
    check_has(json_of(hall, crates), {"} // hall|"});
    check_lacks(json_of(hall, crates), {"cellar", "kilos"});
}

TEST_CASE("a value that stands alone keeps its comments and its $schema") {
    const std::string text = resaved<Rules>(R"(/* Rules. */ { // for children
        // Where editors look.
        "$schema": "rules.json",
        "tries": /* an old name */ 5,
        "cheats": true, // gone with its field
        "start": [1, /* up */ 2],
        "names": ["http://not.a/comment", "/* nor this */"],
        "prices": [
            // 8,
        ],
        "goal": {"x": 1 /* far */},
        "aim": {"Place": {"y": 2 /* high */}},
        // "lives": 9
    })");
    CHECK(text.starts_with(
        "/* Rules. */\n{\n  // Where editors look.\n  \"$schema\": \"rules.json\","));
    check_has(text, {R"("root": { // for children|/* an old name */|"lives": 5,)",
                     R"("start": {|"x": 1.0,|/* up */|"y": 2.0|},)", R"("prices": [|// 8,|],)",
                     R"("x": 1.0, /* far */|)", R"("y": 2.0 /* high */|)", R"(|// "lives": 9|},)"});
    check_lacks(text, {"gone with"});

    check_lacks(resaved<Rules>(text,
                               [](Rules& rules) {
                                   rules.goal.reset();
                                   rules.aim = 1;
                               }),
                {"far", "high"});
}

TEST_CASE("comments follow a list's values, and an array's places") {
    const std::string text = R"({"prices": [
        3, // bread
        5, // wine
        8, // meat
    ], "size": [
        1, // wide
        2, // tall
    ]})";
    const auto with = [&](std::vector<int> prices) {
        return resaved<Rules>(text, [&](Rules& rules) {
            rules.prices = prices;
            rules.size = {2, 7};
        });
    };
    check_has(with({3, 6, 8}), {"3, // bread|6, // wine|8 // meat", "2, // wide|7 // tall"});
    check_has(with({8, 1, 3, 5}), {"8, // meat|1,|3, // bread|5 // wine"});
    check_has(with({5, 5, 8}), {"5, // bread|5, // wine|8 // meat"});
    check_has(with({3, 5, 9, 4}), {"9, // meat|4|"});
    check_has(with({3, 8, 4}), {"3, // bread|8, // meat|4|// wine|]"});
    check_lacks(with({3, 8}), {"wine"});
    check_lacks(with({}), {"bread", "wine", "meat"});
}

TEST_CASE("comments follow structs that were typed in part, or as arrays") {
    const std::string text = R"({"waves": [
        {"enemy": "orc", "count": 3}, // first
        {"count": 5, "enemy": "orc"}, // second
        {"enemy": "elf", "count": 3 /* few */}, // third
    ], "path": [
        [1, 2], // gate
        [2, 1], // well
        [0.1, 0.123456789], // tower
    ]})";
    std::string saved = resaved<Rules>(text, [](Rules& rules) {
        rules.waves.erase(rules.waves.begin());
        rules.waves[1].count = 4;
        rules.waves.push_back({"troll", 3});
        std::swap(rules.path[0], rules.path[2]);
    });
    check_has(
        saved,
        {R"("count": 5,|"delay": 0.5|}, // second)",
         R"("count": 4, /* few */|"delay": 0.5|}, // third)",
         R"(0.12345679}, // tower|{"x": 2.0, "y": 1.0}, // well|{"x": 1.0, "y": 2.0} // gate)"});
    check_has(saved, {"}|// first|]"});

    saved = resaved<Rules>(saved, [](Rules& rules) {
        rules.waves[1] = {"imp", 9};
        rules.path.insert(rules.path.begin(), 20, Place{7, 7});
    });
    check_has(saved, {"[2.0, 1.0], // well|[1.0, 2.0] // gate"});
    check_has(saved, {"// third|/* few */|]"});
    saved = resaved<Rules>(saved, [](Rules& rules) { rules.path = {{2, 1}}; });
    check_has(saved, {R"({"x": 2.0, "y": 1.0} // well)"});
}

TEST_CASE("comments follow a map's keys") {
    const std::string text =
        resaved<Rules>(R"({
        "stock": {"gold": 3, /* a */ "salt": 1, /* b */ "tries": 2},
        "doors": {
            "7": {"x": 1 /* east */}, // red
            "2": [0, 0], // blue
        }})",
                       [](Rules& rules) {
                           rules.stock = {{"axe", 1}, {"lives", 2}, {"salt", 9}};
                           rules.doors.erase(2);
                           rules.doors[3] = {};
                       });
    check_has(text, {R"(/* a */|"salt": 9)", R"([7, {|"x": 1.0, /* east */|"y": 0.0|}] // red)"});
    check_lacks(text, {"/* b */", "blue"});
}

TEST_CASE_METHOD(no_leaks, "comments in the schema and among shared arrays are kept") {
    const std::string text = resaved<Level>(R"({"root": "a", "objects": [
        {"$id": "a", "$class": "Crate", "inside": ["b"], "mesh": "cube", "$wires": [
            // {"signal": "broken", "slot": "add"}
        ]},
        {"$id": "b", "$class": "Crate", "mesh": "cube"}],
        "arrays": {/* shared */ "cube": [1, 2 /* corner */]},
        "schema": {"classes": {/* wood */ "Crate": {"weight": "i32" /* grams */}}}})");
    check_has(text,
              {R"(/* shared */|"array-)", "2 /* corner */|", R"(/* wood */|"Crate": {)",
               R"("weight": "i32", /* grams */)", R"(// {"signal": "broken", "slot": "add"}|},)"});
    check_has(resaved<Place>(R"({"root": {}, "schema": {"root": "P", "structs": {
        /* flat */ "P": {"x": "f32", "y": "f32"}}}})"),
              {R"(/* flat */|"{x, y}": {)"});
}

TEST_CASE_METHOD(no_leaks, "a comment in any gap of a saved text is kept") {
    Rules rules{.start = {},
                .prices = std::vector<int>(18),
                .names = {"a"},
                .waves = {{"orc"}},
                .path = std::vector<Place>(17),
                .stock = {{"a", 1}},
                .doors = {{1, {}}},
                .goal = Place{},
                .aim = Place{}};
    const std::string plain = json_of(rules);
    for (const bool is_block : {false, true}) {
        std::string text;
        std::vector<std::string> comments;
        for (const char letter : plain) {
            text += letter;
            if (std::count(text.begin(), text.end(), '"') % 2 == 0 &&
                contains("[]{},:", {&letter, 1})) {
                comments.push_back("<" + std::to_string(comments.size()) + ">");
                text += is_block ? "/*" + comments.back() + "*/" : "//" + comments.back() + "\n";
            }
        }
        const std::string saved = resaved<Rules>(text);
        CHECK(std::all_of(comments.begin(), comments.end(), [&](const std::string& each) {
            return contains(saved, each) && saved.find(each) == saved.rfind(each);
        }));
        CHECK((bytes_of(value_of(keel::from_json<Rules>({}, saved))) == bytes_of(rules)));
    }
}

TEST_CASE_METHOD(no_leaks, "a graph keeps only the commented part of its text") {
    std::string ids;
    std::string objects;
    for (int index = 0; index < 1000; ++index) {
        const std::string id = "\"c" + std::to_string(index) + "\"";
        ids += id + ",";
        objects += index == 500 ? "\n// the one\n" : "";
        objects += R"({"$class": "Crate", "weight": 1000000, "$id": )" + id + "},";
    }
    const std::string text = R"({"root": [)" + ids + R"(], "objects": [)" + objects + "]}";
    const auto all = value_of(keel::from_json<std::vector<Level>>(crates, text));
    CHECK(keel::detail::file_of(*keel::detail::find_id(*all[0]))->origin.text.size() <
          ids.size() + 500);
    check_has(json_of(all, crates), {R"(// the one|{|"$id": "c500")"});
}

TEST_CASE("replacing a deeply nested file with comments takes no stack") {
    const text_folder folder;
    folder.write("a.json",
                 "// head\n" + std::string(50'000, '[') + "/* deep */" + std::string(50'000, ']'));
    bool is_saved = false;
    on_a_small_stack([&] {
        is_saved = keel::save_json({}, std::vector<std::vector<int>>{{1}}, folder.path / "a.json")
                       .has_value();
    });
    CHECK(is_saved);
    CHECK(folder.read("a.json").starts_with("// head\n{"));
}
