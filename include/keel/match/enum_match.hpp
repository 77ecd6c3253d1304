#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/match/match_context.hpp>
#include <keel/match/plans.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Fills in the plan of an enum. Values go by their enumerators' names.
KEEL_COLD KEEL_API void match_enumerators(match_context& context, plan_node& made,
                                          const saved_definition& saved, const shape& current);

/// For each saved enumerator, the index of the program's, or `unpaired`.
KEEL_COLD KEEL_API vector<std::size_t> pair_enumerators(const saved_definition& saved,
                                                        const shape& current);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/match/enum_match.ipp>
#endif
