#include "support/saving.hpp"
#include "support/random_flow.hpp"
#include "support/stage.hpp"

#include <keel/flow.hpp>
#include <keel/patch.hpp>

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

TEST_CASE_METHOD(stage,
                 "a random graph that is saved at every step fires as an unbroken one does") {
    store_echo(*this);
    std::size_t firings = 0;
    for (std::uint32_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        std::mt19937 random{seed};
        const graph_ref drawn = random_graph(*this, random);
        std::array<lines, 2> heard;
        logic = value_of(keel::clone(types, drawn));
        record(logic, heard[0]);
        start();
        update(4);
        const keel::byte_buffer end = value_of(keel::to_bytes(types, logic));

        logic = drawn;
        record(logic, heard[1]);
        start();
        for (const double step : {0.25, 0.0, 0.6, 1.15, 2.0}) {
            reload();
            record(logic, heard[1]);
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

TEST_CASE_METHOD(stage, "a graph resumes with the problems that it ran with, and reports them") {
    store_echo(*this);
    auto& echo = logic->add<flow::subgraph>("echo", "echo");
    logic->add<flow::delay>("wait");
    wire("wait.out", "echo.in");
    say("wait.out", "over");
    start();
    call("wait", "in");
    logic->find<flow::delay>("wait")->seconds = -1;
    logic->add<flow::sequence>("steps");
    say("steps.step_3", "third");
    wire("steps.done", "wait.set_seconds", -2);
    echo.instance->remove("in");
    const lines before = problems();
    CHECK(before.size() == 4);

    static lines reported;
    reported.clear();
    const auto handler = keel::set_wire_error_handler(
        [](const keel::error& each) { reported.push_back(each.message()); });
    reload();
    keel::set_wire_error_handler(handler);
    update(1);
    CHECK(reported == before);
    CHECK(said == lines{"1 over"});
}

TEST_CASE_METHOD(stage, "a graph does not resume without a script, or with a bad new subgraph") {
    start();
    logic->add<flow::script>("run", "greet");
    logic = value_of(keel::clone(types, logic));
    CHECK(refused(logic->start(host), errc::unknown_name, "greet"));
    host.add_script("greet", [] {});

    const graph_ref inner = keel::make<flow::graph>();
    inner->add<flow::delay>("wait", -1);
    store("inner", inner);
    logic->add<flow::subgraph>("use", "inner");
    CHECK(refused(logic->start(host), errc::bad_value, "use/wait"));
    logic->remove("use");
    start();
}

/// A stage that goes back and forth in time.
struct rewinding : stage {
    rewinding() { store_echo(*this); }

    [[nodiscard]] keel::snapshot snapshot() const {
        return value_of(keel::take_snapshot(types, logic));
    }

    void restore(const keel::snapshot& state) {
        require_success(keel::restore(state, logic, {.context = assets}));
        CHECK(snapshot().fingerprint() == state.fingerprint());
    }

    /// What the log nodes say in the next seconds.
    lines run(double seconds) {
        said.clear();
        update(seconds);
        return said;
    }
};

TEST_CASE_METHOD(rewinding, "a running graph that is restored fires as it did the first time") {
    std::size_t firings = 0;
    for (std::uint32_t seed = 0; seed < 30; ++seed) {
        CAPTURE(seed);
        std::mt19937 random{seed};
        logic = random_graph(*this, random);
        logic->add<flow::clock>("beat", 0.75);
        wire("0.out", "beat.start");
        for (const std::string name : {"3", "7", "11"}) {
            static_cast<void>(logic->wire(types, "beat", "tick", name, "in")); // if it has one
        }
        lines heard;
        record(logic, heard);
        start();
        update(2);
        const keel::snapshot early = snapshot();
        heard.clear();
        const auto play = [&] {
            update(1);
            logic->remove(std::to_string(1 + (seed % 13)));
            logic->add<flow::subgraph>("new", "echo");
            wire("beat.tick", "new.in");
            update(3);
            return std::exchange(heard, {});
        };
        const lines first = play();
        firings += first.size();
        restore(early);
        CHECK((logic->now() == 2 && heard.empty()));
        REQUIRE(play() == first);

        const keel::patch change = reloaded(value_of(keel::diff(early, logic)));
        update(2);
        const lines second = std::exchange(heard, {});
        restore(early);
        require_success(keel::apply(types, change, logic, {.context = assets}));
        const keel::snapshot late = snapshot();
        require_success(keel::apply(types, change.inverse(), logic, {.context = assets}));
        REQUIRE(play() == first);
        restore(late);
        update(2);
        REQUIRE(heard == second);
    }
    CHECK(firings > 500);
}

TEST_CASE_METHOD(rewinding,
                 "a restore brings back values that wait, posted calls and late starts") {
    logic->add<flow::delay>("wait");
    logic->add<flow::variable>("memory", Mood::angry);
    logic->add<flow::once>("once");
    logic->add<flow::compare>("test", flow::comparison::equal, Mood::angry);
    wire("wait.out", "once.in");
    wire("memory.out", "test.in");
    say("once.out", "once");
    say("test.yes", "equal");
    start();
    call("wait", "in", Spot{1, 2});
    require_success(logic->post("memory", "get"));
    logic->add<flow::start>("late");
    say("late.out", "late");
    const keel::snapshot before = snapshot();
    for (int round = 0; round < 2; ++round) {
        CHECK(run(2) == lines{"0 equal angry", "0 late", "1 once {x: 1, y: 2}"});
        call("memory", "set", "other");
        call("test", "set_right", 5);
        logic->remove("late");
        logic->pause();
        restore(before);
    }
}

TEST_CASE_METHOD(rewinding, "a restore stops a graph that had not started, and start resumes it") {
    logic->add<flow::start>("begin");
    logic->add<flow::subgraph>("echo", "echo");
    wire("begin.out", "echo.in");
    say("echo.out", "heard");
    const keel::snapshot unstarted = snapshot();
    start();
    update(0.5);
    const keel::snapshot running = snapshot();

    restore(unstarted);
    CHECK((logic->now() == 0 && !logic->update(1) && !logic->find("echo/wait")));
    start();
    CHECK(run(2) == lines{"1 heard"});

    restore(unstarted);
    restore(running);
    CHECK((logic->now() == 0.5 && !logic->update(1)));
    start();
    CHECK(run(2) == lines{"1 heard"});
}

TEST_CASE_METHOD(rewinding, "a restore moves a node back to its name and its graph") {
    using pair = std::array<graph_ref, 2>;
    pair both{keel::make<flow::graph>(), logic};
    const auto wait = keel::make<flow::delay>();
    const auto other_wait = keel::make<flow::delay>();
    require_success(both[0]->add("wait", wait));
    require_success(logic->add("wait", other_wait));
    say("wait.out", "over");
    require_success(both[0]->start(host));
    start();
    call("wait", "in");
    const keel::snapshot before = value_of(keel::take_snapshot(types, both));

    both[0]->remove("wait");
    logic->remove("wait");
    require_success(both[0]->add("moved", other_wait));
    require_success(logic->add("moved", wait));
    require_success(keel::restore(before, both));
    CHECK((logic->find("wait") == other_wait.get() && both[0]->idle()));
    CHECK(run(2) == lines{"1 over"});
    wait->in();
    CHECK((!both[0]->idle() && logic->idle()));
    require_success(logic->post("wait", "set_seconds", -1));
    CHECK(logic->update(0).error().path() == "wait");
}

TEST_CASE_METHOD(rewinding, "a stream's changes carry a running graph, with its timers") {
    logic->add<flow::delay>("wait", 2.0);
    say("wait.out", "over");
    start();
    keel::memory_pipe pipe;
    keel::writer out{types, pipe};
    keel::reader in{types, pipe, {.context = assets}};
    require_success(out.write(logic));
    const graph_ref copy = value_of(in.read<graph_ref>());
    require_success(copy->start(host));

    for (const std::string name : {"first", "second"}) {
        logic->add<flow::delay>(name, 3.0);
        say(name + ".out", name);
        call(name, "in");
        update(0.5);
        out.resend_changes();
        require_success(out.write(true));
        require_success(in.read<bool>());
    }
    const lines expected = run(5);
    logic = copy;
    CHECK(expected.size() == 2);
    CHECK(run(5) == expected);
}

TEST_CASE_METHOD(rewinding, "a change that fails leaves a running graph as it was") {
    logic->add<flow::delay>("wait");
    say("wait.out", "over");
    // The second graph is written last, and refuses a run because it has become a subgraph.
    const graph_ref second = keel::make<flow::graph>();
    std::array<graph_ref, 2> both{logic, second};
    const keel::snapshot unstarted = value_of(keel::take_snapshot(types, both));
    start();
    require_success(second->start(host));
    call("wait", "in", "early");
    const keel::snapshot early = value_of(keel::take_snapshot(types, both));
    require_success(keel::restore(unstarted, both));

    start();
    logic->add<flow::delay>("extra", 2.0);
    say("extra.out", "extra");
    call("extra", "in");
    const graph_ref outer = keel::make<flow::graph>();
    outer->add<flow::subgraph>("inner", second);
    require_success(outer->start(host));
    CHECK(refused(keel::restore(early, both), errc::bad_value, "no clock of its own"));
    logic->find<flow::delay>("wait")->in("late");
    CHECK(run(3) == lines{"1 over late", "2 extra"});
}

TEST_CASE_METHOD(rewinding, "a graph cannot be restored during a step") {
    logic->add<flow::log>("log");
    start();
    const keel::snapshot before = snapshot();
    keel::result<void> status;
    host.log = [&](const flow::log_line&) { status = keel::restore(before, logic); };
    update(1);
    call("log", "in");
    CHECK((refused(status, errc::pending, "middle of a step") && logic->now() == 1));
}

TEST_CASE_METHOD(rewinding, "a designer's patch reaches a running graph, and keeps its timers") {
    logic->add<flow::clock>("beat");
    const keel::snapshot first = snapshot();
    logic->add<flow::subgraph>("echo", "echo").parameters["seconds"] = 0.25;
    wire("beat.tick", "echo.in");
    say("echo.out", "heard");
    const keel::patch change = value_of(keel::diff(first, logic));
    restore(first);
    start();
    call("beat", "start");
    update(0.5);
    require_success(keel::apply(types, change, logic));
    CHECK(run(1) == lines{"1.25 heard"});
}

TEST_CASE_METHOD(rewinding, "a node that a patch adds starts, and one that is restored does not") {
    const keel::snapshot first = snapshot();
    logic->add<flow::start>("begin");
    say("begin.out", "started");
    const keel::patch change = value_of(keel::diff(first, logic));
    restore(first);
    start();
    update(1);
    require_success(keel::apply(types, change, logic));
    CHECK(run(1) == lines{"1 started"});

    const keel::snapshot whole = snapshot();
    logic->remove("begin");
    restore(whole);
    CHECK(run(1).empty());
    logic->remove("begin");
    require_success(keel::apply(types, value_of(keel::diff(whole, logic)).inverse(), logic));
    CHECK(run(1).empty());
}

} // namespace
