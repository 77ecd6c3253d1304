#pragma once

#include <keel/archive/record_reader.hpp>

#include <keel/archive/signal_blocker.hpp>
#include <keel/codec/field_set.hpp>
#include <keel/format/attachments.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/kept.hpp>
#include <keel/wire/outgoing.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

result<void> record_reader::read_all() {
    const spare_counts::scope batching{in_.counts};
    objects_.begin_updates();
    for (std::size_t left = objects_.new_count() + objects_.updates.size(); left != 0; --left) {
        object_id id = 0;
        if (!in_.keep_going() || !in_.get(id)) {
            return in_.failure();
        }
        if (id == 0 || id > in_.objects.size() ||
            in_.objects[id - 1].reached != decoder::stage::owned) {
            in_.fail_damaged("a record is of no object that awaits one");
            return in_.failure();
        }
        decoder::entry& entry = in_.objects[id - 1];
        entry.reached = decoder::stage::filled;
        if (!read_record(entry)) {
            return failure_in(id);
        }
        in_.owners.close(ownership::object(id));
    }
    return {};
}

result<void> record_reader::failure_in(object_id id) {
    const decoder::saved_class& type = in_.classes[in_.objects[id - 1].class_index];
    const bool is_known = type.codec != nullptr && type.unknown_name.empty();
    return in_.failure(is_known ? type.codec->form().name : objects_.class_of(id).name);
}

bool record_reader::read_record(decoder::entry& entry) {
    const decoder::saved_class& type = in_.classes[entry.class_index];
    if (type.codec == nullptr) [[unlikely]] {
        return skip_record(objects_.classes[entry.class_index]);
    }
    if ((entry.target.get() == nullptr || type.keeps_data || !objects_.updates.empty()) &&
        !prepare_record(entry)) [[unlikely]] {
        return false;
    }
    any_object& target = *entry.target.get();
    const bool is_new = entry.is_new;
    in_.is_fresh = is_new;
    if (!(type.has_setters && type.codec->has_signals && is_new
              ? fill_with_signals_blocked(type, entry)
              : fill(type, target))) {
        return false;
    }
    if (type.has_state) [[unlikely]] {
        objects_.instances.push_back(&target);
        if (!read_state(in_, target)) {
            return false;
        }
    }
    if (type.codec->has_signals && has_wires(target)) {
        wires_.note_wired(target, is_new);
    }
    return true;
}

bool record_reader::fill(const decoder::saved_class& type, any_object& target) {
    return type.how == nullptr ? type.codec->read(in_, target)
                               : follow_steps(in_, &target, *type.how);
}

bool record_reader::fill_with_signals_blocked(const decoder::saved_class& type,
                                              const decoder::entry& entry) {
    const signal_blocker blocker{types_, *entry.target.get(), entry.is_adopted};
    return fill(type, *entry.target.get());
}

bool record_reader::prepare_record(decoder::entry& entry) {
    if (entry.target.get() == nullptr && !in_.create(entry)) {
        return false;
    }
    any_object& target = *entry.target.get();
    // If it has kept data, an earlier message has filled it, and its fields are no longer defaults.
    const bool has_defaults = kept_of(target) == nullptr;
    discard_kept_of(target);
    if (!entry.is_new) {
        exchange_instance(target, nullptr);
    }
    const counted_ptr<kept_class>& layout = objects_.classes[entry.class_index].layout;
    if (layout.get() == nullptr) {
        return true;
    }
    const std::size_t count = layout.get()->fields.size();
    if (!in_.spend(sizeof(side_block) + sizeof(kept_data) + (count * sizeof(datum)))) {
        return false;
    }
    kept_data& kept = keep_for(target);
    kept.layout = layout;
    kept.values.reserve(count);
    gaps_.kept = &kept.values;
    for (const kept_class::field& field : layout.get()->fields) {
        if (field.is_omissible && has_defaults) {
            kept.untouched.push_back({field.current, state_of(target, *field.current)});
        }
    }
    return true;
}

bool record_reader::skip_record(const class_plan& type) {
    for (const saved_type* const field : type.fields) {
        if (!gaps_.data.read(*field, nullptr)) {
            return in_.blame_field(field->name);
        }
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
