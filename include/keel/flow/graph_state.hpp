#pragma once

#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/flow/graph_class.hpp>
#include <keel/flow/saved_run.hpp>
#include <keel/flow/tracer.hpp>
#include <keel/object/weak.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

class graph_runner;

/// What a `flow::graph` knows about its run. The graph owns it, and `keel_graph_state` reaches it.
struct graph_state {
    /// How far the search for a graph that contains itself has come with this graph.
    enum class search_status : unsigned char { not_begun, in_progress, done };

    explicit graph_state(flow::graph::node_map& of_graph) noexcept : nodes(of_graph) {}

    /// Whether the graph is running, by itself or as a subgraph.
    [[nodiscard]] bool is_running() const noexcept { return !outermost.expired(); }

    /// Whether `start` was called on this graph itself, in this program or before it was saved.
    [[nodiscard]] bool has_own_clock() const noexcept {
        return runner != nullptr || loaded != nullptr;
    }

    /// The runner of the outermost graph, or null if that is not running.
    [[nodiscard]] graph_runner* active_runner() const noexcept {
        const ref<any_object> graph = outermost.lock();
        return graph ? keel_graph_state(static_cast<flow::graph&>(*graph)).runner : nullptr;
    }

    flow::graph::node_map& nodes;
    /// Only a running outermost graph has one. The graph's destructor deletes it.
    graph_runner* runner = nullptr;
    /// The run that was loaded from a file, until `start` resumes it.
    box<flow_state> loaded;
    /// A patch has taken the run away. The graph stops once all of that patch has succeeded.
    bool has_lost_run = false;
    /// While the graph runs: the outermost graph, which may be this one.
    weak<any_object> outermost;
    /// Goes before a node's name to make its path. For a subgraph it is that node's path and a `/`.
    std::string prefix;
    signal_tracer tracer;
    search_status search = search_status::not_begun;
};

} // namespace keel::inline KEEL_ABI::detail
