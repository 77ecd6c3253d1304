#include "support/stage.hpp"

#include <keel/flow.hpp>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace {

using namespace support;
using keel::errc;

/// Wires lead only to later nodes, so every cascade ends.
graph_ref random_graph(const stage& on, std::mt19937& random) {
    const auto below = [&](std::size_t count) {
        return static_cast<std::size_t>(random() % count);
    };
    struct ports {
        lines inputs;
        lines outputs;
    };
    const graph_ref whole = keel::make<flow::graph>();
    std::vector<ports> all{{{}, {"out"}}};
    whole->add<flow::start>("0");
    for (std::size_t index = 1; index < 14; ++index) {
        const std::string name = std::to_string(index);
        const double seconds = 0.25 * static_cast<double>(below(6));
        switch (below(9)) {
        case 0:
            whole->add<flow::clock>(name, seconds + 0.5);
            all.push_back({{"start", "start", "stop"}, {"tick"}});
            break;
        case 1:
            whole->add<flow::gate>(name);
            all.push_back({{"in", "in", "toggle"}, {"out"}});
            break;
        case 2:
            whole->add<flow::counter>(name, 2);
            all.push_back({{"in", "in", "reset"}, {"changed", "reached"}});
            break;
        case 3:
            whole->add<flow::sequence>(name);
            all.push_back({{"start", "next"}, {"step_1", "step_2", "done"}});
            break;
        case 4:
            whole->add<flow::wait_all>(name);
            all.push_back({{"in_1", "in_2"}, {"out"}});
            break;
        case 5:
            whole->add<flow::variable>(name);
            all.push_back({{"set", "get"}, {"changed", "out"}});
            break;
        case 6:
            whole->add<flow::subgraph>(name, "echo").parameters["seconds"] = seconds;
            all.push_back({{"in"}, {"out"}});
            break;
        default:
            whole->add<flow::delay>(name, seconds);
            all.push_back({{"in", "in", "in", "cancel"}, {"out"}});
        }
        for (int count = 0; count < 2; ++count) {
            const std::size_t from = below(index);
            on.wire(*whole,
                    std::to_string(from) + "." + all[from].outputs[below(all[from].outputs.size())],
                    name + "." + all[index].inputs[below(all[index].inputs.size())]);
        }
    }
    return whole;
}

TEST_CASE_METHOD(stage,
                 "a random graph that is saved at every step fires as an unbroken one does") {
    const graph_ref echo = keel::make<flow::graph>();
    echo->add<flow::input>("in");
    echo->add<flow::parameter>("seconds", 1);
    echo->add<flow::delay>("wait");
    echo->add<flow::output>("out");
    wire(*echo, "seconds.changed", "wait.set_seconds");
    wire(*echo, "in.out", "wait.in");
    wire(*echo, "wait.out", "out.in");
    store("echo", echo);

    std::size_t firings = 0;
    for (std::uint32_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        std::mt19937 random{seed};
        const graph_ref drawn = random_graph(*this, random);
        std::array<lines, 2> heard;
        const auto listen = [this](lines& into) {
            logic->trace([&into](const flow::firing& each) {
                into.push_back(
                    keel::value{keel::compound{each.time, each.node, each.signal, each.arguments}}
                        .text());
            });
        };
        logic = value_of(keel::clone(types, drawn));
        listen(heard[0]);
        start();
        update(4);
        const keel::byte_buffer end = value_of(keel::to_bytes(types, logic));

        logic = drawn;
        listen(heard[1]);
        start();
        for (const double step : {0.25, 0.0, 0.6, 1.15, 2.0}) {
            reload();
            listen(heard[1]);
            update(step);
        }
        CHECK(heard[0] == heard[1]);
        CHECK(std::ranges::equal(value_of(keel::to_bytes(types, logic)), end));
        firings += heard[0].size();
    }
    CHECK(firings > 1000);
}

TEST_CASE_METHOD(stage, "queued events are saved, with their arguments and in their order") {
    logic->add<flow::log>("log", "posted");
    start();
    logic->pause();
    require_success(logic->post("log", "in", "first"));
    require_success(logic->post("log", "in", Spot{1, 2}));
    logic->add<flow::start>("late");
    say("late.out", "late");
    update(1);
    reload();
    CHECK(said.empty());
    logic->unpause();
    update(0);
    CHECK(said == lines{"0 posted first", "0 posted {x: 1, y: 2}", "0 late"});
}

TEST_CASE_METHOD(stage, "a loaded graph that has not been resumed saves as it was") {
    logic->add<flow::delay>("wait");
    start();
    update(3);
    call("wait", "in");
    const keel::byte_buffer bytes = value_of(keel::to_bytes(types, logic));
    logic = value_of(keel::from_bytes<graph_ref>(types, bytes));
    CHECK((logic->now() == 3 && !logic->idle()));
    CHECK(std::ranges::equal(value_of(keel::to_bytes(types, logic)), bytes));
}

TEST_CASE_METHOD(stage, "a save in the middle of a cascade is refused") {
    auto& run = logic->add<flow::script>("run", "save");
    host.add_script("save", [this] {
        return keel::to_bytes(types, logic).transform([](const keel::byte_buffer&) {});
    });
    start();
    require_success(logic->post("run", "in"));
    CHECK(refused(logic->update(0), errc::pending, "save it when update has returned"));
    CHECK(refused(keel::call(types, run, "in", 0), errc::pending, "in the middle of a step"));
}

TEST_CASE_METHOD(stage, "a trace hears each firing before its slots, and changes no file") {
    auto& lever = logic->add<Lever>("lever");
    logic->add<flow::proxy>("fan");
    wire("lever.moved", "fan.in");
    start();
    update(2);
    const keel::byte_buffer untraced = value_of(keel::to_bytes(types, logic));
    std::vector<flow::firing> heard;
    const keel::connection link =
        logic->trace([&](const flow::firing& each) { heard.push_back(each); });
    lever.moved({1, 2}, Mood::angry);
    REQUIRE(heard.size() == 2);
    CHECK((heard[0].time == 2 && heard[0].node == "lever" && heard[0].signal == "moved"));
    CHECK(heard[0].argument_texts() == lines{"{x: 1, y: 2}", "angry"});
    CHECK((heard[1].node == "fan" && heard[1].arguments.at(0).is<Spot>()));
    CHECK(std::ranges::equal(value_of(keel::to_bytes(types, logic)), untraced));

    logic->add<Lever>("late").pulled();
    link.disconnect();
    lever.pulled();
    CHECK((heard.size() == 3 && heard[2].node == "late"));
}

TEST_CASE_METHOD(stage, "a node that joins between a load and the resuming starts, once") {
    start();
    update(1);
    logic = value_of(keel::clone(types, logic));
    const graph_ref inner = keel::make<flow::graph>();
    inner->add<flow::start>("begin");
    store("inner", inner);
    logic->add<flow::start>("late");
    logic->add<flow::subgraph>("use", "inner");
    start();
    logic->trace([this](const flow::firing& each) { said.push_back(each.node); });
    update(0);
    CHECK(said == lines{"late", "use/begin"});
}

} // namespace
