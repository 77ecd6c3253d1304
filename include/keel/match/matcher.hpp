#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/binary.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/result.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/stack.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/match/match_context.hpp>
#include <keel/match/plans.hpp>
#include <keel/match/unknown.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Compares a file's types with the program's, and makes a plan for reading each one that differs.
/// A struct or an enum is compared only once, however often it is used.
///
/// This class walks through containers and simple types. It leaves the rest to `match_fields`,
/// `match_enumerators` and `match_alternatives`, which call back for the types inside.
class matcher final : public match_context {
public:
    /// A plan, or null if the types are the same.
    using matched = result<const plan*>;

    /// The work and the memory are charged to `in`.
    matcher(const catalog& classes, unknown on_unknown, binary_reader& in,
            bool is_reported = false) noexcept
        : match_context(classes, on_unknown, is_reported), in_(in) {}

    /// If not null, it pins the module of each value, class, struct and enum that is matched.
    module_links* pins = nullptr;
    /// If not null, it watches those modules, except for its own.
    module_links* watched = nullptr;

    /// How much later the schema lies in this file than in the one that it was read from. It wraps
    /// around if the schema lies earlier.
    std::uint64_t schema_shift = 0;

    /// Matches a value that is in no field. The plan is valid until the end of the message.
    KEEL_NOINLINE KEEL_API matched match_value(const saved_type& saved, const shape& current);

    /// Matches the fields of a class. The arguments are as for `match_fields`.
    KEEL_COLD KEEL_API const plan_node& match_class(const vector<const saved_type*>& saved,
                                                    slice<const shape* const> lineage,
                                                    const vector<bool>& is_foreign);

    KEEL_COLD KEEL_API plan_node* match(const saved_type& saved, const shape& current,
                                        const match_site& site) override;

    void end_message() noexcept { graph.end_message(); }

    /// Has each struct and enum matched again when it is next used. The old plans stay valid.
    void forget_matches() noexcept { known_.clear(); }

    /// Destroys the plans that were made since `graph.lasting_count()` was `count`.
    KEEL_COLD KEEL_API void forget_since(std::size_t count) noexcept;

private:
    /// The plan for reading one of the file's definitions as the type `partner`.
    struct known_match {
        const shape* partner;
        plan_node* node;
        /// The `lasting_count` of the graph before the node was added.
        std::size_t position;
    };

    KEEL_COLD KEEL_NOINLINE inline plan_node& add_node(const saved_type& saved,
                                                       const match_site& site);

    KEEL_NOINLINE inline void note_module_of(const shape& type) const;

    /// For a struct or an enum.
    KEEL_COLD inline plan_node* match_definition(const saved_type& type, const shape& current,
                                                 const match_site& site);

    /// For types that differ in kind, in length or in their number of parts.
    KEEL_COLD inline void match_changed(plan_node& made, const saved_type& saved,
                                        const shape& current, const match_site& site);

    /// Lists and arrays load as one another, unless an array is sure to lose elements.
    [[nodiscard]] inline bool can_reshape(const saved_type& saved,
                                          const shape& current) const noexcept;

    binary_reader& in_;
    /// For each definition, the program's types that it has been matched with.
    vector<vector<known_match>> known_;
    stack_gauge stack_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/match/matcher.ipp>
#endif
