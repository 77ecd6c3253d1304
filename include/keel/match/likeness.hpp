#pragma once

#include <keel/codec/alternative_pairing.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/format/schema.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// A quick estimate that makes no plan. It tells apart the alternatives of a variant that have the
/// same label, and looks only as deep as is needed for that.
KEEL_COLD KEEL_API likeness likeness_of(const saved_type& saved, const shape& current,
                                        std::size_t depth = 0);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/match/likeness.ipp>
#endif
