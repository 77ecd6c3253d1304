// Instances of prefabs in the text form, through documents, which need no prefab.

#include "support/results.hpp"
#include "support/texts.hpp"

#include <keel/json.hpp>
#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

namespace {

using keel::errc;
using namespace support;

constexpr std::string_view level = R"x({
  "keel": 2,
  "root": "room",
  "objects": [
    {
      "$id": "room",
      "$class": "Node",
      "position": {"x": 0.0, "y": 0.0},
      "target": "crate1/lid",
      "children": [
        "crate1",
        "crate2"
      ],
      "$wires": [
        {"signal": "entered", "to": "crate1/lid", "slot": "open"}
      ]
    },
    {
      "$id": "crate1",
      "$class": "Node",
      "$prefab": "crate.keel",
      "$members": {
        "crate1/lid": "Node",
        "crate1/latch": null
      },
      "health": 50,
      "seed": 18446744073709551615,
      "position.x": 2.0,
      "lid: color": "red",
      "lid: owner": null,
      "children[end]": ["hat"],
      "friends[after lid, latch]": {"$weak": ["room", "hat"]},
      "barrel: target": {"$weak": "room"},
      "barrel: loot": {"$ref": null},
      "skin": {"$asset": "oak.png"},
      "lid: position": {"$type": "{x, y}", "$value": {"x": 1.5, "y": 0.0}},
      "stock[\"gold\"]": {"$type": {"list": "string"}, "$value": ["a", "b"]},
      "boot: $removed": true,
      "$unwire(clicked, lid, open)": true,
      "$wires": [
        {"signal": "hit", "to": "crate1/lid", "slot": "open"},
        {"from": "crate1/lid", "signal": "opened", "to": "room", "slot": "light"},
        {"from": "crate1/latch", "signal": "broke", "slot": "fall"}
      ]
    },
    {
      "$id": "hat",
      "$class": "Node",
      "position": {"x": 0.0, "y": 0.0},
      "target": "top",
      "children": []
    },
    {
      "$id": "crate2",
      "$prefab": "crate.keel",
      "$prefix": "",
      "$ids": {
        "lid": "top"
      },
      "$members": {"top": "Node"}
    }
  ],
  "schema": {
    "root": "ref",
    "classes": {
      "Node": {
        "position": "{x, y}",
        "target": "weak",
        "children": {"list": "ref"}
      }
    },
    "structs": {
      "{x, y}": {
        "x": "f32",
        "y": "f32"
      }
    }
  }
}
)x";

keel::result<keel::document> try_open(std::string_view text) {
    return keel::from_json<keel::document>({}, text);
}

keel::document open(std::string_view text) {
    return value_of(try_open(text));
}

std::string bytes_of(const keel::document& file) {
    const keel::byte_buffer bytes = value_of(file.to_bytes());
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// What a document prints for the text. It checks that the binary form and that print hold the
/// same.
std::string reprinted(std::string_view text) {
    const keel::document first = open(text);
    const std::string printed = json_of(value_of(keel::document::from_bytes(*first.to_bytes())));
    CAPTURE(printed);
    CHECK(bytes_of(open(printed)) == bytes_of(first));
    return printed;
}

/// A file whose root is an instance. The keys begin on line 2.
std::string instance_with(const std::string& keys) {
    return R"({"root": "a", "objects": [{"$id": "a", "$prefab": "p",)"
           "\n" +
           keys + "}]}";
}

/// How a save spells an override that was typed as `value`.
std::string spelling_of(const std::string& value) {
    const std::string text = reprinted(instance_with("\"v\": " + value));
    const std::size_t start = text.find("\"v\": ") + 5;
    return text.substr(start, text.find('\n', start) - start);
}

void check_refused(const std::string& text, errc code, std::uint64_t line, std::string_view part) {
    CAPTURE(text);
    const keel::result<keel::document> opened = try_open(text);
    REQUIRE(!opened);
    CAPTURE(opened.error().message());
    CHECK(opened.error().code() == code);
    CHECK(opened.error().line() == line);
    CHECK(contains(opened.error().message(), part));
}

std::size_t count_of(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) {
        ++count;
    }
    return count;
}

} // namespace

TEST_CASE("instances pass through a document and through the binary form unchanged") {
    CHECK(json_of(open(level)) == level);
    CHECK(reprinted(level) == level);
}

TEST_CASE("a text has version 2 only while it has an instance") {
    const keel::document file = open(edited(std::string{level}, "\"keel\": 2", "\"keel\": 1"));
    CHECK(contains(json_of(file), "\"keel\": 2"));
    REQUIRE(file.root()["children"].erase(1));
    REQUIRE(file.root()["children"].erase(0));
    CHECK(contains(json_of(file), "\"keel\": 1"));
}

