#pragma once

#include <keel/archive/options.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/stub_graph.hpp>
#include <keel/match/report.hpp>

namespace keel::inline KEEL_ABI::detail {

/// What `expand` gives the objects of instances that are nested in a prefab.
enum class nested_state { removed, kept };

/// Gives each listed instance its objects: a copy of the prefab's, with the overrides written in.
/// The nodes that stood for them then lead to those. It renews each stub's pins and orphans, and
/// adds to `findings` what it has kept as an orphan or dropped.
///
/// The catalog may lack the classes. It then knows no old names.
KEEL_API result<void> expand(stub_graph& graph, const catalog& types, const load_options& options,
                             vector<load_report::entry>& findings,
                             nested_state nested = nested_state::removed);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/expander.ipp>
#endif
