// Schemas that differ, texts that were typed by hand, comments, and instances.

#include "level.hpp"

#include <catch2/generators/catch_generators.hpp>

namespace merge_tests {
namespace {

using changes = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string with(std::string text, changes all) {
    for (const auto& [old, now] : all) {
        text = replaced(text, old, now);
    }
    return text;
}

std::string as_binary(const std::string& text) {
    const keel::byte_buffer bytes =
        value_of(value_of(keel::from_json<keel::document>({}, text)).to_bytes());
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The merge must equal the base with both lists of changes.
void check_merges(const std::string& base, changes ours, changes theirs) {
    CHECK(diff(clean_merge(base, with(base, ours), with(base, theirs)),
               with(with(base, ours), theirs)) == no_changes);
}

const std::string boxes = R"({"root": "a", "objects": [
    {"$id": "a", "$class": "Box", "size": 1, "kind": "wood", "at": {"x": 0, "y": 0}, "inner": ["b", "c"]},
    {"$id": "b", "$class": "Box", "size": 2, "kind": "iron", "at": {"x": 1, "y": 1}, "inner": []},
    {"$id": "c", "$class": "Box", "size": 3, "kind": "wood", "at": {"x": 2, "y": 2}, "inner": []}
], "schema": {"root": "ref",
    "classes": {"Box": {"size": "i32", "kind": "Kind", "at": "At", "inner": {"list": "ref"}}},
    "structs": {"At": {"x": "f32", "y": "f32"}},
    "enums": {"Kind": {"wood": 1, "iron": 2}}}})";

const changes add_box{
    {R"(["b", "c"])", R"(["b", "c", "d"])"},
    {"\n]",
     R"(, {"$id": "d", "$class": "Box", "size": 4, "kind": "iron", "at": {"x": 4, "y": 4}, "inner": []}])"}};

const std::string typed = R"({
  // The first level.
  "root": "root",
  "objects": [
    {"$id": "root", "$class": "Node", "children": ["hall", "cellar"]},
    {"$id": "hall", "$class": "Node", "children": ["lamp"], "parent": "root"},
    {"$id": "cellar", "$class": "Node", "target": "lamp", "tags": ["damp"]},
    {"$id": "lamp", "$class": "Lamp", "position": {"y": 2}, "power": 1.50} // dim
  ]
}
)";

const std::string placed = R"({"keel": 2, "root": "room", "objects": [
    {"$id": "room", "$class": "Room", "things": ["crate"], "target": null},
    {"$id": "crate", "$class": "Node", "$prefab": "crate.keel", "health": 50}
], "schema": {"root": "ref", "classes": {"Room": {"things": {"list": "ref"}, "target": "weak"}}}})";

std::string overriding(std::string_view more, changes others = {}) {
    return with(replaced(placed, R"("health": 50)", std::string{R"("health": 50, )"}.append(more)),
                others);
}

} // namespace

TEST_CASE("a field that one side adds is left out by the other's new objects") {
    const changes heavier{{R"("size": "i32",)", R"("size": "i32", "mass": "f32",)"},
                          {R"("size": 1,)", R"("size": 1, "mass": 1,)"},
                          {R"("size": 2,)", R"("size": 2, "mass": 1,)"},
                          {R"("size": 3,)", R"("size": 3, "mass": 1,)"}};
    check_merges(boxes, heavier, add_box);
    const std::string ours = with(boxes, heavier);
    CHECK(clean_merge(boxes, ours, with(boxes, add_box)).find("Box#2") == std::string::npos);
    CHECK(diff(clean_merge(as_binary(boxes), as_binary(ours), with(boxes, add_box)),
               with(ours, add_box)) == no_changes);

    // Nothing says that 1 is the default, and not what someone has set.
    const std::string one_differs = replaced(ours, R"(2, "mass": 1)", R"(2, "mass": 5)");
    CHECK(clashing_merge(boxes, ours, one_differs).report == "b.mass: ours has 1, theirs has 5\n");
}

