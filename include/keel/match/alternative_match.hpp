#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/alternative_pairing.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/format/schema.hpp>
#include <keel/match/match_context.hpp>
#include <keel/match/plans.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Fills in the plan of a variant.
KEEL_COLD KEEL_API void match_alternatives(match_context& context, plan_node& made,
                                           const saved_type& saved, const shape& current,
                                           const match_site& site);

/// A saved label, with the present name for each renamed type in it.
KEEL_COLD KEEL_API std::string updated_label(std::string_view label, const shape& variant,
                                             const catalog& types);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/match/alternative_match.ipp>
#endif
