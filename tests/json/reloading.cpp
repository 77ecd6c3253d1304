// Loading into living objects, from both forms of a file, and saving snapshots as text.

#include "support/no_leaks.hpp"
#include "support/random_dungeon.hpp"
#include "support/saving.hpp"
#include "support/texts.hpp"

#include <keel/json.hpp>
#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

using namespace support;
using keel::errc;
using keel::ref;
using lines = std::vector<std::string>;

/// A service, which hears of the lamps' hooks.
struct Journal {
    lines heard;
};

class Bulb : public keel::object<Bulb> {
public:
    int watts = 40;

    friend constexpr auto describe(keel::tag<Bulb>) { return keel::member<&Bulb::watts>(); }
};

class Lamp : public keel::object<Lamp> {
public:
    explicit Lamp(Journal& to) : journal(&to) {}

    std::string colour = "white";
    double radius = 1;
    ref<Bulb> bulb = keel::make<Bulb>();
    std::vector<ref<Lamp>> children;
    keel::signal<> lit;
    Journal* journal;
    int flashes = 0;

    void flash() { ++flashes; }

    void on_loaded() override { note("loaded"); }
    void on_changed(std::string_view field) override { note(field); }

    friend constexpr auto describe(keel::tag<Lamp>) {
        return keel::members(keel::constructor([](Journal& to) { return Lamp(to); }),
                             keel::member<&Lamp::colour>(), keel::member<&Lamp::radius>(),
                             keel::member<&Lamp::bulb>(), keel::member<&Lamp::children>(),
                             keel::member<&Lamp::lit>(), keel::member<&Lamp::flash>(),
                             keel::rest_transient, keel::renamed("tint", "colour"),
                             keel::converted<int>("diameter", [](Lamp& lamp, int across) {
                                 lamp.radius = across / 2.0;
                             }));
    }

private:
    void note(std::string_view what) const {
        journal->heard.push_back(std::string{keel::persistent_id(*this)} + " " + std::string{what});
    }
};

const keel::catalog& lamp_types() {
    static const keel::catalog types{keel::registry<Lamp, Bulb>{}};
    return types;
}

constexpr std::string_view first_text = R"({"root": "room", "objects": [
    {"$id": "room", "$class": "Lamp", "children": ["L", "M"],
     "$wires": [{"signal": "lit", "to": "L", "slot": "flash"}]},
    {"$id": "L", "$class": "Lamp", "colour": "red"},
    {"$id": "M", "$class": "Lamp"}]})";

constexpr std::string_view second_text = R"({"root": "room", "objects": [
    {"$id": "room", "$class": "Lamp", "children": ["L", "N"],
     "$wires": [{"signal": "lit", "to": "L", "slot": "flash"}]},
    {"$id": "L", "$class": "Lamp"},
    {"$id": "N", "$class": "Lamp"}]})";

/// `first_text` with more for L, whose types are in a schema.
std::string with_fields(const std::string& fields, const std::string& schema) {
    return edited(
        edited(std::string{first_text}, R"("colour": "red")", fields), R"("root")",
        R"("schema": {"root": "ref", "classes": {"Lamp": {"children": {"list": "ref"}, )" + schema +
            R"(}}}, "root")");
}

/// A level that was loaded from `first_text`. Each test runs once for each form of file.
struct level : no_leaks {
    level() { journal.heard.clear(); }

    /// The contents of a file in the test's form. A document converts a text without loading it.
    [[nodiscard]] std::string file_of(std::string_view text) const {
        return is_text ? std::string{text}
                       : std::string{text_of(value_of(
                             value_of(keel::from_json<keel::document>(types, text)).to_bytes()))};
    }

    template <class Root>
    keel::result<void> load_file(Root& into, std::string_view contents,
                                 keel::load_options options = {}) {
        options.context.add(journal);
        journal.heard.clear();
        folder.write("level", contents);
        return is_text ? keel::load_json_into(types, into, folder.path / "level", options)
                       : keel::load_into(types, into, folder.path / "level", options);
    }

    keel::result<void> load(std::string_view text, const keel::load_options& options = {}) {
        return load_file(room, file_of(text), options);
    }

    ref<Lamp> loaded(std::string_view text) {
        return value_of(keel::from_json<ref<Lamp>>(types, text, {.context = journal}));
    }

    const keel::catalog& types = lamp_types();
    const bool is_text = GENERATE(false, true);
    text_folder folder;
    Journal journal;
    ref<Lamp> room = loaded(first_text);
    const ref<Lamp> lamp = room->children[0];
};

TEST_CASE_METHOD(level, "loading the same file into a graph changes nothing") {
    const std::string before = json_of(room, types);
    const keel::weak<Bulb> bulb = lamp->bulb;
    for (int count = 0; count < 3; ++count) {
        require_success(load(count == 0 ? first_text : before));
        CHECK(journal.heard.empty());
    }
    room->lit();
    CHECK((room->children[0] == lamp && lamp->flashes == 1 && !bulb.expired()));
    CHECK(json_of(room, types) == before);
}

