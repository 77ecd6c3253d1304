#pragma once

#include "support/stage.hpp"

#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace support {

/// Stores the subgraph "echo", which passes each event on after a time.
inline void store_echo(const stage& on) {
    const graph_ref echo = keel::make<flow::graph>();
    echo->add<flow::input>("in");
    echo->add<flow::parameter>("seconds", 1);
    echo->add<flow::delay>("wait");
    echo->add<flow::output>("out");
    on.wire(*echo, "seconds.changed", "wait.set_seconds");
    on.wire(*echo, "in.out", "wait.in");
    on.wire(*echo, "wait.out", "out.in");
    on.store("echo", echo);
}

/// Adds a line for each firing.
inline void record(const graph_ref& traced, lines& into) {
    traced->trace([&into](const flow::firing& each) {
        into.push_back(
            keel::value{keel::compound{each.time, each.node, each.signal, each.arguments}}.text());
    });
}

/// Wires lead only to later nodes, so every cascade ends.
inline graph_ref random_graph(const stage& on, std::mt19937& random) {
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

} // namespace support