TEST_CASE("instances with the same class and fields share a definition") {
    const auto definitions = [](const std::string& first, const std::string& second) {
        return count_of(bytes_of(open(R"({"root": "a", "objects": [
            {"$id": "a", "$prefab": "p", "kids[end]": ["b", "c"]},
            {"$id": "b", "$prefab": "p", )" +
                                      first + R"(},
            {"$id": "c", "$prefab": "q", )" +
                                      second + "}]}")),
                        "keel.instance");
    };
    CHECK(definitions(R"("n": 1, "at": {"x": 1})", R"("n": 2, "at": {"x": 3})") == 2);
    CHECK(definitions(R"("n": 1)", R"("n": 1.0)") == 3);
    CHECK(definitions(R"("n": 1)", R"("m": 1)") == 3);
    CHECK(definitions(R"("n": 1, "$class": "A")", R"("n": 1, "$class": "B")") == 3);
}

TEST_CASE("an override is bare only if that shows its type") {
    for (const char* const value :
         {"false",
          "-9223372036854775808",
          "9223372036854775808",
          "-0.0",
          "\"\"",
          "\"NaN\"",
          "null",
          R"({"$type": "u64", "$value": 1})",
          R"({"$type": "i32", "$value": 1})",
          R"({"$type": "f32", "$value": 1.0})",
          R"({"$type": "f64", "$value": "NaN"})",
          R"({"$type": "f64", "$value": "-Infinity"})",
          R"({"$type": "string", "$value": {"$bytes": "FF"}})",
          R"({"$asset": ""})",
          R"({"$ref": []})",
          R"({"$weak": ["a", null]})",
          R"({"$type": {"optional": "bool"}, "$value": true})",
          R"({"$type": {"optional": "i8"}, "$value": null})",
          R"({"$type": {"map": ["string", "weak"]}, "$value": {"k": "a"}})",
          R"({"$type": {"variant": [["n", "i8"], ["s", "string"]]}, "$value": {"s": ""}})"}) {
        CHECK(spelling_of(value) == value);
    }
    CHECK(spelling_of(R"({"$type": "i64", "$value": 1})") == "1");
    CHECK(spelling_of(R"({"$type": "f64", "$value": 1})") == "1.0");
}

TEST_CASE("any real number in an override stays a real number with the same bits") {
    std::mt19937_64 random{7};
    const keel::document file = open(instance_with(R"("v": 0.5)"));
    double power = 1;
    for (int round = 0; round < 200; ++round, power *= 10) {
        REQUIRE(file.root()["v"].set(round < 30 ? power : std::bit_cast<double>(random())));
        CHECK(bytes_of(open(json_of(file))) == bytes_of(file));
    }
}

TEST_CASE("a bare array or object gets the type that it shows") {
    const auto type_of = [](const std::string& value) {
        const std::string typed = spelling_of(value);
        return typed.substr(10, typed.rfind(", \"$value\"") - 10);
    };
    CHECK(type_of("[1, 2]") == R"({"list": "i64"})");
    CHECK(type_of("[1, 2.5]") == R"({"list": "f64"})");
    CHECK(type_of("[1, 18446744073709551615]") == R"({"list": "u64"})");
    CHECK(type_of(R"(["a", {"$bytes": "FF"}])") == R"({"list": "string"})");
    CHECK(type_of("[]") == R"({"list": "bool"})");
    CHECK(type_of("[[], [1]]") == R"({"list": {"list": "i64"}})");
    CHECK(type_of("[null, true]") == R"({"list": {"optional": "bool"}})");
    CHECK(type_of(R"([1, "a"])") == R"({"tuple": ["i64", "string"]})");
    CHECK(type_of(R"([[1, "a"], [2.5, "b"]])") == R"({"list": {"tuple": ["f64", "string"]}})");
    CHECK(spelling_of(R"({"y": 2})") == R"({"$type": "{y}", "$value": {"y": 2}})");
    const std::string points =
        json_of(open(instance_with(R"("v": [{"x": 1}, {"y": 2, "x": 0.5}])")));
    CHECK(contains(points, R"("$value": [{"x": 1.0}, {"x": 0.5, "y": 2}])"));
}

