#pragma once

// Finds the things in a graph and in its subgraphs, and makes the subgraphs' instances.

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/flow/graph_class.hpp>
#include <keel/flow/host.hpp>
#include <keel/flow/routing_nodes.hpp>
#include <keel/flow/saved_value.hpp>
#include <keel/flow/source_copier.hpp>
#include <keel/flow/subgraph.hpp>
#include <keel/object/ref.hpp>

#include <map>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

using node_list = vector<ref<any_object>>;

/// The type of `subgraph::inputs` and `subgraph::outputs`.
using pin_map = std::map<std::string, ref<flow::proxy>>;

/// The graph's own node of this name, or null.
KEEL_API any_object* own_node(const flow::graph& home, std::string_view name);

/// The node at a path such as `hero/cast`, or null.
KEEL_API any_object* find_node(const flow::graph& home, std::string_view path);

/// A copy of the graph's list of nodes, for a loop during which they may be added or removed.
KEEL_API node_list nodes_of(const flow::graph& home);

/// The pin of this name, or null.
KEEL_API flow::proxy* pin_named(const pin_map& pins, const std::string& name);

/// The node, followed by its pins if it is a subgraph. All wires to and from it end at these.
KEEL_API node_list with_pins(any_object& member);

/// Whether the object is a `flow::node` in a running graph. It may be null.
KEEL_API bool is_on_timeline(const any_object* member) noexcept;

/// Whether the node gives its subgraph a port that leads in, or one that leads out. It may be null.
KEEL_API bool is_input_node(const any_object* member) noexcept;
KEEL_API bool is_output_node(const any_object* member) noexcept;

/// The graph that runs inside the node, or null if it is not a subgraph or has no instance.
KEEL_API flow::graph* instance_in(const any_object* member) noexcept;

/// Calls `take` with each `saved_value` in a built-in node.
KEEL_API void for_each_saved_value(any_object& member, function_ref<void(flow::saved_value&)> take);

/// The subgraph's instance if it has one, or else its source, which this loads if necessary.
KEEL_API result<void> find_definition(flow::subgraph& use, const flow::host& services,
                                      flow::graph*& found);

/// Gives a validated subgraph, and each one inside it, its own copy of its source, unless it has an
/// instance already. Those that get one are added to `instantiated`, except for those that are
/// inside another such copy.
KEEL_API result<void> make_instance(flow::subgraph& use, source_copier& sources,
                                    node_list* instantiated = nullptr);

/// Calls `make_instance` for each subgraph in `home`.
KEEL_API result<void> make_instances(const flow::graph& home, source_copier& sources,
                                     node_list* instantiated);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/instances.ipp>
#endif