TEST_CASE("an object with a new field may be deleted only if all others have the same value") {
    const std::string fewer = replaced(boxes.substr(0, boxes.find(",\n    {\"$id\": \"c\"")) +
                                           boxes.substr(boxes.find("\n]")),
                                       R"(, "c"])", "]");
    // The field is new in the class, or in a struct.
    const bool is_inner = GENERATE(false, true);
    const auto adding = [&](std::string_view values) {
        std::string text =
            replaced(boxes, is_inner ? R"("y": "f32")" : R"("size": "i32")",
                     is_inner ? R"("y": "f32", "z": "f32")" : R"("size": "i32", "z": "f32")");
        for (std::size_t index = 0; index < values.size(); ++index) {
            const std::string old = is_inner ? R"("y": )" + std::to_string(index)
                                             : R"("size": )" + std::to_string(index + 1);
            std::string added = old;
            added += R"(, "z": )";
            added += values[index];
            text = replaced(text, old, added);
        }
        return text;
    };
    for (const char* const values : {"000", "555"}) {
        CHECK(!contains(clean_merge(boxes, adding(values), fewer), R"("c")"));
    }
    for (const char* const values : {"155", "110", "500"}) {
        CHECK(contains(clashing_merge(boxes, adding(values), fewer).report,
                       "theirs deletes c, ours edits it"));
    }
}

TEST_CASE(
    "a field that one side renames clashes with the other's edit, and stays in its new objects") {
    std::string ours = boxes;
    while (ours.find(R"("size")") != std::string::npos) {
        ours = replaced(ours, R"("size")", R"("width")");
    }
    CHECK(clashing_merge(boxes, ours, replaced(boxes, R"("size": 2)", R"("size": 7)")).report ==
          "b.size: ours removes it, theirs has 7 (it was 2)\n");
    const std::string merged = clean_merge(boxes, ours, with(boxes, add_box));
    CHECK(contains(diff(ours, merged), "d.size: 4"));
    CHECK(contains(merged, "Box#2"));
}

TEST_CASE("enumerators go by name, whatever numbers each side gives them") {
    const std::string ours = with(boxes, {{R"("iron": 2})", R"("iron": 2, "gold": 4})"},
                                          {R"(1, "kind": "wood")", R"(1, "kind": "gold | wood")"}});
    const std::string theirs =
        with(boxes, {{R"("wood": 1, "iron": 2)", R"("clay": 1, "wood": 2, "iron": 4)"},
                     {R"(3, "kind": "wood")", R"(3, "kind": "clay")"}});
    CHECK(diff(boxes, theirs) == "c.kind: wood -> clay\n");
    CHECK(diff(ours, clean_merge(as_binary(boxes), as_binary(ours), as_binary(theirs))) ==
          "c.kind: wood -> clay\n");
}

TEST_CASE("structs may gain and lose fields") {
    const changes move_b{{R"({"x": 1)", R"({"x": 8)"}};
    check_merges(boxes,
                 {{R"("y": "f32")", R"("y": "f32", "z": "f32")"},
                  {R"("y": 0)", R"("y": 0, "z": 0)"},
                  {R"("y": 1)", R"("y": 1, "z": 6)"},
                  {R"("y": 2)", R"("y": 2, "z": 0)"}},
                 move_b);
    const changes flatter{
        {R"(, "y": "f32")", ""}, {R"(, "y": 0)", ""}, {R"(, "y": 1)", ""}, {R"(, "y": 2)", ""}};
    check_merges(boxes, flatter, move_b);
    CHECK(contains(
        clashing_merge(boxes, with(boxes, flatter), replaced(boxes, R"("y": 1)", R"("y": 5)"))
            .report,
        "b.at"));
}

TEST_CASE("a value is converted to a field's new type if it fits") {
    const changes to_real{{R"("size": "i32")", R"("size": "f32")"},
                          {R"("size": 1)", R"("size": 1.5)"}};
    const std::string theirs = replaced(boxes, R"("size": 2)", R"("size": 7)");
    CHECK(contains(clean_merge(boxes, with(boxes, to_real), theirs), R"("size": 7.0)"));
    const std::string narrow = replaced(boxes, R"("size": "i32")", R"("size": "i8")");
    CHECK(contains(clean_merge(boxes, narrow, replaced(boxes, R"("size": 2)", R"("size": 700)")),
                   R"("size": 700)"));
    const std::string named = with(boxes, {{R"("size": "i32")", R"("size": "string")"},
                                           {R"("size": 1)", R"("size": "s")"},
                                           {R"("size": 2)", R"("size": "m")"},
                                           {R"("size": 3)", R"("size": "l")"}});
    CHECK(contains(clashing_merge(boxes, named, theirs).report, "b.size: its type has changed"));
}

