#include "support/random_flow.hpp"
#include "support/stage.hpp"

#include <keel/flow.hpp>
#include <keel/patch.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

// A history of a graph that runs.

namespace {

using namespace support;

struct edited_stage : stage {
    edited_stage() { store_echo(*this); }

    void open_history() {
        edits.emplace(types, logic, keel::history_options{.context = assets});
        require_success(edits->status());
    }

    /// Starts a random graph that keeps firing, and its history.
    void start_random(std::mt19937& random) {
        logic = random_graph(*this, random);
        logic->add<flow::clock>("beat", 0.75);
        wire("0.out", "beat.start");
        for (const std::string name : {"3", "7", "11"}) {
            static_cast<void>(logic->wire(types, "beat", "tick", name, "in")); // if it has one
        }
        record(logic, heard);
        start();
        open_history();
    }

    /// Edits the graph in one of several ways, and gives what fires in the next second.
    lines play(std::uint32_t choice, std::size_t round) {
        const std::string name = "new " + std::to_string(round);
        heard.clear();
        if (choice % 4 == 0) {
            logic->remove(std::to_string(1 + (choice / 4 % 13)));
        } else if (choice % 4 == 1) {
            logic->add<flow::subgraph>(name, "echo");
            wire("beat.tick", name + ".in");
        } else if (choice % 4 == 2) {
            logic->add<flow::delay>(name, 1.5);
            wire("beat.tick", name + ".in", 7);
        }
        update(1);
        return heard;
    }

    [[nodiscard]] std::uint64_t state() const {
        return value_of(keel::take_snapshot(types, logic)).fingerprint();
    }

    /// What the log nodes say in the next seconds.
    lines run(double seconds) {
        said.clear();
        update(seconds);
        return said;
    }

    lines heard;
    std::optional<keel::history> edits;
};

TEST_CASE_METHOD(edited_stage, "a running graph that is undone fires as it did the first time") {
    constexpr std::size_t rounds = 5;
    std::size_t count = 0;
    for (std::uint32_t seed = 0; seed < 20; ++seed) {
        CAPTURE(seed);
        std::mt19937 random{seed};
        start_random(random);
        std::vector<std::uint32_t> choices;
        std::vector<lines> firings;
        std::vector<std::uint64_t> states{state()};
        for (std::size_t round = 0; round < rounds; ++round) {
            choices.push_back(static_cast<std::uint32_t>(random()));
            count += firings.emplace_back(play(choices[round], round)).size();
            require_success(edits->commit("Play"));
            states.push_back(state());
        }
        for (std::size_t left = rounds; left != 0; --left) {
            require_success(edits->undo());
            REQUIRE(state() == states[left - 1]);
        }
        const std::size_t middle = seed % rounds;
        for (std::size_t round = 0; round < middle; ++round) {
            require_success(edits->redo());
            REQUIRE(state() == states[round + 1]);
        }
        for (std::size_t round = middle; round < rounds; ++round) {
            REQUIRE(play(choices[round], round) == firings[round]);
        }
    }
    CHECK(count > 300);
}

TEST_CASE_METHOD(edited_stage, "narrow commits and undos between updates lose nothing of a run") {
    for (std::uint32_t seed = 0; seed < 30; ++seed) {
        CAPTURE(seed);
        std::mt19937 random{seed};
        start_random(random);
        const std::uint64_t first = state();
        for (std::size_t round = 0; round < 10; ++round) {
            play(static_cast<std::uint32_t>(random()), round);
            const auto choice = random() % 4;
            require_success(choice == 0   ? edits->commit("Node", logic->find("beat"))
                            : choice == 1 ? edits->undo()
                                          : edits->commit("Graph", logic));
        }
        const std::uint64_t last = state();
        require_success(edits->commit("The rest"));
        const std::size_t end = edits->position();
        while (edits->can_undo()) {
            require_success(edits->undo());
        }
        REQUIRE(state() == first);
        while (edits->position() != end) {
            require_success(edits->redo());
        }
        REQUIRE(state() == last);
        update(1);
    }
}

TEST_CASE_METHOD(edited_stage, "undoing the removal of a node brings back its wires and timers") {
    logic->add<flow::delay>("wait", 2);
    say("wait.out", "over");
    start();
    call("wait", "in", Spot{1, 2});
    update(0.5);
    open_history();
    logic->remove("wait");
    require_success(edits->commit("Remove", logic));
    require_success(edits->undo());
    CHECK(run(2) == lines{"2 over {x: 1, y: 2}"});
}

TEST_CASE_METHOD(edited_stage, "an edit of a node is undone while the clock goes on") {
    auto& lever = logic->add<Lever>("lever");
    logic->add<flow::delay>("wait", 3);
    say("wait.out", "over");
    start();
    call("wait", "in", 7);
    open_history();
    update(1);
    lever.mood = Mood::angry;
    require_success(edits->commit("Mood", lever));
    update(1);
    require_success(edits->undo());
    CHECK((lever.mood == Mood::calm && logic->now() == 2));
    CHECK(run(1) == lines{"3 over 7"});
}

TEST_CASE_METHOD(edited_stage, "an undo first takes back the time since a commit of the graph") {
    start();
    open_history();
    logic->add<flow::delay>("wait");
    require_success(edits->commit("Add", logic));
    update(1);
    require_success(edits->undo());
    CHECK((logic->now() == 0 && logic->find("wait")));
    require_success(edits->undo());
    CHECK(!logic->find("wait"));
}

TEST_CASE_METHOD(edited_stage, "undoing the start stops a graph, and it resumes after a redo") {
    logic->add<flow::start>("begin");
    logic->add<flow::subgraph>("echo", "echo");
    wire("begin.out", "echo.in");
    say("echo.out", "heard");
    open_history();
    start();
    update(0.5);
    require_success(edits->commit("Play"));
    require_success(edits->undo());
    CHECK((logic->now() == 0 && !logic->update(1) && !logic->find("echo/wait")));
    require_success(edits->redo());
    start();
    require_success(edits->commit("Nothing"));
    CHECK(edits->size() == 1);
    CHECK(run(2) == lines{"1 heard"});
}

TEST_CASE_METHOD(edited_stage, "a history refuses a graph in the middle of a step, and goes on") {
    logic->add<flow::script>("run", "edit");
    std::vector<keel::result<void>> results;
    host.add_script("edit", [&] {
        results = {edits->commit("Inside"), edits->undo()};
        return keel::result<void>{};
    });
    start();
    open_history();
    update(1);
    require_success(edits->commit("Wait"));
    call("run", "in");
    REQUIRE(results.size() == 2);
    for (const keel::result<void>& each : results) {
        CHECK(refused(each, keel::errc::pending, "step"));
    }
    require_success(edits->undo());
    CHECK((logic->now() == 0 && edits->size() == 1));
}

} // namespace
