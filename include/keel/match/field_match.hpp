#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/match/match_context.hpp>
#include <keel/match/pairing.hpp>
#include <keel/match/plans.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Fills in the plan of a struct or a class, with a step for each saved field.
///
/// `owners` has the program's bases, and then the type itself. If that class only stands in for one
/// that the catalog lacks, `is_foreign` marks the saved fields of the levels that it does not have.
/// Its `renamed`, `retired` and `converted` entries do not apply to those. Otherwise `is_foreign`
/// is empty.
KEEL_COLD KEEL_API void match_fields(match_context& context, plan_node& made,
                                     const vector<const saved_type*>& saved,
                                     slice<const shape* const> owners, std::size_t depth,
                                     const vector<bool>& is_foreign);

/// The `converted` entry for a saved field, or null if there is none or its `partner` fits better.
/// `fit_for` says how well the saved value fits a type.
KEEL_COLD KEEL_API const field_conversion*
choose_conversion(std::string_view name, const field_shape* partner, const name_list& saved,
                  slice<const shape* const> owners,
                  function_ref<plan_node::fit(const shape&)> fit_for);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/match/field_match.ipp>
#endif
