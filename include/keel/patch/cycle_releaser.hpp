#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/id_records.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Frees those of some objects that only each other's `ref`s keep alive. Call it with the objects
/// that a change has taken out of a graph, since the user has no chance to break their cycles.
/// Whatever any other handle can reach stays as it is.
KEEL_API void release_cycles(const catalog& types, const vector<id_handle>& ids);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/cycle_releaser.ipp>
#endif
