#pragma once

#include <keel/match/kept_layout.hpp>

#include <keel/codec/address_map.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Adds the program's fields that the file lacks. It returns whether there are any.
KEEL_COLD inline bool add_unsaved_fields(kept_class& layout, const plan_node& how,
                                         slice<const shape* const> owners) {
    const std::size_t before = layout.fields.size();
    address_map filled;
    for (const plan::step& each : how.steps) {
        if (each.field != nullptr) {
            filled[each.field] = 1;
        }
    }
    for (const shape* const owner : owners) {
        for (const field_shape& field : owner->fields) {
            if (filled.find(&field) == 0) {
                layout.fields.push_back({&field, nullptr, true});
            }
        }
    }
    return layout.fields.size() != before;
}

counted_ptr<kept_class> make_kept_layout(const schema_ptr& source, const saved_lineage& lineage,
                                         const saved_definition* created, const plan_node& how,
                                         slice<const shape* const> owners, bool is_unknown) {
    counted_ptr<kept_class> made = make_counted<kept_class>();
    kept_class& layout = *made.get();
    layout.source = source;
    layout.is_unknown = is_unknown;
    std::size_t step = 0;
    for (const saved_definition* const saved : lineage.levels) {
        kept_class::level level{saved, saved->name, {}, layout.fields.size(), 0, false};
        for (const saved_definition* const base : saved->bases) {
            level.bases.push_back(lineage.numbers.find(base) - 1);
            level.differs = level.differs || layout.levels[level.bases.back()].differs;
        }
        for (const saved_type& field : saved->fields) {
            const bool is_kept = how.fields[step].action == plan::fate::kept;
            if (const field_shape* const current = how.steps[step++].field;
                is_kept || current != nullptr) {
                layout.fields.push_back({current, is_kept ? &field : nullptr,
                                         !is_kept && field.code == type_code::omissible});
            }
            level.differs = level.differs || !is_kept;
        }
        // The program's other fields go in this level. In a foreign one, a later load would not
        // apply the class's description to them.
        if (saved == created) {
            level.differs = add_unsaved_fields(layout, how, owners) || level.differs || !is_unknown;
        }
        level.end_field = layout.fields.size();
        layout.levels.push_back(std::move(level));
    }
    if (!is_unknown) {
        layout.levels.back().name = owners.back()->name;
    }
    return made;
}

} // namespace keel::inline KEEL_ABI::detail