TEST_CASE_METHOD(level, "a file may drop an object, add one and leave out a field") {
    const keel::weak<Lamp> dropped = room->children[1];
    int calls = 0;
    lamp->lit.connect([&] { ++calls; });
    require_success(load(second_text));
    CHECK(journal.heard == lines{"N loaded", "room children", "L colour"});
    CHECK((room->children[0] == lamp && lamp->colour == "white" && dropped.expired()));
    require_success(load(second_text));
    CHECK(journal.heard.empty());
    REQUIRE(room->children.size() == 2);
    CHECK(keel::persistent_id(*room->children[1]) == "N");
    lamp->lit();
    CHECK(calls == 1);
}

TEST_CASE_METHOD(level, "after a load into a graph, a save has the file's order and comments") {
    const std::string typed = edited(R"({"root": "ROOT", "objects": [ // first
        {"$id": "N", "$class": "Lamp", "bulb": null},
        {"$id": "M", "$class": "Lamp", "bulb": "B"}, {"$id": "B", "$class": "Bulb"},
        {"$id": "ROOT", "$class": "Lamp", "bulb": null, "children": ["L", "M", "N"]},
        {"$id": "L", "$class": "Lamp", "bulb": null}]})",
                                     "// first", is_text ? "// first" : "");
    for (const std::string_view root : {"room", "room", "hall"}) {
        const std::string text =
            json_of(loaded(edited(edited(typed, "ROOT", root), "ROOT", root)), types);
        require_success(load(text));
        CHECK((json_of(room, types) == text && room->children[0] == lamp));
    }
}

TEST_CASE_METHOD(level, "a half-written file is an error, and changes nothing") {
    const std::string before = json_of(room, types);
    const std::string whole = file_of(second_text);
    for (std::size_t size = 0; size < whole.size(); size += 7) {
        const keel::result<void> status = load_file(room, whole.substr(0, size));
        REQUIRE(!status);
        CHECK(contains(status.error().file(), "level"));
        CHECK(journal.heard.empty());
    }
    CHECK((json_of(room, types) == before && room->children[0] == lamp));
}

