#include "support/stage.hpp"
#include "support/texts.hpp"

#include <keel/json.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace {

using namespace support;

struct Shot {
    float spread = 0.7F;

    friend constexpr auto describe(keel::tag<Shot>) {
        return keel::member<&Shot::spread>().with(flow::bounds{0.7, 1});
    }
};

/// A class with each kind of rule.
class Turret : public keel::object<Turret> {
public:
    int barrels = 1;
    int heat = 0;
    std::string aim;
    std::optional<double> reach;
    std::vector<Shot> shots{Shot{}};
    keel::signal<> fired_1, fired_12;

    void say(const std::string& /*words*/, int /*times*/, int /*pitch*/) {}

    friend constexpr auto describe(keel::tag<Turret>) {
        return keel::members(keel::member<&Turret::barrels>().with(flow::counts_ports{"fired_"}),
                             keel::member<&Turret::heat>().range(0, 9),
                             keel::member<&Turret::aim>().with(flow::script_name),
                             keel::member<&Turret::reach>().with(flow::bounds{2}),
                             keel::member<&Turret::shots>().with(flow::required),
                             keel::member<&Turret::fired_1>(), keel::member<&Turret::fired_12>(),
                             keel::member<&Turret::say>().with(
                                 flow::required, flow::bounds{.lowest = 1, .parameter = 1}),
                             keel::formerly("Gun"), keel::renamed("tubes", "barrels"),
                             keel::retired("smoke"));
    }
};

class Inspector : public keel::object<Inspector, flow::node> {
public:
    void on_validate(const flow::host&, std::vector<keel::error>&) const override {}

    [[maybe_unused]] friend constexpr auto describe(keel::tag<Inspector>) {
        return keel::members();
    }
};

} // namespace

const keel::catalog& support::stage_types() {
    static const keel::catalog types{
        keel::registry<flow::types, Lever, Actor, Turret, Inspector>{}};
    return types;
}

namespace {

class text_stage : public stage {
public:
    text_stage() : stage(keel::json_form) {}

    /// Each message, from after the file's folder.
    [[nodiscard]] lines problems_of(std::string_view contents) const {
        folder.write("graph", contents);
        lines messages;
        for (keel::error& each : flow::validate_file(host, folder.path / "graph")) {
            each.set_file(std::filesystem::path{each.file()}.filename().string());
            messages.push_back(each.message());
        }
        return messages;
    }

    text_folder folder;
};

constexpr std::string_view faulty = R"({"root": "graph", "objects": [
{"$id": "graph", "$class": "flow.graph", "nodes": {"a": "a", "b": "b", "c": "c", "d": "d", "e": "e", "f": "g"}},
{"$id": "a", "$class": "flow.dealy", "$wires": [{"signal": "out", "to": "b", "slot": "in"}]},
{"$id": "b", "$class": "flow.delay",
 "seconds": "soon",
 "secnds": 1},
{"$id": "c", "$class": "Lever", "$wires": [
 {"signal": "pulled", "to": "a", "slot": "in"},
 {"signal": "puled", "to": "b", "slot": "in"},
 {"signal": "pulled", "to": "b", "slot": "inn"},
 {"signal": "placed", "to": "b", "slot": "set_seconds"},
 {"signal": "pulled", "to": "b", "slot": "set_seconds", "with": [true]},
 {"signal": "pulled", "to": "b", "slot": "in"}]},
{"$id": "d", "$class": "flow.script", "function": "absent"},
{"$id": "e", "$class": "Dragon"}
], "wires": [{"from": "c", "signal": "pulled", "to": "c", "slot": "place"}]})";

TEST_CASE_METHOD(text_stage, "a graph's file has every unknown class, port and mismatch listed") {
    const lines found = problems_of(faulty);
    const std::vector<std::pair<int, std::string>> expected{{2, "no object has the id \"g\""},
                                                            {3, "the nearest is flow.delay"},
                                                            {5, "\"soon\""},
                                                            {6, "the nearest is seconds"},
                                                            {9, "no signal puled"},
                                                            {10, "no slot inn"},
                                                            {11, "Spot"},
                                                            {12, "true"},
                                                            {15, "Dragon"},
                                                            {16, "too few arguments"}};
    CAPTURE(found);
    REQUIRE(found.size() == expected.size() + 1);
    for (std::size_t index = 0; index < expected.size(); ++index) {
        CHECK(contains(found[index], "line " + std::to_string(expected[index].first)));
        CHECK(contains(found[index], expected[index].second));
    }
    CHECK(found.back() == "graph: d: the host has no script \"absent\"");
}

