#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/flow/address_table.hpp>
#include <keel/flow/graph_class.hpp>
#include <keel/flow/graph_size.hpp>
#include <keel/flow/host.hpp>
#include <keel/flow/rule_checker.hpp>
#include <keel/flow/saved_run.hpp>
#include <keel/flow/source_copier.hpp>
#include <keel/flow/subgraph.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Finds everything that would stop a graph, or one of its subgraphs, from running as it was drawn.
/// It loads the subgraphs' sources, and runs nothing. Use each validator for one graph.
class graph_validator {
public:
    explicit graph_validator(const flow::host& services) noexcept
        : sources(services), host_(services), rules_(services) {}

    std::vector<error> problems;
    /// The keys of the subgraphs' sources that failed to load.
    vector<std::string> failed_sources;
    /// It has measured the sources, so the caller can copy them without saving them again.
    source_copier sources;

    /// Checks an outermost graph, and the events of its saved run if it has one.
    KEEL_API void validate(const flow::graph& outermost);

    /// Checks a subgraph that is about to join the running graph `home`.
    KEEL_API void validate_new_subgraph(const flow::graph& home, flow::subgraph& added,
                                        const std::string& path);

    /// All the problems as one error, or success if the graph may start despite them. A saved run
    /// may resume with the problems that it could have had while it ran, such as a broken rule.
    [[nodiscard]] KEEL_API result<void> summary() const;

private:
    /// A graph that contains the node that is being checked.
    struct enclosing_graph {
        const flow::graph* graph = nullptr;
        /// Its key or its path, for an error.
        std::string label;
    };

    static constexpr std::size_t most_problems = 1000;

    /// Adds the error of `checked`, if it has one, under a node's path.
    KEEL_API void report(const std::string& path, const result<void>& checked);

    /// The same for a problem that does not stop a graph which is running already.
    KEEL_API void report_minor(const std::string& path, const result<void>& checked);

    // These three return the size of the contents.
    KEEL_API graph_size validate_graph(const flow::graph& checked, const std::string& prefix,
                                       std::string_view label);
    KEEL_API graph_size validate_node(any_object* member, const std::string& path);
    KEEL_API graph_size validate_subgraph(flow::subgraph& use, const std::string& path);

    /// Checks that the subgraph's pins and parameters have matching nodes in `inner`.
    KEEL_API void validate_interface(const flow::graph& inner, const flow::subgraph& use,
                                     const std::string& path);

    [[nodiscard]] KEEL_API result<void> check_event(const flow_event& event) const;

    /// Fails unless the object can be a node, and has not been seen before.
    KEEL_API result<void> claim_node(const any_object* member);

    /// Fails unless `use` can run `inner` at this depth and inside these enclosing graphs.
    KEEL_API result<void> check_nesting(const flow::graph& inner, const flow::subgraph& use,
                                        std::string_view label);

    /// Records a node, a pin or an instance. Returns false if it has been seen before.
    KEEL_API bool mark_seen(const any_object& member);

    /// The node of `inner` that has this name and that `fits`. If there is none, it reports that
    /// the subgraph at `path` has no such `kind` of port, and returns null.
    KEEL_API any_object* find_port_node(const flow::graph& inner, const std::string& name,
                                        bool (*fits)(const any_object*) noexcept,
                                        std::string_view kind, const std::string& path);

    const flow::host& host_;
    rule_checker rules_;
    /// The outermost comes first.
    vector<enclosing_graph> enclosing_;
    /// Each source is checked once, however many subgraphs use it.
    address_table<graph_size> checked_;
    /// The nodes, pins and instances that have been seen. None may have two owners.
    address_map seen_;
    /// The graph is running, so it is no problem that its nodes and instances are too.
    bool is_running_ = false;
    /// The graph is running or was saved while it ran, so its parameters may have changed.
    bool has_run_ = false;
    /// The nodes that are being checked were saved while they ran.
    bool is_resuming_ = false;
    bool may_start_ = true;
    /// Suggesting a name means comparing with every node. This limits the total of that work.
    std::size_t hint_comparisons_left_ = 100'000;
};

/// Validates a subgraph that is about to join the running graph `home`, and makes its instance.
KEEL_API result<void> prepare_new_subgraph(const flow::graph& home, flow::subgraph& added,
                                           const std::string& path, const flow::host& services);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/validator.ipp>
#endif
