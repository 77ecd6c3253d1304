#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/text.hpp>
#include <keel/format/schema.hpp>
#include <keel/match/plans.hpp>
#include <keel/match/unknown.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Where a type is being matched, for error messages and for the `retired` entries that apply.
struct match_site {
    /// The bases of the class that has the field, and then that class.
    slice<const shape* const> owners;
    /// Null for the root, and for a wire's constant.
    const saved_type* field = nullptr;
    std::size_t depth = 0;

    [[nodiscard]] match_site deeper() const noexcept { return {owners, field, depth + 1}; }

    /// `Light.range`, or empty if there is no field.
    [[nodiscard]] KEEL_COLD KEEL_API std::string text() const;

    /// Makes the node fail with an error that names this site. It returns the node.
    KEEL_COLD KEEL_API plan_node* fail(plan_node& node, errc code, text_parts reason) const;
};

/// What the code that matches fields, enumerators and alternatives needs from the `matcher`.
class match_context {
public:
    const catalog& types;
    const unknown policy;
    /// Ranges are checked only if there is a report to list the values in.
    const bool has_report;
    plan_graph graph;
    /// Whether any plan so far leaves saved data out.
    bool drops_data = false;
    /// Whether another file with the same schema would get the same plans. It would not if the
    /// budget or the stack ran out, or if a plan has an error with a place in this file.
    bool is_repeatable = true;

    /// Matches the type of a field or an alternative. Null means a simple type that is the same.
    virtual plan_node* match(const saved_type& saved, const shape& current,
                             const match_site& site) = 0;

    /// Updates the node for a saved field or choice that is not loaded.
    KEEL_COLD KEEL_API void note_fate(plan_node& node, plan::fate action);

    /// Adds an enumerator or an alternative that the program has.
    KEEL_COLD KEEL_API static void add_choice(plan_node& node, plan::choice choice);

    /// Adds one that the program lacks. That is an error only when a value has it.
    KEEL_COLD KEEL_API void add_missing_choice(plan_node& node, std::int64_t saved,
                                               std::string_view name, bool is_retired_one);

protected:
    match_context(const catalog& classes, unknown on_unknown, bool is_reported) noexcept
        : types(classes), policy(on_unknown), has_report(is_reported) {}
    ~match_context() = default;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/match/match_context.ipp>
#endif