TEST_CASE_METHOD(text_stage, "so has a binary one, and a subgraph's") {
    class Old : public keel::object<Old> {};
    const keel::catalog older{keel::registry<flow::types, Old>{}};
    logic->add<Old>("a");
    logic->add<Old>("b");
    logic->add<flow::subgraph>("c", "inner.json");
    files->put("inner.json", faulty);
    const keel::byte_buffer bytes = value_of(keel::to_bytes(older, logic));
    const lines found = problems_of({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    CAPTURE(found);
    REQUIRE(found.size() == 3 + 11);
    CHECK((contains(found[0], "Old") && contains(found[1], "Old") && !contains(found[1], "line")));
    CHECK((found[2].starts_with("graph: c: inner.json") && found[3].starts_with("inner.json")));
}

TEST_CASE_METHOD(text_stage, "one problem neither hides others nor passes for two") {
    CHECK(problems_of(R"({"root": "g", "objects": [{"$id": "g", "$class": "grap"}]})").size() == 1);
    const lines found = problems_of(R"({"root": "g", "objects": [
{"$id": "g", "$class": "flow.graph", "nodes": {"a": 5, "b": "b"}},
{"$id": "b", "$class": "flow.delay", "secnds": 1}]})");
    CAPTURE(found);
    REQUIRE(found.size() == 2);
    CHECK(contains(found[1], "secnds"));
}

TEST_CASE_METHOD(text_stage, "a list of problems that is cut short says so last") {
    std::string text = R"({"root": "g", "objects": [)";
    for (int index = 0; index < 1001; ++index) {
        text += R"({"$id": "a", "$class": 1},)";
    }
    const lines found = problems_of(text + R"({"$id": "g", "$class": "flow.graph"}]})");
    CHECK((found.size() == 1001 && contains(found.back(), "there may be more problems")));
}

TEST_CASE_METHOD(text_stage, "a file that is no graph has one problem") {
    for (const char* const text :
         {"", "[1, 2]", "null", "{\"root\": 5}", "{\"root\": \"a\", \"objects\": {\"a\": 1}}"}) {
        CAPTURE(text);
        CHECK(problems_of(text).size() == 1);
    }
    CHECK(flow::validate_file(host, folder.path / "absent").at(0).code() ==
          keel::errc::file_not_found);
}

TEST_CASE_METHOD(text_stage, "a running graph goes through text, with its positions") {
    logic->add<flow::delay>("wait");
    logic->positions["wait"] = {12.5F, -3};
    say("wait.out", "got");
    start();
    call("wait", "in", ~std::uint64_t{0});
    update(0.25);
    const std::string text = json_of(logic, types);
    CHECK(problems_of(text).empty());
    CHECK(refused(keel::from_json<graph_ref>(types, edited(text, "705600000", "5")),
                  keel::errc::bad_value, "overdue"));
    logic = value_of(keel::from_json<graph_ref>(types, text));
    CHECK((json_of(logic, types) == text && logic->positions.at("wait").x == 12.5F));
    start();
    update(1);
    CHECK(said == lines{"1 got 18446744073709551615"});
}

TEST_CASE_METHOD(text_stage, "a value that waits is written under the name of its type") {
    logic->add<flow::variable>("spot", Spot{1, 2});
    logic->add<flow::variable>("moods", std::vector{Mood::angry});
    logic->add<flow::variable>("lever", keel::make<Lever>());
    const std::string text = json_of(logic, types);
    CHECK(contains(text, R"("Spot": {"x": 1.0, "y": 2.0})"));
    logic = value_of(keel::from_json<graph_ref>(types, text));
    CHECK(logic->find<flow::variable>("spot")->held.get().is<Spot>());
    CHECK(logic->find<flow::variable>("moods")->held.get().text() == "[angry]");
    CHECK(logic->find<flow::variable>("lever")->held.get().is<keel::ref<Lever>>());
    CHECK(json_of(logic, types) == text);
}

TEST_CASE_METHOD(text_stage, "a typed file may name any type that the catalog mentions") {
    const std::string text = R"({"root": "v", "objects": [
{"$id": "v", "$class": "flow.variable", "value": {"Mood": "angry"}}]})";
    using variable_ref = keel::ref<flow::variable>;
    CHECK(value_of(keel::from_json<variable_ref>(types, text))->held.get() == Mood::angry);
    CHECK(refused(keel::from_json<variable_ref>(types, edited(text, "Mood", "Wood")),
                  keel::errc::unknown_name, "no alternative Wood"));
}