TEST_CASE("only the last step of a name makes it an insertion") {
    const std::string text = reprinted(instance_with(
        R"("m[\"[after x\"]": ["a"], "m[end]": 5, "m[first].n": ["a"], "m[after \"]\"]": [null])"));
    CHECK(count_of(text, R"({"$type": {"list": "string"}, "$value": ["a"]})") == 2);
    CHECK(contains(text, R"("m[end]": 5)"));
    CHECK(contains(text, R"("m[after \"]\"]": [null])"));
}

TEST_CASE("a long override takes several lines") {
    std::string numbers = "[0";
    for (int index = 1; index < 100; ++index) {
        numbers += ", " + std::to_string(index);
    }
    CHECK(spelling_of(numbers + "]") == R"({"$type": {"list": "i64"}, "$value": [)");
}

TEST_CASE("overrides can share an array") {
    const std::string shared = R"({"$type": {"shared_array": "u8"}, "$value": "s"})";
    const std::string text =
        reprinted(edited(instance_with("\"v\": " + shared + ", \"w\": " + shared), "\"objects\"",
                         R"("arrays": {"s": [1, 2]}, "objects")"));
    CHECK(count_of(text, "[1, 2]") == 1);
}

TEST_CASE("an unknown id is a member of the instance with the longest prefix") {
    const std::string text = reprinted(R"({"root": "a", "objects": [
        {"$id": "a", "$prefab": "p", "kids[end]": ["a/b", "c"], "$ids": {"lid": "top"}},
        {"$id": "a/b", "$prefab": "p", "v": {"$weak": "a/x"}, "w": {"$weak": "top"}},
        {"$id": "c", "$prefab": "p", "$prefix": "c:", "v": {"$ref": "a/b/y"}}],
        "wires": [{"from": "a", "signal": "s", "to": "a", "slot": "t", "with": [{"$weak": "c:z"}]}]})");
    CHECK(contains(text, "\"a/x\": null,\n        \"top\": null\n"));
    CHECK(contains(text, "\"$id\": \"a/b\",\n      \"$prefab\": \"p\",\n"
                         "      \"$members\": {\"a/b/y\": null}"));
    CHECK(contains(text, R"("$members": {"c:z": null})"));
    check_refused(instance_with(R"("$prefix": "", "v": {"$weak": "a/x"})"), errc::bad_text, 2,
                  "a.v (line 2): no object has the id \"a/x\"");
}

TEST_CASE("a bare constant of a wire into an instance needs no class") {
    const std::string text = reprinted(instance_with(
        R"("$wires": [{"signal": "s", "to": "a/b", "slot": "t", "with": [1, null, [0.5]]}])"));
    CHECK(contains(text, R"([{"$type": "i64", "$value": 1}, null, )"
                         R"({"$type": {"list": "f64"}, "$value": [0.5]}])"));
}

TEST_CASE("the wires of a member keep their order, whichever object lists them") {
    const keel::document file = open(R"({"root": "a", "objects": [
        {"$id": "a", "$prefab": "p", "kids[end]": ["b"], "$wires": [
            {"from": "a/x", "signal": "s", "slot": "third", "order": 1},
            {"from": "a/x", "signal": "s", "slot": "first"}]},
        {"$id": "b", "$prefab": "p", "$wires": [
            {"from": "a/x", "signal": "s", "to": "b/y", "slot": "second"}]}]})");
    std::string slots;
    for (const keel::document::wire& each : open(json_of(file)).wires()) {
        (slots += each.slot_name) += ' ';
    }
    CHECK(slots == "first second third ");
}

TEST_CASE("a mistake in an instance has its line") {
    const auto refuses = [](const std::string& keys, errc code, std::string_view part) {
        check_refused(instance_with(keys), code, 2, part);
    };
    refuses(R"("$prefx": "")", errc::bad_text, "the nearest is $prefix");
    refuses(R"("$prefix": 1)", errc::bad_text, "a string for \"$prefix\"");
    refuses(R"("$class": [])", errc::bad_text, "a string for \"$class\"");
    refuses(R"("$ids": {"a": 1})", errc::wrong_type, "a string");
    refuses(R"("$members": ["a/b"])", errc::bad_text, "ids with their classes");
    refuses(R"("$members": {"a/b": 1})", errc::bad_text, "the name of a class");
    refuses(R"("$members": {"a": null})", errc::bad_text, "already that of the object on line 1");
    refuses(R"("v": {"$wek": "a"})", errc::bad_text, "use \"$ref\", \"$weak\" or \"$asset\"");
    refuses(R"("v": {"$weak": "a", "x": 1})", errc::bad_text, "\"x\" means nothing here");
    refuses(R"("v": {"x": {"$weak": "a"}})", errc::bad_text, "give the whole value as");
    refuses(R"("v": {"$type": "Vec3", "$value": 1})", errc::bad_text, "needs a type");
    refuses(R"("v": {"$type": "u8"})", errc::bad_text, "\"$value\" is missing");
    refuses(R"("lid: v": {"$type": "u8", "$value": 300})", errc::bad_value, "a.lid: v (line 2)");
    refuses(R"("v": [{"x": 1}, {"x": ""}])", errc::wrong_type, "where an earlier element has 1");
    refuses(R"("kids[end]": ["b"])", errc::bad_text, "no object has the id \"b\"");
    refuses("\"v\": " + std::string(200, '[') + std::string(200, ']'), errc::limit_exceeded,
            "nested too deeply");
    check_refused(edited(instance_with(""), "\"p\"", "\"\""), errc::bad_text, 1, "key of a prefab");
    check_refused(edited(instance_with(""), "\"$id\": \"a\",", ""), errc::bad_text, 1, "\"$id\"");
    check_refused(instance_with(R"(}, {"$id": "b", "$prefab": "p")"), errc::bad_text, 2,
                  "nothing owns the object \"b\"");
}