TEST_CASE("a text without a schema merges, and keeps its layout where lines suffice") {
    const changes brighter{{"1.50", "2.50"}};
    const changes tagged{{R"(["damp"])", R"(["damp", "dark"])"}};
    CHECK(clean_merge(typed, with(typed, brighter), with(typed, tagged)) ==
          with(with(typed, brighter), tagged));
    CHECK(diff(typed, with(typed, {{R"({"y": 2})", R"({"y": 3})"}})) ==
          "lamp.position.y: 2 -> 3\n");

    const auto adding = [](const std::string& id, std::string_view position) {
        return with(typed, {{R"("tags")", R"("children": [")" + id + R"("], "tags")"},
                            {R"(    {"$id": "lamp")",
                             R"({"$id": ")" + id + R"(", "$class": "Node"}, {"$id": "lamp")"},
                            {R"({"y": 2})", position}});
    };
    const std::string merged =
        clean_merge(typed, adding("keg", R"({"x": 1, "y": 2})"), adding("vat", R"({"y": 5})"));
    const level loaded = level::of(merged);
    CHECK(loaded.children_of("cellar") == "keg vat");
    CHECK(loaded["lamp"].position.x + loaded["lamp"].position.y == 6);
    CHECK(contains(merged, "// dim"));
    CHECK(contains(merged, R"("power": 1.50)"));
    CHECK(!contains(merged, "schema"));
    CHECK(!contains(merged, "keel."));
}

TEST_CASE("handles without a schema are found, so that clashes between objects are too") {
    const std::string hall_in_cellar =
        with(typed, {{R"(["hall", "cellar"])", R"(["cellar"])"},
                     {R"("tags")", R"("children": ["hall"], "tags")"}});
    const std::string cellar_in_hall = with(typed, {{R"(["hall", "cellar"])", R"(["hall"])"},
                                                    {R"(["lamp"])", R"(["lamp", "cellar"])"}});
    const clash ring = clashing_merge(typed, hall_in_cellar, cellar_in_hall);
    CHECK(level::of(ring.ours).children_of("root") == "cellar");
    CHECK(level::of(ring.theirs).children_of("root") == "hall");
    const std::string no_lamp = with(typed, {{R"(["lamp"])", "[]"},
                                             {R"("target": "lamp", )", ""},
                                             {R"({"$id": "lamp")", R"(// {"$id": "lamp")"}});
    CHECK(contains(clashing_merge(typed, no_lamp,
                                  replaced(typed, R"("parent": "root")", R"("target": "lamp")"))
                       .report,
                   "hall.target: ours deletes lamp"));
}

TEST_CASE("a typed text borrows the types of a side that a program has saved") {
    const std::string saved = edited(typed, [](const level& own) { own["lamp"].health = 4; });
    const std::string merged =
        clean_merge(typed, saved, replaced(typed, R"({"y": 2})", "[0, 3, 0]"));
    CHECK(diff(saved, merged) == "lamp.position.y: 2 -> 3\n");
    CHECK(keel::from_json<keel::document>({}, merged));
}

TEST_CASE("a text with half a schema keeps that half") {
    const std::string ours = with(boxes, {{R"("size": 1,)", R"("size": 1, "lid": {"open": true},)"},
                                          {R"("kind": "iron")", R"("kind": "gold")"}});
    const std::string merged =
        clean_merge(boxes, ours, with(boxes, {{R"("size": 1,)", R"("size": 6,)"}}));
    CHECK(diff(ours, merged) == "a.size: 1 -> 6\n");
    CHECK(contains(merged, R"("kind": "Kind")"));
    CHECK(contains(merged, R"("wood": 1)"));
    CHECK(
        support::refused(try_merge(boxes, ours, replaced(boxes, R"("size": 2)", R"("size": "x")")),
                         keel::errc::wrong_type, "line 3"));
}

