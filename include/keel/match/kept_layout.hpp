#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/slice.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/schema.hpp>
#include <keel/match/plans.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Works out how a later save will write the objects of a class that keeps data.
///
/// `how` is the plan for the saved fields in `lineage`. The objects are created as the class of the
/// level `created`, whose bases and own shape are in `owners`. If the catalog lacks the saved class
/// (`is_unknown`), that level is an ancestor, or null.
KEEL_COLD KEEL_API counted_ptr<kept_class>
make_kept_layout(const schema_ptr& source, const saved_lineage& lineage,
                 const saved_definition* created, const plan_node& how,
                 slice<const shape* const> owners, bool is_unknown);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/match/kept_layout.ipp>
#endif
