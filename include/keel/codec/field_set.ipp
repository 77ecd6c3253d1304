#pragma once

#include <keel/codec/field_set.hpp>

#include <keel/codec/field_loader.hpp>

namespace keel::inline KEEL_ABI::detail {

bool follow_steps(codec_input& in, void* owner, const plan& how) {
    if (how.needs_gap_reader) {
        return in.gaps->read_fields(owner, how);
    }
    // The members that one class adds share their `place` function, so it is called once for all.
    decltype(field_shape::place) placed_by = nullptr;
    placement where{};
    for (const plan::step& step : how.steps) {
        const field_shape& field = *step.field;
        void* target = owner;
        if (!field.is_property()) {
            if (field.place != placed_by) {
                placed_by = field.place;
                where = placed_by(owner);
            }
            target = where.start + where.offsets[field.index];
        }
        if (!field.read_at(in, target, step.how)) {
            return in.blame_field(field.notes.name);
        }
    }
    return true;
}

bool read_with_setters(codec_input& in, void* owner, slice<const field_shape> fields) {
    field_loader loader{in, owner};
    for (std::size_t rank = 0; rank < fields.size(); ++rank) {
        if (!loader.read(fields[rank], nullptr, rank)) {
            return in.blame_field(fields[rank].notes.name);
        }
    }
    return loader.finish();
}

void write_members(codec_output& out, slice<const field_shape> members, placement where) {
    for (const field_shape& each : members) {
        each.write_at(out, where.start + where.offsets[each.index]);
    }
}

bool read_members(codec_input& in, slice<const field_shape> members, placement where) {
    for (const field_shape& each : members) {
        if (!each.read_at(in, where.start + where.offsets[each.index], nullptr)) {
            return in.blame_field(each.notes.name);
        }
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
