#pragma once

#include <keel/core/config.hpp>
#include <keel/instance/stub_graph.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Gives an alias to each object inside an expanded instance whose id another object has. That can
/// happen when a prefab gains an object, above all for an instance with no prefix. The graph had
/// `own_count` nodes before it was expanded.
KEEL_API void settle_id_clashes(stub_graph& graph, object_id own_count);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/id_clashes.ipp>
#endif
