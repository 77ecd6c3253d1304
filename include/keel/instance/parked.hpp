#pragma once

// An override that a living instance does not show is parked: it is kept as the bytes of a small
// file, with the objects that only it owns. Those objects are not made. The file knows all others
// by their ids.

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/stub_graph.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The bytes for these overrides and wires of an instance, in the graph's memory. They are empty if
/// there are none. `is_living` says whether a node is in the graph without them.
KEEL_API result<std::string_view> park(stub_graph& graph, const instance_stub& owner,
                                       const vector<override_value>& overrides,
                                       const vector<added_wire>& wires,
                                       function_ref<bool(object_id)> is_living);

/// Reads such bytes. It adds their objects to the graph, their wires and the objects that they
/// mention to the instance, and their overrides to `overrides`.
KEEL_API result<void> unpark(stub_graph& graph, instance_stub& owner, std::string_view bytes,
                             vector<override_value>& overrides);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/parked.ipp>
#endif
