#pragma once

#include <keel/archive/record_writer.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/core/pages.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/sort.hpp>
#include <keel/format/instances.hpp>
#include <keel/object/lifetime.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Whether the object has wires, or has had some.
inline bool has_had_wires(const any_object& sender) noexcept {
    const side_block* const side = existing_side_block(sender);
    return side != nullptr && (side->outgoing != nullptr || side->wires_made != 0);
}

/// The layout that the object is saved with, if it has kept fields or a kept class.
inline const kept_class* layout_of(const kept_data* kept) noexcept {
    return kept == nullptr ? nullptr : kept->layout.get();
}

void sort_by_id(vector<numbered_object>& objects) {
    if (objects.size() < 2) {
        return;
    }
    const auto is_before = [&objects](std::size_t left, std::size_t right) {
        return objects[left].id < objects[right].id;
    };
    vector<numbered_object> sorted;
    sorted.reserve(objects.size());
    for (const std::size_t index : sorted_indices(objects.size(), is_before)) {
        if (sorted.empty() || sorted.back().id != objects[index].id) {
            sorted.push_back(objects[index]);
        }
    }
    objects.swap(sorted);
}

void record_writer::write_updates(encoder& out, slice<const numbered_object> updates) {
    for (std::size_t index = 0; index < updates.size() && out.keep_going(); ++index) {
        write_record(out, updates[index]);
    }
}

void record_writer::write_new_objects(encoder& out) {
    while (out.has_pending() && out.keep_going()) {
        const std::size_t place = out.take_pending();
        const std::size_t mentioned = out.objects().size();
        if (place >= definitions_.size()) {
            if (mentioned > definitions_.capacity()) {
                reserve_to_fill(definitions_, 2 * mentioned);
            }
            definitions_.resize(mentioned);
        }
        const any_object& source = *out.objects()[place];
        ids_.note_object(source);
        definitions_[place] = write_record(out, {out.id_at(place), &source});
        if (ids_.is_on()) [[unlikely]] {
            ids_.note_owned(place, mentioned, out.objects().size());
        }
    }
}

void record_writer::list_ports(const encoder& out, slice<const numbered_object> updates) {
    for (const used_class& each : classes_) {
        ports_.add(each.definition != undefined ? each.info : nullptr);
    }
    // An object that is saved by its layout does not put its class in `classes_`.
    for (std::size_t index = 0; index < definitions_.size() + updates.size(); ++index) {
        const any_object& source = index < updates.size() ? *updates[index].source
                                                          : *out.objects()[index - updates.size()];
        if (layout_of(kept_of(source)) != nullptr) {
            ports_.add(types_.find(type_of(source)));
        }
    }
}

void record_writer::define_again(const encoder& out, slice<const numbered_object> updates) {
    class_numbers_.clear();
    for (const numbered_object& each : updates) {
        define_class_of(*each.source);
    }
    for (std::size_t place = 0; place < definitions_.size(); ++place) {
        definitions_[place] = define_class_of(*out.objects()[place]);
    }
}

std::uint32_t record_writer::define_class_of(const any_object& source) {
    const kept_data* const kept = kept_of(source);
    const std::uint32_t index =
        layout_of(kept) != nullptr
            ? schema_.define(kept->layout)
            : schema_.define(keel_codec(*types_.find(type_of(source))).form());
    return instance_of(source) != nullptr && for_instances == instance_rule::write_state
               ? schema_.define_with_state(index)
               : index;
}

void record_writer::forget_classes() noexcept {
    classes_.clear();
    class_numbers_.clear();
}

bool record_writer::write_id(encoder& keys, const any_object& source) {
    has_sorted_handles_ = true;
    const id_record* const id = ids_.find(source);
    if (id != nullptr) {
        id_buffer room;
        keys.put_in_order(0);
        keys.put_string(text_of(*id, room));
    }
    return id != nullptr;
}

void record_writer::describe(encoder& keys, const any_object& source) {
    const kept_data* const kept = kept_of(source);
    const class_info* const info = types_.find(type_of(source));
    if (const kept_class* const layout = layout_of(kept)) {
        keys.put_string(layout->levels.back().name);
        write_kept_fields(keys, source, *kept);
    } else if (info != nullptr && info->can_create()) {
        keys.put_string(info->name());
        keel_codec(*info).write(keys, source);
    }
}

std::uint32_t record_writer::write_record(encoder& out, numbered_object next) {
    out.put(next.id);
    const std::size_t begin = out.buffer().size();
    std::uint32_t definition = write_fields(out, next);
    if (instance_of(*next.source) != nullptr) [[unlikely]] {
        definition = add_state(out, *next.source, definition);
    }
    if (out.layout != nullptr) {
        vector<message_layout::range>& records = out.layout->records;
        if (next.id > records.size()) {
            reserve_to_fill(records, out.objects().size());
            records.resize(out.objects().size());
        }
        records[next.id - 1] = {begin, out.buffer().size()};
    } else if (written != nullptr) [[unlikely]] {
        written->push_back({next.id, definition, {begin, out.buffer().size()}});
    }
    return definition;
}

std::uint32_t record_writer::write_fields(encoder& out, numbered_object next) {
    const any_object& source = *next.source;
    const kept_data* const kept = kept_of(source);
    if (layout_of(kept) != nullptr) [[unlikely]] {
        return write_kept_record(out, next, *kept);
    }
    const type_info& type = type_of(source);
    std::uint32_t number = class_numbers_.find_inline(&type);
    if (number == 0) {
        number = add_class(out, type);
        if (number == 0) {
            return 0;
        }
    }
    used_class& used = classes_[number - 1];
    if (used.definition == undefined) [[unlikely]] {
        used.definition = schema_.define(keel_codec(*used.info).form());
    }
    used.write(out, source);
    out.memory += used.memory;
    if (kept != nullptr || (used.has_signals && has_had_wires(source))) {
        senders_.push_back(next);
    }
    if (out.failure) {
        blame(out, *used.info);
    }
    return used.definition;
}

std::uint32_t record_writer::write_kept_record(encoder& out, numbered_object next,
                                               const kept_data& kept) {
    ports_.add(kept.layout.get()->source);
    has_stubs = has_stubs || kept.layout.get()->levels.back().name == instance_class;
    write_kept_fields(out, *next.source, kept);
    if (!kept.wires.empty() || has_had_wires(*next.source) || out.layout != nullptr) {
        senders_.push_back(next);
    }
    return schema_.define(kept.layout);
}

std::uint32_t record_writer::add_state(encoder& out, const any_object& source, std::uint32_t base) {
    if (for_instances == instance_rule::leave_state_out || out.failure) {
        return base;
    }
    instances.push_back(const_cast<any_object*>(&source));
    if (for_instances == instance_rule::stop) {
        out.fail(errc::pending, "the graph has an instance");
        return base;
    }
    write_state(out, *instance_of(source));
    return schema_.define_with_state(base);
}

std::uint32_t record_writer::add_class(encoder& out, const type_info& type) {
    const result<const class_info*> info = creatable(types_.find(type), type.qualified_name());
    if (!info) {
        out.fail(info.error().code(), info.error().reason());
        return 0;
    }
    const class_codec& codec = keel_codec(**info);
    // The key may be a plugin's own copy of the type_info.
    schema_.watched.watch(keel_home_of(type));
    classes_.push_back({codec.write, undefined, codec.has_signals, codec.size, *info});
    return class_numbers_[&type] = static_cast<std::uint32_t>(classes_.size());
}

void record_writer::blame(encoder& out, const class_info& info) {
    out.failure->set_path(std::string{info.name()});
}

} // namespace keel::inline KEEL_ABI::detail