TEST_CASE("a wire's bare constants stay bare") {
    const std::string base = replaced(
        house([](const level& own) { own["door"].health = 1; }), R"("health": 1,)",
        R"("health": 1, "$wires": [{"signal": "clicked", "slot": "open", "with": [1, 2]}],)");
    const std::string merged =
        clean_merge(base, replaced(base, "[1, 2]", "[3, 2]"), replaced(base, "[1, 2]", "[1, 4]"));
    CHECK(contains(merged, R"("with": [3, 4])"));
    CHECK(level::of(merged).has("door"));
}

TEST_CASE("settings without keel's keys merge as they are") {
    const std::string base = "// Sound\n{\"$schema\": \"s.json\", \"volume\": 3 /* of 9 */, "
                             "\"keys\": {\"jump\": \"J\"}}";
    const std::string merged =
        clean_merge(base, replaced(base, "3", "4"), replaced(base, "J", "K"));
    for (const char* const part :
         {"// Sound\n{", "s.json", "\"volume\": 4", "/* of 9 */", "\"jump\": \"K\""}) {
        CHECK(contains(merged, part));
    }
    CHECK(!contains(merged, "root"));
    CHECK(support::refused(try_merge(house(), typed, base), keel::errc::foreign_file, "theirs"));
}

TEST_CASE("comments from both sides are kept") {
    const std::string base = with(house(), {{R"("$id": "door",)", "\"$id\": \"door\", // heavy"},
                                            {R"("$id": "lamp",)", "\"$id\": \"lamp\", // stale"}});
    const std::string ours = edited(with(base, {{"// heavy", "// oak"}, {" // stale", ""}}),
                                    [](const level& own) { own.take("barrel"); });
    const std::string theirs = with(base, {{"// heavy", "// pine"},
                                           {R"("$id": "barrel",)", "\"$id\": \"barrel\", // leaks"},
                                           {"{", "// Ground floor\n{"}});
    const std::string merged = clean_merge(base, ours, theirs);
    CHECK(merged.starts_with("// Ground floor\n{"));
    CHECK(contains(merged, "\"door\", // oak\n"));
    CHECK(contains(merged, "// pine\n      \"$class\""));
    CHECK(merged.ends_with("}\n// leaks\n"));
    CHECK(!contains(merged, "heavy"));
    CHECK(!contains(merged, "stale"));
    CHECK(contains(clean_merge(base, theirs, level::of(ours).file(false)), "// stale"));
}

TEST_CASE("the order of objects, a byte order mark and CRLF are kept") {
    const auto for_windows = [](const std::string& text) {
        std::string changed = "\xEF\xBB\xBF";
        for (const char each : text) {
            changed.append(each == '\n' ? 1 : 0, '\r') += each;
        }
        return changed;
    };
    const std::string base = "/* two\n lines */\n" + house();
    const edit ours = [](const level& own) { own.add("hall", "rug"); };
    const edit theirs = [](const level& own) { own.add("cellar", "keg"); };
    const std::string both = for_windows(edited(edited(base, ours), theirs));
    CHECK(clean_merge(base, for_windows(edited(base, ours)), edited(base, theirs)) == both);
    CHECK(clean_merge(for_windows(base), for_windows(edited(base, ours)),
                      for_windows(edited(base, theirs))) == both);
}

TEST_CASE("the overrides of an instance merge by name") {
    const auto form = GENERATE(+[](const std::string& text) { return text; }, &as_binary);
    const auto check = [&](const std::string& ours, const std::string& theirs,
                           const std::string& both) {
        CHECK(diff(clean_merge(form(placed), form(ours), form(theirs)), both) == no_changes);
    };
    check(overriding(R"("position.x": 1)"), overriding(R"("position.y": 2.5)"),
          overriding(R"("position.x": 1, "position.y": 2.5)"));
    check(replaced(placed, "crate.keel", "box.keel"), replaced(placed, "50", "60"),
          with(placed, {{"crate.keel", "box.keel"}, {"50", "60"}}));
    const auto inserting = [](std::string_view ids, const std::string& entries) {
        return overriding(std::string{R"("children[end]": )"}.append(ids),
                          {{"\n]", entries + "]"}});
    };
    const std::string hat = R"(, {"$id": "hat", "$prefab": "hat.keel"})";
    const std::string cap = R"(, {"$id": "cap", "$prefab": "hat.keel"})";
    check(inserting(R"(["hat"])", hat), inserting(R"(["cap"])", cap),
          inserting(R"(["cap", "hat"])", hat + cap));
    const changes aim{{R"("target": null)", R"("target": "crate/lid")"}};
    const std::string_view at_boot = R"("aim": {"$weak": "crate/boot"})";
    check(with(placed, aim), overriding(at_boot), overriding(at_boot, aim));

    // One side drops the last mention of a member, and so its stub, while the other adds one.
    const std::string aimed = with(placed, aim);
    const std::string_view at_lid = R"("aim": {"$weak": "crate/lid"})";
    CHECK(diff(clean_merge(form(aimed), form(placed), form(overriding(at_lid, aim))),
               overriding(at_lid)) == no_changes);
    CHECK(diff(clean_merge(form(aimed), form(placed), form(replaced(aimed, "50", "60"))),
               replaced(placed, "50", "60")) == no_changes);
}

