#pragma once

#include <keel/flow/patching.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/runtime.hpp>
#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>
#include <keel/flow/errors.hpp>
#include <keel/flow/graph_size.hpp>
#include <keel/flow/instances.hpp>
#include <keel/flow/node.hpp>
#include <keel/flow/persistence.hpp>
#include <keel/flow/runner.hpp>
#include <keel/flow/validator.hpp>
#include <keel/object/cast.hpp>

#include <cstddef>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// What is in a graph and in its subgraphs, whatever a patch has made of them.
class graph_contents {
public:
    /// A subgraph that has no instance, and so has never started.
    struct new_subgraph {
        ref<any_object> home;
        ref<any_object> use;
        std::string path;
    };

    explicit graph_contents(flow::graph& outermost) { add_graph(outermost, "", 0); }

    /// The set of the addresses of all nodes, pins and graphs.
    address_map addresses;
    /// The nodes and the pins.
    node_list members;
    vector<new_subgraph> new_subgraphs;
    /// False if the graph cannot run. Validation can say why.
    bool can_run = true;

private:
    /// False if the object is in the graph twice.
    bool add(const any_object& found) {
        const bool is_new = detail::exchange(addresses[&found], 1U) == 0;
        can_run = can_run && is_new;
        return is_new;
    }

    void add_graph(flow::graph& home, const std::string& prefix, std::size_t depth) {
        if (depth > deepest_subgraph || !add(home) ||
            (depth != 0 && keel_graph_state(home).has_own_clock())) {
            can_run = false;
            return;
        }
        for (const auto& [name, member] : home.nodes()) {
            if (!member || is<flow::graph>(member.get())) {
                can_run = false;
                continue;
            }
            for (ref<any_object>& end : with_pins(*member)) {
                add(*end);
                members.push_back(std::move(end));
            }
            if (flow::graph* const inner = instance_in(member.get())) {
                add_graph(*inner, concatenate({prefix, name, "/"}), depth + 1);
            } else if (is<flow::subgraph>(member.get())) {
                new_subgraphs.push_back(
                    {static_cast<any_object*>(&home), member, concatenate({prefix, name})});
            }
        }
    }
};

/// Whether the node is in no run but perhaps that of `own`. One change may move a node between two
/// running graphs, and the graph that it has left may not have been told yet.
inline bool is_free_to_join(const any_object& member, const graph_runner& own) {
    const auto other_run = [&]() -> const run_services* {
        const conversion_services* const found = conversion_services::of(member);
        return found != &own.schedule.services ? static_cast<const run_services*>(found) : nullptr;
    };
    if (const run_services* const services = other_run()) {
        const object_ptr keep_alive{&services->graph};
        auto& other = static_cast<flow::graph&>(services->graph);
        if (graph_runner* const runner = keel_graph_state(other).runner) {
            runner->detach_all_but(graph_contents{other}.addresses);
        }
    }
    return other_run() == nullptr;
}

/// Makes a running outermost graph one that is not running.
inline void end_run(graph_state& graph) {
    graph.runner->detach_all_but({});
    graph.tracer.stop_listening();
    graph.outermost.reset();
    graph.has_lost_run = false;
    delete detail::exchange(graph.runner, nullptr);
}

/// Stops a graph that cannot run any more. It keeps its time and its events, as a loaded one does.
KEEL_COLD inline void suspend_run(graph_state& graph) {
    if (!graph.runner->schedule.is_busy()) {
        graph.loaded = make_box<flow_state>();
        copy_timeline(graph.runner->schedule, *graph.loaded);
        end_run(graph);
    }
    report_for_node("", make_error(errc::bad_value,
                                   {"a change has left the running graph with a node that is empty "
                                    "or is in two places; flow::validate lists the problems"}));
}

/// Makes the run of an outermost graph have just the nodes that are in it now.
inline void follow_nodes(flow::graph& outermost) {
    graph_state& graph = keel_graph_state(outermost);
    graph_runner& runner = *graph.runner;
    graph_contents contents{outermost};
    runner.detach_all_but(contents.addresses);
    for (const ref<any_object>& each : contents.members) {
        contents.can_run = contents.can_run && is_free_to_join(*each, runner);
    }
    if (!contents.can_run) {
        suspend_run(graph);
        return;
    }
    node_list starting;
    for (const ref<any_object>& each : contents.members) {
        if (this_thread_state().is_applying_edit && !runner.has(*each) &&
            (is<flow::node>(each.get()) || instance_in(each.get()) != nullptr)) {
            starting.push_back(each);
        }
    }
    for (const graph_contents::new_subgraph& each : contents.new_subgraphs) {
        if (const result<void> ready = prepare_new_subgraph(static_cast<flow::graph&>(*each.home),
                                                            *cast<flow::subgraph>(each.use.get()),
                                                            each.path, runner.schedule.host())) {
            starting.push_back(each.use);
        } else {
            report_for_node(each.path, ready.error());
        }
    }
    runner.attach_anew();
    for (const ref<any_object>& each : starting) {
        runner.start_later(*each);
    }
}

result<void> replace_run(graph_state& graph, flow_state* run) {
    // Wires are muted only while a patch is applied. Nothing else promises a call of `on_changed`.
    if (!this_thread_state().are_wires_muted) {
        return make_error(errc::bad_value, {"a running graph cannot be loaded into"});
    }
    if (graph.runner == nullptr) {
        return run == nullptr ? result<void>{}
                              : make_error(errc::bad_value, {"a subgraph has no clock of its own"});
    }
    if (graph.runner->schedule.is_busy()) {
        return make_error(
            errc::pending,
            {"the graph is in the middle of a step; change it when update has returned"});
    }
    if (run != nullptr) {
        for (const flow_event& event : run->events) {
            if (const ref<any_object> target = event.node.lock();
                target && event.kind == event_kind::timer && !is<flow::node>(target.get())) {
                return make_error(errc::wrong_type, {"a timer is for a node that keeps no time"});
            }
        }
        graph.runner->replace_events(*run);
    }
    graph.has_lost_run = run == nullptr;
    this_thread_state().is_applying_edit = false;
    return {};
}

void follow_change(const graph_state& graph, std::string_view field) {
    const ref<any_object> held = graph.outermost.lock();
    if (!held) {
        return;
    }
    auto& outermost = static_cast<flow::graph&>(*held);
    graph_state& state = keel_graph_state(outermost);
    if (state.has_lost_run) {
        end_run(state);
    } else if (state.runner != nullptr && (field == "nodes" || state.runner->has_loose_events())) {
        follow_nodes(outermost);
    }
}

} // namespace keel::inline KEEL_ABI::detail
