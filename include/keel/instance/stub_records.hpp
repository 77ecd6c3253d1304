#pragma once

// Instances as the stubs that a file has. See "Instances" in docs/format.md.

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/instance/stub_graph.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Gives the prefab that has a key. If it gives null, that prefab's instances stay as stubs.
using base_source = function_ref<result<base_ptr>(std::string_view key)>;

/// Lists the instances whose stubs are among the nodes from `first` on.
KEEL_API result<void> read_stubs(stub_graph& graph, object_id first, base_source find_base);

/// Gives the nodes of each listed instance the records of stubs, so that the graph can be written.
KEEL_API void write_stubs(stub_graph& graph);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/stub_records.ipp>
#endif
