#pragma once

// What an instance overrides, and where its values come from.

#include <keel/core/config.hpp>
#include <keel/instance/stub_graph.hpp>
#include <keel/prefab/selection.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Erases the selected overrides from a stub, so that expanding it takes them back.
KEEL_API void take_back(const opened_instance& opened, const selection& selected);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/prefab/queries.ipp>
#endif