TEST_CASE_METHOD(level, "a child that a file leaves to the constructor stays the same object") {
    const ref<Bulb> bulb = lamp->bulb;
    bulb->watts = 100;
    require_success(load(first_text));
    CHECK((lamp->bulb == bulb && bulb->watts == 40 && journal.heard.empty()));

    // The file gives that child to another object, so it is no longer there to be matched.
    keel::set_persistent_id(*bulb, "B");
    require_success(load(edited(std::string{first_text}, R"("M", "$class": "Lamp")",
                                R"("M", "$class": "Lamp", "bulb": "B"},
                                   {"$id": "B", "$class": "Bulb")")));
    CHECK((room->children[1]->bulb == bulb && lamp->bulb && lamp->bulb != bulb));
}

TEST_CASE_METHOD(level, "a file whose ids are missing or repeated is refused") {
    lamp->colour = "blue";
    if (is_text) {
        const std::string text{first_text};
        CHECK(refused(load(edited(text, R"("$id": "M", )", "")), errc::bad_text, "$id"));
        CHECK(refused(load(edited(text, R"("$id": "M")", R"("$id": "L")")), errc::bad_text,
                      "line 5: the id \"L\" is already that of the object on line 4"));
    } else {
        const keel::byte_buffer bytes =
            value_of(keel::to_bytes(types, loaded(first_text), {.ids = keel::ids::none}));
        CHECK(refused(load_file(room, text_of(bytes)), errc::bad_value, "keel::ids::all"));
    }
    CHECK(lamp->colour == "blue");
}

TEST_CASE_METHOD(level, "only a handle that can change takes a file with another root") {
    const std::string file =
        file_of(edited(edited(std::string{first_text}, "room", "hall"), "room", "hall"));
    CHECK(refused(load_file(*room, file), errc::bad_value,
                  R"(the file's root is the Lamp "hall", and the graph's is the Lamp "room")"));
    require_success(load_file(room, file));
    CHECK((keel::persistent_id(*room) == "hall" && room->children[0] == lamp));
}

TEST_CASE_METHOD(level, "a load into a graph renames and converts fields") {
    require_success(load(with_fields(R"("tint": "green", "diameter": 5)",
                                     R"("tint": "string", "diameter": "i32")")));
    CHECK((lamp->colour == "green" && lamp->radius == 2.5));
    CHECK(journal.heard == lines{"L colour", "L radius"});
}

TEST_CASE_METHOD(level, "a load into a graph refuses, skips or keeps what the program lacks") {
    const std::string text = with_fields(R"("hum": 50)", R"("hum": "i32")");
    keel::load_report report;
    CHECK(refused(load(text, {.report = &report}), errc::unknown_name, "hum"));
    CHECK((report.empty() && lamp->colour == "red"));

    require_success(load(text, {.unknown = keel::unknown::skip, .report = &report}));
    CHECK(contains(report.text(), "skipped the field Lamp.hum"));
    CHECK((lamp->colour == "white" && !contains(json_of(room, types), "hum")));

    for (const std::string hum : {"\"hum\": 50", "\"hum\": 60", "\"hum\": 60"}) {
        require_success(load(edited(text, "\"hum\": 50", hum),
                             {.unknown = keel::unknown::keep, .report = &report}));
        CHECK(contains(report.text(), "kept the field Lamp.hum"));
        CHECK((contains(json_of(room, types), hum) && room->children[0] == lamp));
    }
    require_success(load(first_text));
    CHECK(!contains(json_of(room, types), "hum"));
}

TEST_CASE_METHOD(level, "limits are for the file, and progress can cancel the load") {
    lamp->colour.assign(10'000, 'x');
    CHECK(refused(load(second_text, {.limits = {.size = 100}}), errc::limit_exceeded, ""));
    CHECK(refused(load(second_text, {.limits = {.memory = 100}}), errc::limit_exceeded, ""));
    const auto stop = [](const keel::progress& now) {
        return now.step != keel::progress::stage::decoding;
    };
    CHECK(refused(load(second_text, {.progress = stop}), errc::cancelled, ""));
    CHECK(lamp->colour.size() == 10'000);
    require_success(load(second_text, {.limits = {.size = 2000, .memory = 9000}}));
    CHECK(lamp->colour == "white");
}

TEST_CASE_METHOD(level, "files with equal ids can be joined, saved and loaded into") {
    room->children = {loaded(first_text), loaded(second_text), loaded(first_text)};
    const std::vector<ref<Lamp>> parts = room->children;
    const std::string saved = json_of(room, types);
    for (const ref<Lamp>& part : parts) {
        const ref<Lamp> changed = part->children[0];
        const std::string colour = std::exchange(changed->colour, "blue");
        const std::string edit = json_of(room, types);
        const lines only_that{std::string{keel::persistent_id(*changed)} + " colour"};
        require_success(load(saved));
        CHECK((journal.heard == only_that && changed->colour == colour));
        require_success(load(edit));
        CHECK((journal.heard == only_that && changed->colour == "blue"));
        changed->colour = colour;
    }
    CHECK((room->children == parts && json_of(room, types) == saved));
}

struct Sign {
    std::u16string words;
    ref<Bulb> bulb = keel::make<Bulb>();
};

TEST_CASE_METHOD(no_leaks, "a struct can be loaded into, and its snapshot saved as text") {
    Sign sign;
    const ref<Bulb> bulb = sign.bulb;
    require_success(keel::from_json_into(lamp_types(), sign, R"({"words": "exit"})"));
    CHECK((sign.words == u"exit" && sign.bulb == bulb));
    CHECK(json_of(value_of(keel::take_snapshot(lamp_types(), sign))) ==
          json_of(sign, lamp_types()));
}

TEST_CASE_METHOD(no_leaks, "a snapshot's text has the comments and the kept data of its graph") {
    Journal journal;
    ref<Lamp> room = value_of(keel::from_json<ref<Lamp>>(
        lamp_types(),
        with_fields("\"label\": \"hall\" // by the door\n", R"("label": "u16string")"),
        {.unknown = keel::unknown::keep, .context = journal}));
    const keel::snapshot state = value_of(keel::take_snapshot(lamp_types(), room));
    const std::string text = json_of(room, lamp_types());
    CHECK((contains(text, R"("label": "hall")") && contains(text, "// by the door")));
    CHECK(value_of(keel::to_bytes(lamp_types(), state)) == bytes_of(room, lamp_types()));
    room = {};
    CHECK(value_of(keel::to_json(lamp_types(), state)) == text);

    const text_folder folder;
    require_success(keel::save_json(lamp_types(), state, folder.path / "auto.json"));
    CHECK(folder.read("auto.json") == text);
    CHECK(refused(keel::to_json(lamp_types(), state, {.limits = {.size = 100}}),
                  errc::limit_exceeded, ""));
    CHECK(refused(keel::save_json(lamp_types(), keel::snapshot{}, folder.path / "auto.json"),
                  errc::bad_value, "auto.json"));
}

TEST_CASE_METHOD(no_leaks, "a random graph goes back to the text of its snapshot") {
    const keel::catalog& types = dungeon::types();
    for (std::uint32_t seed = 0; seed < 15; ++seed) {
        CAPTURE(seed);
        dungeon::random_editor editor{seed};
        const ref<dungeon::Entity> root = editor.make_graph(40);
        const keel::snapshot before = value_of(keel::take_snapshot(types, root));
        const std::string text = json_of(root, types);
        const std::string state = dungeon::state_of(root);
        for (int count = 0; count < 10; ++count) {
            editor.edit(*root);
        }
        REQUIRE(value_of(keel::to_json(types, before)) == text);
        require_success(keel::from_json_into(types, root, text));
        REQUIRE(dungeon::state_of(root) == state);
    }
}

} // namespace
