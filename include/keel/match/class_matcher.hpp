#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/codec/plan.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/schema.hpp>
#include <keel/match/matcher.hpp>
#include <keel/match/unknown.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// What a load does with the objects of one of a file's classes.
struct class_plan {
    bool is_decided = false;
    /// `kept` is for a class that the catalog lacks. One that only has fields to keep is `loaded`.
    plan::fate action = plan::fate::loaded;
    /// The error, if the class is `refused`.
    result<void> status;
    /// Set if its objects keep any data.
    counted_ptr<kept_class> layout;
    /// All its saved fields, for passing over a record.
    vector<const saved_type*> fields;
    /// The last call of `object_table::plans_exactly` that met the class.
    std::uint64_t last_met = 0;
};

/// Finds the program's class for each of a file's classes, or decides what to do without one.
class class_matcher {
public:
    class_matcher(matcher& plans, const schema_ptr& source) noexcept
        : plans_(plans), source_(source) {}

    /// Fills in `made`, and the class's entry in `in.classes`. It returns false only if the
    /// definition is damaged. Any other error is left in `made`, because it counts only if the
    /// loaded data reaches an object of the class.
    [[nodiscard]] KEEL_COLD KEEL_API bool decide(decoder& in, const saved_definition& saved,
                                                 class_plan& made);

private:
    /// For a class that the catalog lacks (`info` is null) or cannot create.
    KEEL_COLD inline void decide_missing(const saved_lineage& lineage, const class_info* info,
                                         decoder::saved_class& found, class_plan& made);

    /// For the stub of an instance that stays one, because its prefab is missing. All its fields
    /// are kept, and none of the `stand_in`'s is saved, since each would become an override.
    KEEL_COLD inline void match_stub(const saved_lineage& lineage, const class_info* stand_in,
                                     decoder::saved_class& found, class_plan& made);

    /// Whether a base that the catalog has says that the class is retired.
    [[nodiscard]] KEEL_COLD inline bool is_retired_class(const saved_lineage& lineage) const;

    /// The nearest ancestor that the catalog can create, or null.
    [[nodiscard]] KEEL_COLD inline const saved_definition*
    nearest_ancestor(const saved_definition& saved) const;

    /// Plans to create the objects as the class of the level `created`, or as `unknown_object`s if
    /// that is null. `is_foreign` is as for `match_fields`.
    KEEL_COLD inline void match(const saved_lineage& lineage, const saved_definition* created,
                                const vector<bool>& is_foreign, decoder::saved_class& found,
                                class_plan& made);

    matcher& plans_;
    const schema_ptr& source_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/match/class_matcher.ipp>
#endif