TEST_CASE_METHOD(text_stage, "a saved event that its node cannot take is listed") {
    const lines found = problems_of(R"({"root": "g", "objects": [
{"$id": "g", "$class": "flow.graph", "nodes": {"a": "a"}, "run": {"events": [
 {"node": "a"}, {"node": "a", "kind": "call", "slot": "opn"}, {"node": null}]}},
{"$id": "a", "$class": "flow.gate"}]})");
    CAPTURE(found);
    REQUIRE(found.size() == 2);
    CHECK((contains(found[0], "keeps no time") && contains(found[1], "run.events[1]")));
}

TEST_CASE_METHOD(text_stage, "a node's fields are checked by the rules in its description") {
    Turret& turret = logic->add<Turret>("t");
    turret.heat = 10; // A range alone is no rule.
    CHECK(problems().empty());

    host.add_script("track", [] {});
    turret.aim = "trak";
    turret.reach = 1.5;
    turret.shots.push_back({1.25F});
    say("t.fired_1", "first");
    say("t.fired_12", "last");
    CHECK(problems() == lines{"t: fired_12 is wired, but barrels is 1",
                              "t: the host has no script \"trak\"; the nearest is track",
                              "t: reach must be 2 or more, and not 1.5",
                              "t: shots.spread must be from 0.7 to 1, and not 1.25"});
    turret.barrels = 12;
    turret.aim = "track";
    turret.reach = 2;
    turret.shots.clear();
    CHECK(problems() == lines{"t: shots must not be empty"});
}

TEST_CASE_METHOD(text_stage, "a wire's constants are checked by its slot's rules") {
    logic->add<Turret>("t");
    logic->add<flow::clock>("c");
    wire("c.tick", "t.say", "halt", 1, -5);
    CHECK(problems().empty());
    wire("c.tick", "t.say", "", 0, 0);
    wire("t.fired_1", "c.set_period", 0);
    CHECK(problems() ==
          lines{"c: a wire to set_period: argument 1: the period must be a microsecond or more, "
                "and not 0",
                "t: a wire to say: argument 1: the constant must not be empty",
                "t: a wire to say: argument 2: the constant must be 1 or more, and not 0"});
}

TEST_CASE_METHOD(text_stage, "a host's export has its rules, old names, scripts and own checks") {
    host.add_script("track", [] {});
    host.add_script("idle", [] {});
    const std::string text = value_of(keel::catalog_to_json(host));
    CHECK(contains(text, R"({"type": "flow.counts_ports", "value": {"prefix": "fired_"}})"));
    CHECK(contains(text, R"("formerly": ["Gun"])"));
    CHECK(contains(text, R"({"renamed": "tubes", "to": "barrels"})"));
    CHECK(contains(text, R"({"retired": "smoke"})"));
    CHECK(contains(text, "\"scripts\": [\n      \"idle\",\n      \"track\"\n    ]"));
    CHECK(contains(text, "\"own_checks\": [\n      \"Inspector\"\n    ]"));
    CHECK(!contains(value_of(keel::catalog_to_json(types)), "own_checks"));
}

TEST_CASE("a bare value stands for the first alternative of its kind") {
    using choice = std::variant<Spot, double, std::string, int, bool>;
    const auto all = value_of(
        keel::from_json<std::vector<choice>>({}, R"([2, 2.0, 2.5, "2", true, {"f64": 2}])"));
    std::vector<std::size_t> chosen;
    chosen.reserve(all.size());
    for (const choice& each : all) {
        chosen.push_back(each.index());
    }
    CHECK(chosen == std::vector<std::size_t>{3, 3, 1, 2, 4, 1});
    CHECK(refused(keel::from_json<std::variant<Spot, int>>({}, "\"2\""), keel::errc::wrong_type,
                  "one alternative"));
}

struct Angle {
    float degrees;

    friend constexpr auto describe(keel::tag<Angle>) {
        return keel::conversion([](Angle angle) { return angle.degrees; });
    }
};

class Dial : public keel::object<Dial> {
public:
    keel::signal<Angle, float&> turned;

    friend constexpr auto describe(keel::tag<Dial>) {
        return keel::members(keel::comment("Turns"), keel::member<&Dial::turned>());
    }
};

TEST_CASE("a catalog's export has what an editor needs to judge a wire") {
    const std::string text = value_of(keel::catalog_to_json(keel::catalog{keel::registry<Dial>{}}));
    CHECK(contains(text, "\"conversions\": [\n    [\"Angle\", \"f32\"]\n  ]"));
    CHECK(contains(text, "\"by_reference\": [1]"));
    CHECK(contains(text, "\"comment\": \"Turns\""));
}

} // namespace
