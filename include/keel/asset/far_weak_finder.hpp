#pragma once

#include <keel/archive/far_targets.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Tells `others` of each weak handle that a finished pass has written as empty although it leads
/// into another placed file.
KEEL_COLD KEEL_API void drop_far_weak_handles(const catalog& types, const root_source& root,
                                              const encoder& out, far_targets& others);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/far_weak_finder.ipp>
#endif
