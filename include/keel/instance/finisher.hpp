#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/record_editor.hpp>
#include <keel/instance/stub_graph.hpp>
#include <keel/match/report.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// What `expand` has found, once every override is written or is an orphan.
struct expanded_instances {
    /// How many nodes the graph had before.
    object_id own_count;
    /// As for `saved_graph::is_living`.
    const vector<bool>& is_reached;
    record_editor& editor;
    vector<load_report::entry>& findings;
};

/// The second half of `expand`. It gives the instances their wires, their notes and their places in
/// the text, and takes objects that are gone out of the rest of the graph.
KEEL_API result<void> finish_instances(stub_graph& graph, const expanded_instances& done);

/// The `wire_name` of each wire of one of a prefab's objects.
KEEL_API vector<std::string> name_wires(const prefab_base& base, object_id sender);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/finisher.ipp>
#endif
