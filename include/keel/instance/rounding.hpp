#pragma once

// A property may not give back just what it was given, as when it keeps degrees as radians. Each
// load or copy then moves its value a little. That is no override, or the instance would stop
// following its prefab there. So a base records how far one more load moves each number.

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/instance/prefab_base.hpp>
#include <keel/instance/stub_graph.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Whether any saved value of the prefab's classes is behind a property.
KEEL_API bool has_properties(const catalog& types, const prefab_base& base);

/// The records of `again` that differ from those of `base`, of which it is one more load.
KEEL_API vector<prefab_base::rounded_record> find_rounded(const prefab_base& base,
                                                          const prefab_base& again);

/// The prefab's own value, if the override differs from that only by rounding. Otherwise it has no
/// type.
KEEL_API typed_value unrounded(const prefab_base& base, const override_value& given);

/// Marks each such override as not the user's. One that is pinned gets the prefab's value.
KEEL_API void mark_rounding(stub_graph& graph, instance_stub& stub);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/rounding.ipp>
#endif