TEST_CASE("a member's stub goes when each side drops one of its mentions") {
    const changes aim{{R"("target": null)", R"("target": "crate/lid")"}};
    const std::string_view at_lid = R"("aim": {"$weak": "crate/lid"})";
    CHECK(!contains(clean_merge(overriding(at_lid, aim), overriding(at_lid), with(placed, aim)),
                    "lid"));
    CHECK(diff(placed, with(placed, aim)) == "room.target: null -> crate/lid\n");
}

TEST_CASE("making a prefab of an object clashes with an edit inside it, as a whole") {
    const std::string ours = R"({"keel": 2, "root": "a", "objects": [
        {"$id": "a", "$class": "Box", "$prefab": "box.keel", "$prefix": "", "$members": {"b": "Box"},
         "aim": {"$weak": "b"}}]})";
    for (const std::string& theirs : {replaced(boxes, R"("size": 2)", R"("size": 7)"),
                                      replaced(boxes, R"("size": 3)", R"("size": 7)")}) {
        const clash found = clashing_merge(boxes, ours, theirs);
        CHECK(contains(found.report, ".size: "));
        CHECK(diff(found.ours, ours) == no_changes);
        CHECK(diff(found.theirs, theirs) == no_changes);
    }
}

TEST_CASE("overrides that contradict each other clash, and each side keeps its own") {
    const auto check = [](const std::string& ours, const std::string& theirs,
                          std::string_view report) {
        const clash found = clashing_merge(placed, ours, theirs);
        CHECK(contains(found.report, report));
        CHECK(diff(found.ours, ours) == no_changes);
        CHECK(diff(found.theirs, theirs) == no_changes);
    };
    check(replaced(placed, "50", "5"), replaced(placed, "50", "7"),
          "crate.health: ours has 5, theirs has 7");
    check(overriding(R"("lid: size": 5)"), overriding(R"("lid: size": 7.5)"),
          "crate.lid: size: ours has 5");
    const std::string removed = overriding(R"("lid: $removed": true)");
    check(removed, overriding(R"("lid: color": "red")"),
          "ours removes the member, theirs sets lid: color");
    check(removed, overriding(R"("lid/knob: size": 2)"), "theirs sets lid/knob: size");
    check(removed, replaced(placed, "null", R"("crate/lid")"),
          "theirs adds a handle or a wire to crate/lid");
    check(removed,
          overriding(
              R"("$wires": [{"from": "crate/lid", "signal": "a", "to": "room", "slot": "b"}])"),
          "crate/lid");
    check(overriding(R"("position": {"x": 1})"), overriding(R"("position.x": 2)"),
          "ours sets position, theirs sets position.x");
    check(overriding(R"("stock[\"gold\"]": 1)"), overriding(R"("stock[-\"gold\"]": true)"),
          "stock[");
    check(overriding(R"("shape<Box>.size": 1)"), overriding(R"("shape<Ball>.size": 1)"),
          "shape<Box>.size");
    check(overriding(R"("lid: $moved": true, "a: children[end]": ["crate/lid"])"),
          overriding(R"("lid: $moved": true, "b: children[end]": ["crate/lid"])"),
          "crate/lid: ours puts it in crate.a: children[end]");
    check(overriding(R"("a: $moved": true, "b: children[end]": ["crate/a"])"),
          overriding(R"("b: $moved": true, "a: children[end]": ["crate/b"])"),
          "they would own each other");
}

} // namespace merge_tests
