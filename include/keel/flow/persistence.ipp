#pragma once

#include <keel/flow/persistence.hpp>

#include <keel/core/error.hpp>
#include <keel/core/vector.hpp>
#include <keel/flow/game_time.hpp>
#include <keel/flow/node.hpp>
#include <keel/flow/runner.hpp>
#include <keel/flow/subgraph.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/make.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Fails if one of the graph's own nodes cannot be saved.
inline result<void> check_can_save_nodes(const graph_state& graph) {
    for (const auto& [name, member] : graph.nodes) {
        if (is<self_reference_marker>(member.get())) {
            return make_error(errc::bad_value,
                              {"the graph contains itself, through the node ", name});
        }
        if (const flow::node* const timed = cast<flow::node>(member.get());
            timed != nullptr && !keel_registration(*timed).tasks.empty()) {
            return make_error(errc::pending, {"the node ", graph.prefix, name,
                                              " has a suspended coroutine, which cannot be saved; "
                                              "let it end, or cancel it"});
        }
    }
    return {};
}

result<bool> copy_run(const graph_state& graph, flow_state& into) {
    if (const result<void> can_save = check_can_save_nodes(graph); !can_save) {
        return can_save.error();
    }
    if (graph.runner == nullptr) {
        if (!graph.loaded) {
            return false;
        }
        into.time = graph.loaded->time;
        for (const flow_event& event : graph.loaded->events) {
            into.events.push_back(flow_event{event});
        }
        return true;
    }
    const timeline& schedule = graph.runner->schedule;
    if (schedule.is_busy()) {
        return make_error(
            errc::pending,
            {"the graph is in the middle of a step; save it when update has returned"});
    }
    copy_timeline(schedule, into);
    return !graph.has_lost_run;
}

void copy_timeline(const timeline& schedule, flow_state& into) {
    into.time = schedule.now();
    for (const auto& [key, entry] : schedule.pending()) {
        if (!entry.event.node.expired()) {
            into.events.push_back(flow_event{entry.event});
        }
    }
}

result<void> check_times(const flow_state& run) {
    bool is_possible = run.time >= 0 && run.time <= end_of_time;
    for (const flow_event& event : run.events) {
        is_possible = is_possible && event.due >= run.time && event.due <= end_of_time;
    }
    if (is_possible) {
        return {};
    }
    return make_error(errc::bad_value,
                      {"a time is negative or past the end of game time, or an event is overdue"});
}

// A depth-first search. It does not recurse, because only validation limits how deep graphs nest.
void cut_self_references(graph_state& graph) {
    using status = graph_state::search_status;
    /// A graph that is being searched, and where the search goes on in it.
    struct level {
        graph_state* graph;
        flow::graph::node_map::iterator next_node;
    };
    vector<level> stack;
    const auto enter = [&stack](graph_state& inner) {
        if (inner.search == status::not_begun) {
            inner.search = status::in_progress;
            stack.push_back({&inner, inner.nodes.begin()});
        }
    };
    enter(graph);
    while (!stack.empty()) {
        level& top = stack.back();
        if (top.next_node == top.graph->nodes.end()) {
            top.graph->search = status::done;
            stack.pop_back();
            continue;
        }
        ref<any_object>& member = (top.next_node++)->second;
        const flow::subgraph* const use = cast<flow::subgraph>(member.get());
        const flow::graph* const inner =
            use != nullptr ? use->instance.get() : cast<flow::graph>(member.get());
        if (inner == nullptr) {
            continue;
        }
        if (keel_graph_state(*inner).search == status::in_progress) {
            member = make<self_reference_marker>();
        } else {
            enter(keel_graph_state(*inner));
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
