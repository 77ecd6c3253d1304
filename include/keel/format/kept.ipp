#pragma once

#include <keel/format/kept.hpp>

#include <keel/codec/nesting.hpp>
#include <keel/core/code_module.hpp>
#include <keel/format/datum_writer.hpp>
#include <keel/object/lifetime.hpp>

namespace keel::inline KEEL_ABI::detail {

kept_data& keep_for(any_object& owner) {
    attachment*& kept = side_block_of(owner)->kept;
    if (kept == nullptr) {
        keep_code_for(owner, this_module); // it has the vtable
        kept = new kept_data;
    }
    return static_cast<kept_data&>(*kept);
}

std::string state_of(const any_object& owner, const field_shape& field) {
    encoder out{nesting{default_nesting_limit}};
    out.pass_handles();
    field.write(out, &owner);
    const bool is_whole = !out.failure && out.objects().empty() && out.arrays().empty();
    return {reinterpret_cast<const char*>(out.buffer().data()), is_whole ? out.buffer().size() : 0};
}

/// Whether a field that the file had no value for is still as the constructor left it.
KEEL_COLD inline bool is_untouched(const any_object& source, const kept_data& kept,
                                   const field_shape& field) {
    for (const untouched_field& each : kept.untouched) {
        if (each.field == &field && !each.state.empty() && each.state == state_of(source, field)) {
            return true;
        }
    }
    return false;
}

void write_kept_fields(encoder& out, const any_object& source, const kept_data& kept) {
    const datum* value = kept.values.data();
    for (const kept_class::field& field : kept.layout.get()->fields) {
        if (field.current == nullptr) {
            out.note_form(value_form::kept);
            datum_writer::write(out, *field.saved, *value++);
            continue;
        }
        // A snapshot has every value, so that it can be restored.
        const bool is_as_made = field.is_omissible && is_untouched(source, kept, *field.current);
        const bool is_left_out = is_as_made && out.layout == nullptr;
        const std::size_t start = out.buffer().size();
        if (field.is_omissible) {
            out.put(static_cast<std::uint8_t>(is_left_out ? 0 : 1));
        }
        if (!is_left_out) {
            field.current->write(out, &source);
        }
        if (is_as_made && !is_left_out) {
            out.layout->left_out.push_back({start, out.buffer().size()});
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
