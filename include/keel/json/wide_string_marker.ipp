#pragma once

#include <keel/json/wide_string_marker.hpp>

#include <keel/catalog/class_info.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/characters.hpp>

#include <cstddef>
#include <optional>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The type of a field's value, without the wrapper of a field that a text may leave out.
inline saved_type& without_omissible(saved_type& field) noexcept {
    return field.code == type_code::omissible ? field.parts[0] : field;
}

/// Walks a schema and the program's types side by side, and visits each definition once.
class wide_string_marker {
public:
    explicit wide_string_marker(schema& all) : schema_(all), is_seen_(all.definitions.size()) {}

    /// Marks a type. The definitions that it mentions are left for `mark_pending`.
    inline void mark_type(saved_type& saved, const shape& current);

    inline void enqueue(const saved_definition& saved, const shape& current);

    void mark_pending() {
        while (!pending_.empty()) {
            const auto [saved, current] = pending_.back();
            pending_.pop_back();
            mark_definition(*saved, *current);
        }
    }

private:
    /// It matches fields by name, because kept fields may lie between the program's own.
    inline void mark_definition(saved_definition& saved, const shape& current);

    schema& schema_;
    vector<bool> is_seen_;
    vector<std::pair<saved_definition*, const shape*>> pending_;
};

void wide_string_marker::enqueue(const saved_definition& saved, const shape& current) {
    if (!is_seen_[saved.index]) {
        is_seen_[saved.index] = true;
        pending_.emplace_back(schema_.definitions[saved.index].get(), &current);
    }
}

void wide_string_marker::mark_definition(saved_definition& saved, const shape& current) {
    for (const saved_definition* const base : saved.bases) {
        for (const shape_source each : current.parts) {
            if (each().name == base->name) {
                enqueue(*base, each());
            }
        }
    }
    for (std::size_t index = 0; index < saved.fields.size(); ++index) {
        saved_type& field = saved.fields[index];
        const bool is_in_order =
            index < current.fields.size() && current.fields[index].notes.name == field.name;
        if (const field_shape* const found =
                is_in_order ? &current.fields[index] : field_named(current.fields, field.name)) {
            mark_type(without_omissible(field), found->type());
        }
    }
}

void wide_string_marker::mark_type(saved_type& saved, const shape& current) {
    if (saved.code != current.code) {
        return;
    }
    if (saved.definition != nullptr) {
        enqueue(*saved.definition, current);
        return;
    }
    saved.is_wide_string =
        is_wide_string(current) && saved.parts[0].code == current.parts[0]().code;
    for (std::size_t index = 0; index < saved.parts.size() && index < current.parts.size();
         ++index) {
        mark_type(saved.parts[index], current.parts[index]());
    }
}

void mark_wide_strings(const catalog& types, saved_message& message, const shape* root_type) {
    schema& all = *message.types.get();
    wide_string_marker marker{all};
    if (root_type != nullptr) {
        marker.mark_type(message.root_type, *root_type);
    }
    for (const auto& each : all.definitions) {
        if (const class_info* const info =
                each->code == type_code::object ? types.find(each->name) : nullptr) {
            marker.enqueue(*each, keel_codec(*info).form());
        }
    }
    marker.mark_pending();
}

/// Copies the marks from the types that kept data has to those that it was just saved with.
class wide_string_copier {
public:
    explicit wide_string_copier(saved_message& message)
        : message_(message), schema_(*message.types.get()), is_seen_(schema_.definitions.size()) {}

    /// Copies those of one type, and of the structs that it mentions.
    inline void copy(saved_type& whole_to, const saved_type& whole_from);

    /// Copies those of the kept fields of an object. `layout` is null if it has none.
    inline void copy_fields(object_id object, const kept_class* layout);

    /// Whether no object of this one's class has been given to `copy_fields`.
    [[nodiscard]] bool is_of_new_class(object_id object) const noexcept {
        return !is_seen_[message_.class_of(object).index];
    }

private:
    const saved_message& message_;
    schema& schema_;
    vector<bool> is_seen_;
    vector<std::pair<saved_type*, const saved_type*>> pending_;
};

void wide_string_copier::copy(saved_type& whole_to, const saved_type& whole_from) {
    pending_.emplace_back(&whole_to, &whole_from);
    while (!pending_.empty()) {
        saved_type& to = without_omissible(*pending_.back().first);
        const saved_type& from = value_type_of(*pending_.back().second);
        pending_.pop_back();
        to.is_wide_string = to.is_wide_string || from.is_wide_string;
        if (to.definition != nullptr && detail::exchange(is_seen_[to.definition->index], true)) {
            continue;
        }
        vector<saved_type>& parts =
            to.definition != nullptr ? schema_.definitions[to.definition->index]->fields : to.parts;
        for (std::size_t index = 0; index < parts.size(); ++index) {
            pending_.emplace_back(&parts[index], &inner_types(from)[index]);
        }
    }
}

void wide_string_copier::copy_fields(object_id object, const kept_class* layout) {
    is_seen_[message_.class_of(object).index] = true;
    if (layout == nullptr) {
        return;
    }
    // The layout has the fields in the order of the object's record.
    const kept_class::field* next = layout->fields.data();
    for (const saved_definition* const level : message_.lineage_of(object).levels) {
        for (saved_type& field : schema_.definitions[level->index]->fields) {
            if (const saved_type* const from = (next++)->saved) {
                copy(field, *from);
            }
        }
    }
}

void mark_kept_wide_strings(saved_message& message, objects_by_number objects) {
    wide_string_copier copier{message};
    for (object_id each = 1; each <= objects.size(); ++each) {
        if (copier.is_of_new_class(each)) {
            const kept_data* const kept = kept_of(*objects[each - 1]);
            copier.copy_fields(each, kept != nullptr ? kept->layout.get() : nullptr);
        }
    }
}

void mark_kept_wide_strings(saved_message& message,
                            std::span<const counted_ptr<kept_class>> layouts) {
    wide_string_copier copier{message};
    for (object_id each = 1; each <= message.object_count() && !layouts.empty(); ++each) {
        if (const std::size_t index = message.class_of(each).index;
            index < layouts.size() && copier.is_of_new_class(each)) {
            copier.copy_fields(each, layouts[index].get());
        }
    }
}

void copy_wide_strings(saved_message& message, const kept_value& root, objects_by_number objects) {
    mark_kept_wide_strings(message, objects);
    wide_string_copier copier{message};
    copier.copy(message.root_type, root.type);
    // The message has each sender's wires in order, without those whose targets are not in it.
    object_id sender = 0;
    const kept_wire* kept = nullptr;
    for (saved_wire& wire : message.wires) {
        if (detail::exchange(sender, wire.sender.id) != wire.sender.id) {
            kept = kept_of(*objects[sender - 1])->wires.data();
        }
        while (kept->target.get()->expired() ||
               kept->target.get()->target() != objects[wire.target.id - 1]) {
            ++kept;
        }
        for (std::size_t index = 0; index < wire.arguments.size(); ++index) {
            if (const std::optional<kept_value>& constant = kept->constants[index]) {
                copier.copy(wire.arguments[index].type, constant->type);
            }
        }
        ++kept;
    }
}

} // namespace keel::inline KEEL_ABI::detail
