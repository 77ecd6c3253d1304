#pragma once

#include <keel/patch/field_copier.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/text_words.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/patch/change.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

const vector<const field_shape*>& field_copier::fields_of(object_id number,
                                                          const any_object& target) {
    const graph_image& image = *images_[old_side];
    if (classes_.empty()) {
        classes_.resize(image.schema.get()->size());
    }
    class_fields& known = classes_[image.classes[number - 1]];
    const class_info* const info =
        detail::exchange(known.is_listed, true) ? nullptr : types_.find(type_of(target));
    if (info == nullptr) {
        return known.fields;
    }
    const vector<const saved_type*>& saved = image.fields_of(number);
    bool is_same = true;
    for (const shape* const each : lineage_shapes(*info)) {
        for (const field_shape& field : each->fields) {
            const std::size_t index = known.fields.size();
            is_same = is_same && index < saved.size() && saved[index]->name == field.notes.name;
            const bool is_plain =
                is_same && !field.is_property() && !field.type().actions->is_lossy &&
                (saved[index]->plain_size != 0 || saved[index]->code == type_code::boolean ||
                 saved[index]->code == type_code::enumeration);
            known.fields.push_back(is_plain ? &field : nullptr);
        }
    }
    if (!is_same || known.fields.size() != saved.size()) {
        known.fields.clear();
    }
    return known.fields;
}

/// Removes the first value from some bytes of an image, and returns it.
inline std::string_view take_value(const saved_type& type, std::string_view& rest,
                                   value_walker& walker) {
    const char* const start = rest.data();
    if (type.plain_size != 0) {
        rest.remove_prefix(type.plain_size);
    } else if (is_text(type.code)) {
        const std::string_view text = message_cursor{bytes_of(rest)}.string();
        rest.remove_prefix(static_cast<std::size_t>(text.data() - start) + text.size());
    } else {
        walker.pass(type, rest);
    }
    return {start, static_cast<std::size_t>(rest.data() - start)};
}

bool field_copier::take(object_id old_number, object_id new_number, value_comparer* comparer,
                        value_walker& walker) {
    const graph_image& present = *images_[old_side];
    const graph_image& wanted = *images_[new_side];
    const vector<const saved_type*>& old_types = present.fields_of(old_number);
    const vector<const saved_type*>& new_types = wanted.fields_of(new_number);
    object_ptr target = lock_owner(*present.id_of(old_number));
    if (target.get() == nullptr || present.has_kept_data(old_number) ||
        wanted.has_kept_data(new_number) || old_types.size() != new_types.size()) {
        return false;
    }
    const vector<const field_shape*>& fields = fields_of(old_number, *target.get());
    std::string_view old_rest = present.record_of(old_number);
    std::string_view new_rest = wanted.record_of(new_number);
    const std::size_t earlier = copied_.size();
    bool is_taken = !fields.empty();
    for (std::size_t index = 0; is_taken && index < fields.size(); ++index) {
        const std::string_view before = take_value(*old_types[index], old_rest, walker);
        const std::string_view after = take_value(*new_types[index], new_rest, walker);
        if (old_types[index] != new_types[index] &&
            (old_types[index]->name != new_types[index]->name ||
             (fields[index] != nullptr &&
              !comparer->is_same_type(*old_types[index], *new_types[index])))) {
            is_taken = false;
        } else if (fields[index] == nullptr) {
            is_taken = comparer != nullptr
                           ? comparer->are_equal({&present, old_types[index], before},
                                                 {&wanted, new_types[index], after})
                           : is_same_text(before, after);
        } else if (!is_same_text(before, after)) {
            copied_.push_back({target.get(), fields[index], {before, after}});
            if (comparer == nullptr && is_same_text(old_rest, new_rest)) {
                break;
            }
        }
    }
    if (!is_taken) {
        copied_.shorten(earlier);
        return false;
    }
    targets_.push_back(std::move(target));
    return true;
}

void field_copier::write(std::size_t side) const {
    const load_context no_services;
    decoder in{no_services, nesting{default_nesting_limit}};
    for (const copied_field& each : copied_) {
        in.begin(input_of(each.sides[side]));
        const bool is_read = each.field->type().actions->read(
            in, const_cast<void*>(each.field->locate(each.target)), nullptr);
        expects(is_read, "keel: a snapshot's numbers could not be read");
    }
}

void field_copier::tell() const {
    for (const copied_field& each : copied_) {
        each.target->on_changed(each.field->notes.name);
    }
}

} // namespace keel::inline KEEL_ABI::detail