TEST_CASE("a cursor shows and edits the overrides of a document's instance") {
    const keel::document file = open(level);
    const keel::cursor crate = file.root()["children"][0];
    CHECK(value_of(crate["health"].as<int>()) == 50);
    CHECK(value_of(crate["$prefab"].as<std::string>()) == "crate.keel");
    REQUIRE(crate["health"].set(75));
    REQUIRE(crate["lid: color"].set("blue"));
    REQUIRE(crate["lid: position"]["y"].set(4));
    CHECK(json_of(file) ==
          edited(edited(edited(std::string{level}, "50", "75"), ": \"red", ": \"blue"),
                 "1.5, \"y\": 0.0", "1.5, \"y\": 4.0"));
}

TEST_CASE("the path of a cursor at an override leads back to it") {
    const keel::cursor crate = open(level).root()["children"][0];
    CHECK(crate["position.x"].path() == R"(["position.x"])");
    require_success(crate.for_each_field([&](const keel::cursor& field) {
        CAPTURE(field.path());
        CHECK(crate.at_path(field.path()) == field);
    }));
}

TEST_CASE("an instance that is not laid out as usual is printed in full, and nothing is lost") {
    const keel::document file = open(level);
    require_success(file.root()["children"][0]["$members"].insert(1));
    const std::string text = json_of(file);
    CHECK(contains(text, "\"$class\": \"keel.instance\""));
    CHECK(contains(text, "\"keel\": 2"));
    CHECK(reprinted(text) == text);
    CHECK(open(text).root()["children"][0]["$members"].size() == 3);
}

TEST_CASE("an instance whose base has fields is printed in full") {
    const std::string text = reprinted(R"({"root": "a", "objects": [
        {"$id": "a", "$class": "keel.instance", "$$prefab": "p", "size": 2}],
        "schema": {"classes": {"Node": {"size": "i64"},
                   "keel.instance": {"$bases": ["Node"], "$$prefab": "asset"}}}})");
    CHECK(contains(text, "\"size\": 2,\n      \"$$prefab\": \"p\""));
}

TEST_CASE("comments on an instance and its overrides last through an edit") {
    std::string text{level};
    for (const std::string_view part : {"\"$prefab\": \"crate.keel\",", "\"health\": 50,",
                                        "[\"hat\"],", "\"crate1/lid\": \"Node\",", "\"y\": 0.0}},",
                                        "open)\": true,", "\"slot\": \"light\"},"}) {
        text = edited(text, part, keel::detail::concatenate({part, " // ", part.size()}));
    }
    text = edited(text, "    {\n      \"$id\": \"crate2\"",
                  "    // The second.\n    {\n      \"$id\": \"crate2\"");
    const keel::document file = open(text);
    REQUIRE(file.root()["children"][0]["health"].set(75));
    CHECK(json_of(file) == edited(text, "50", "75"));
}

TEST_CASE("a comment follows an override whose name has changed, and goes with a removed one") {
    const text_folder folder;
    folder.write("a.json", instance_with(R"x("position": {"y": 2}, // spread
        "size.x": 1, // joined
        "kids[end]": ["a/b"], // moved
        "$unwire(s, b, t)": true, // gone
        "health": 1, // gone
        )x"));
    const keel::document later = open(instance_with(
        R"("kids[first]": ["a/c"], "kids[after d]": ["a/b"], "position.y": 2, "size": null)"));
    REQUIRE(keel::save_json({}, later, folder.path / "a.json"));
    const std::string text = folder.read("a.json");
    CHECK(contains(text, R"("position.y": 2, // spread)"));
    CHECK(contains(text, R"("size": null // joined)"));
    CHECK(contains(text, R"("kids[after d]": ["a/b"], // moved)"));
    CHECK(!contains(text, "gone"));
}

TEST_CASE("thousands of instances that all differ load within the default limits") {
    constexpr std::size_t count = 3000;
    std::string ids;
    std::string objects;
    for (std::size_t index = 0; index < count; ++index) {
        const std::string id = "c" + std::to_string(index);
        ids += "\"" + id + "\",";
        objects += keel::detail::concatenate(
            {R"(,{"$id":")", id, R"(","$prefab":"p",")", id, R"(":{"$weak":")", id, "/lid\"}}"});
    }
    const std::string text = reprinted(R"({"root": "a", "objects": [{"$id": "a", "$prefab": "p",
        "kids[end]": [)" + ids + "]}" + objects +
                                       "]}");
    CHECK(count_of(text, "$members") == count);
}
