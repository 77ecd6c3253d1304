#pragma once

#include <keel/instance/record_editor.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/codec/time_units.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/tables.hpp>
#include <keel/instance/library.hpp>
#include <keel/instance/place_finder.hpp>
#include <keel/match/pairing.hpp>
#include <keel/patch/byte_text.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<void> record_editor::edit(object_id node, const edit_list& edits, const instance_stub* owner,
                                 const drop_test& is_dropped) {
    owner_ = owner;
    is_dropped_ = &is_dropped;
    const graph_value record = graph_[node].record;
    if (edits.empty() && !drops_from(record)) {
        return {};
    }
    const record_type& type = *graph_[node].type;
    const class_info* const info = types_.find_saved(type.definition->name);
    const vector<const shape*> owners =
        info != nullptr ? lineage_shapes(*info) : vector<const shape*>{};
    // No field can be added after an instance's state, which only a prefab's own file has here.
    const field_types fields = rewrite_fields(
        type.fields, slice_of(owners),
        {{graph_.types.simple(type_code::opaque), nullptr}, record, 0, has_state(graph_[node])},
        edits);
    graph_[node].record = out_.take(graph_.memory);
    if (!(fields == type.fields)) {
        graph_[node].type = &graph_.types.with_fields(type, fields);
    }
    return walker_.status ? detail::exchange(status_, {}) : walker_.status;
}

graph_value record_editor::without(const typed_value& whole, const drop_test& is_dropped) {
    is_dropped_ = &is_dropped;
    if (!drops_from(whole.value)) {
        return whole.value;
    }
    rewrite({{*whole.type, nullptr}, whole.value, 0, true}, {});
    return out_.take(graph_.memory);
}

bool record_editor::drops_from(const graph_value& value) const {
    for (const value_mark& each : value.marks) {
        if (each.what == value_mark::kind::ref && (*is_dropped_)(value.target_of(each))) {
            return true;
        }
    }
    return false;
}

const saved_type* record_editor::rewrite(const site& at, const edit_list& edits) {
    const saved_type& type = at.type.saved;
    override_edit* whole = nullptr;
    for (override_edit* const each : edits) {
        const bool ends_here = each->name.steps.size() == at.depth;
        whole = ends_here && each->name.what == override_name::action::set ? each : whole;
    }
    if (whole != nullptr) {
        return assign(at, true, *whole);
    }
    const value_walker::level entered{walker_};
    if (type.code == type_code::ref && drops_from(at.value)) {
        out_.put_handle(0, true);
    } else if ((edits.empty() && !drops_from(at.value)) || is_leaf(type.code) || !entered.fits()) {
        out_.append(at.value);
    } else if (type.code == type_code::record) {
        return rewrite_struct(at, edits);
    } else if (is_handle_list(type)) {
        rewrite_handles(out_, {&type, at.value}, edits, at.depth, owner_, *is_dropped_);
    } else if (type.code == type_code::map || (type.code == type_code::list && !edits.empty() &&
                                               edits[0]->name.what != override_name::action::set &&
                                               edits[0]->name.steps.size() == at.depth + 1)) {
        rewrite_entries(at, edits);
    } else if (type.code == type_code::optional || type.code == type_code::omissible ||
               type.code == type_code::variant) {
        return rewrite_content(at, edits);
    } else {
        return rewrite_elements(at, edits);
    }
    return &type;
}

const saved_type* record_editor::rewrite_struct(const site& at, const edit_list& edits) {
    const saved_type& type = at.type.saved;
    field_types before;
    for (const saved_type& each : type.definition->fields) {
        before.push_back(&each);
    }
    if (before.empty()) {
        out_.append(at.value);
        return &type;
    }
    const bool has_form = at.type.form != nullptr && at.type.form->code == type_code::record;
    const field_types after =
        rewrite_fields(before, {&at.type.form, has_form ? 1U : 0U}, at, edits);
    if (after == before) {
        return &type;
    }
    vector<saved_type> fields;
    for (const saved_type* const each : after) {
        if (each != nullptr) {
            fields.push_back(*each);
        }
    }
    saved_type made;
    made.code = type_code::record;
    made.definition = &graph_.types.define(type_code::record, {}, {}, std::move(fields));
    return &graph_.types.keep(std::move(made));
}

record_editor::field_types record_editor::rewrite_fields(const field_types& fields,
                                                         slice<const shape* const> owners,
                                                         const site& at, const edit_list& edits) {
    name_list names;
    for (const saved_type* const each : fields) {
        names.push_back(each->name);
    }
    const auto shape_of_field = [&](std::string_view name) {
        const field_shape* found = nullptr;
        for (const shape* const each : owners) {
            found = found != nullptr ? found : field_named(each->fields, name);
        }
        return found;
    };

    field_types after = fields;
    vector<edit_list> by_field(fields.size());
    value_builder converted;
    for (override_edit* const each : edits) {
        if (each->name.steps.size() == at.depth ||
            each->name.steps[at.depth].what != place_step::kind::field) {
            continue;
        }
        std::string& name = each->name.steps[at.depth].text;
        if (fields.size() == 1 && !owners.empty() && is_time(*owners[0])) {
            convert_unit(*each, name, *fields[0]);
        }
        const std::string_view* const same = find_name(names, name);
        const std::size_t index = same != nullptr  ? static_cast<std::size_t>(same - names.data())
                                  : owners.empty() ? unpaired
                                                   : pair_names({name}, names, owners)[0];
        const vector<const field_conversion*> entries = find_conversions_of(
            name, index != unpaired ? shape_of_field(names[index]) : nullptr, {name}, owners);
        const bool is_whole = each->name.steps.size() == at.depth + 1 &&
                              each->name.what == override_name::action::set;
        const std::size_t start = out_.size();
        if (const saved_type* const old =
                is_whole && !at.has_fixed_type
                    ? put_converted(*each, entries, same != nullptr ? fields[index] : nullptr)
                    : nullptr) {
            converted.append(out_.take(graph_.memory, start));
            after.push_back(&graph_.types.keep(as_field(*old, name)));
            each->outcome = override_value::fate::applied;
            if (index != unpaired) {
                after[index] = nullptr;
            }
        } else if (index != unpaired && (same != nullptr || entries.empty())) {
            name = names[index];
            by_field[index].push_back(each);
        }
    }

    const value_parts parts = walker_.split(fields, at.value.bytes);
    for (std::size_t index = 0; index < parts.size(); ++index) {
        if (after[index] == nullptr) {
            continue;
        }
        const field_shape* const field =
            by_field[index].empty() ? nullptr : shape_of_field(names[index]);
        const saved_type* const type =
            rewrite({{*fields[index], field != nullptr ? &field->type() : nullptr},
                     at.value.part(parts[index]),
                     at.depth + 1,
                     at.has_fixed_type && at.depth != 0},
                    by_field[index]);
        after[index] =
            type == fields[index] ? type : &graph_.types.keep(as_field(*type, names[index]));
    }
    out_.append(converted.take(graph_.memory));
    return after;
}

void record_editor::convert_unit(override_edit& edit, std::string& unit, const saved_type& field) {
    binary_reader in{input_of(edit.saved.value.bytes)};
    saved_count count;
    if (unit == field.name || !is_number(edit.saved.type->code) ||
        !get_any_number(in, edit.saved.type->code, count.number)) {
        return;
    }
    // An override has a float as a double.
    float narrow = 0;
    count.is_float = count.number.convert_to(narrow) && any_number{narrow} == count.number;
    const result<any_number> scaled =
        convert_time(count, unit, field.name, value_type_of(field).code);
    if (!scaled) {
        return fail(edit, scaled.error());
    }
    value_builder made;
    type_code code = type_code::f64;
    if (std::int64_t whole = 0; !scaled->is_real() && scaled->convert_to(whole)) {
        code = type_code::i64;
        made.put(whole);
    } else if (std::uint64_t large = 0; !scaled->is_real() && scaled->convert_to(large)) {
        code = type_code::u64;
        made.put(large);
    } else if (double real = 0; scaled->convert_to(real)) {
        made.put(real);
    }
    edit.saved = {&graph_.types.simple(code), made.take(graph_.memory)};
    unit = field.name;
}

const saved_type* record_editor::put_converted(const override_edit& edit,
                                               const vector<const field_conversion*>& entries,
                                               const saved_type* present) {
    const saved_type& given = *edit.saved.type;
    // A field that has kept its name is told from the old one by its type.
    if (entries.empty() || (present != nullptr && override_code(value_type_of(*present).code) ==
                                                      override_code(given.code))) {
        return nullptr;
    }
    for (const field_conversion* const each : entries) {
        const type_code old = each->old_type().code;
        if (is_number(old) && override_code(old) == given.code &&
            convert_scalar(out_, graph_.types.simple(old), nullptr, given,
                           edit.saved.value.bytes) == conversion_end::done) {
            return &graph_.types.simple(old);
        }
    }
    out_.append(edit.saved.value);
    return &given;
}

/// The index of the alternative that has this label, or once had it. Otherwise their number.
inline std::size_t find_alternative(const target_type& variant, std::string_view label) {
    const std::size_t count = variant.saved.parts.size();
    std::size_t renamed = count;
    for (std::size_t index = 0; index < count; ++index) {
        if (variant.saved.parts[index].name == label) {
            return index;
        }
        if (const shape* const form = variant.part(0, index).form) {
            for (const former_name& each : form->former_names) {
                renamed = each.name == label ? index : renamed;
            }
        }
    }
    return renamed;
}

const saved_type* record_editor::rewrite_content(const site& at, const edit_list& edits) {
    const saved_type& type = at.type.saved;
    const value_parts parts = walker_.split(type, at.value.bytes);
    const bool is_variant = type.code == type_code::variant;
    const std::size_t depth = at.depth + (is_variant ? 1 : 0);
    std::size_t choice = parts.choice;
    edit_list inner;
    override_edit* other = nullptr;
    for (override_edit* const each : edits) {
        vector<place_step>& steps = each->name.steps;
        if (!is_variant) {
            inner.push_back(each);
        } else if (steps.size() < depth) {
            continue;
        } else if (steps[at.depth].what != place_step::kind::alternative) { // it was typed so
            insert_at(steps, at.depth,
                      {place_step::kind::alternative, type.parts[parts.choice].name});
            inner.push_back(each);
        } else if (const std::size_t index = find_alternative(at.type, steps[at.depth].text);
                   index == parts.choice ||
                   (index < type.parts.size() &&
                    type.parts[parts.choice].name == steps[at.depth].text)) {
            steps[at.depth].text = type.parts[parts.choice].name;
            inner.push_back(each);
        } else if (index < type.parts.size() && steps.size() == depth &&
                   each->name.what == override_name::action::set) {
            other = each;
            choice = index;
        }
    }
    const std::size_t start = out_.size();
    const saved_type* content = nullptr;
    if (other != nullptr) {
        out_.put_varint(choice);
        content = assign({at.type.part(0, choice), {}, depth, at.has_fixed_type}, false, *other);
    }
    if (other == nullptr || other->outcome == override_value::fate::orphaned) {
        out_.shorten(start);
        choice = parts.choice;
        out_.put_varint(is_variant ? choice : parts.size());
        content = parts.size() == 0 ? &type.parts[0]
                                    : rewrite({at.type.part(0, choice), at.value.part(parts[0]),
                                               depth, at.has_fixed_type},
                                              inner);
    }
    return content == &type.parts[choice] ? &type : &graph_.types.with_part(type, choice, *content);
}

const saved_type* record_editor::rewrite_elements(const site& at, const edit_list& edits) {
    const saved_type* type = &at.type.saved;
    const value_parts parts = walker_.split(*type, at.value.bytes);
    if (parts.size() == 0) {
        out_.append(at.value);
        return type;
    }
    vector<edit_list> by_index(parts.size() + 1);
    for (override_edit* const each : edits) {
        if (each->name.steps.size() > at.depth) {
            by_index[index_given_by(each->name.steps[at.depth], parts.size())].push_back(each);
        }
    }
    out_.put_bytes(at.value.bytes.data(),
                   static_cast<std::size_t>(parts[0].data() - at.value.bytes.data()));
    const bool is_fixed = at.has_fixed_type || type->code != type_code::tuple;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const target_type part = at.type.part(index);
        const saved_type* const after =
            rewrite({part, at.value.part(parts[index]), at.depth + 1, is_fixed}, by_index[index]);
        type = after == &part.saved ? type : &graph_.types.with_part(*type, index, *after);
    }
    return type;
}

void record_editor::rewrite_entries(const site& at, const edit_list& edits) {
    using action = override_name::action;
    using fate = override_value::fate;
    const value_parts parts = walker_.split(at.type.saved, at.value.bytes);
    const std::size_t width = at.type.saved.parts.size();
    const target_type key_type = at.type.part(0);
    vector<graph_value> keys;
    name_table by_key;
    for (std::size_t index = 0; index < parts.size(); index += width) {
        by_key.insert({parts[index], keys.size()});
        keys.push_back(at.value.part(parts[index]));
    }
    const std::size_t old_count = keys.size();
    vector<edit_list> by_entry(old_count);
    const prefab_library* const library =
        key_type.saved.code == type_code::asset ? prefab_library::of(options_.context) : nullptr;
    for (override_edit* const each : edits) {
        value_builder key;
        if (each->name.steps.size() > at.depth &&
            write_key(key, key_type.saved, key_type.form, each->name.steps[at.depth].text)) {
            graph_value kept = key.take(graph_.memory);
            if (library != nullptr && !by_key.contains(kept.bytes)) {
                // The asset may have been renamed since the override was saved.
                key.put_string(library->from.sources.resolve(each->name.steps[at.depth].text));
                kept = key.take(graph_.memory);
            }
            const auto [entry, is_new] = by_key.insert({kept.bytes, keys.size()});
            if (is_new) {
                keys.push_back(kept);
                by_entry.emplace_back();
            }
            each->name.steps[at.depth] = step_to_key(key_type.saved, kept.bytes);
            by_entry[entry->second].push_back(each);
        }
    }

    const std::size_t start = out_.size();
    std::size_t count = 0;
    for (std::size_t index = 0; index < keys.size(); ++index) {
        const bool was_there = index < old_count;
        bool is_there = was_there && !drops_from(keys[index]);
        override_edit* added = nullptr;
        for (override_edit* const each : by_entry[index]) {
            const action what = each->name.what;
            if (each->name.steps.size() != at.depth + 1) {
                continue;
            }
            if (what == action::erase || (what == action::add && width == 1)) {
                is_there = what == action::add;
                each->outcome = is_there != was_there ? fate::applied : fate::needless;
            }
            added = what == action::set && width == 2 && !was_there ? each : added;
        }
        const std::size_t entry_start = out_.size();
        out_.append(keys[index]);
        if (added != nullptr) {
            assign({at.type.part(1), {}, at.depth + 1, true}, false, *added);
            is_there = added->outcome != fate::orphaned;
        } else if (is_there && width == 2) {
            rewrite({at.type.part(1), at.value.part(parts[(2 * index) + 1]), at.depth + 1, true},
                    by_entry[index]);
        }
        out_.shorten(is_there ? out_.size() : entry_start);
        count += is_there ? 1 : 0;
    }
    const graph_value entries = out_.take(graph_.memory, start);
    out_.put_varint(count);
    out_.append(entries);
}

const saved_type* record_editor::assign(const site& at, bool is_present, override_edit& edit) {
    const std::size_t start = out_.size();
    const saved_type* const type = put(at, is_present, edit);
    const graph_value written = out_.take(graph_.memory, start);
    out_.append(type != nullptr ? written : at.value);
    // A value that only the loader converts may equal the prefab's too.
    const bool is_same =
        type != &at.type.saved || (is_present && graph_.is_same_value(at.value, written, walker_));
    edit.outcome = type == nullptr ? override_value::fate::orphaned
                   : is_same       ? override_value::fate::pinned
                                   : override_value::fate::applied;
    edit.pins_fields = type != nullptr && is_present && !is_same &&
                       at.type.saved.code == type_code::record &&
                       edit.saved.type->code == type_code::record;
    return type != nullptr ? type : &at.type.saved;
}

const saved_type* record_editor::put(const site& at, bool is_present, override_edit& edit) {
    const saved_type& type = at.type.saved;
    if (type.code == type_code::omissible ||
        (type.code == type_code::optional && edit.saved.type->code != type.code)) {
        out_.put_varint(1);
        const bool is_full = is_present && !is_empty_list(at.value);
        const saved_type* const content =
            put({at.type.part(0), is_full ? at.value.part(at.value.bytes.substr(1)) : graph_value{},
                 at.depth, at.has_fixed_type},
                is_full, edit);
        return content == nullptr             ? nullptr
               : content == type.parts.data() ? &type
                                              : &graph_.types.with_part(type, 0, *content);
    }
    const std::size_t start = out_.size();
    const conversion_end end =
        converter_.convert(at.type, is_present ? &at.value : nullptr, edit.saved);
    if (end == conversion_end::refused) {
        fail(edit, make_error(errc::bad_value, {converter_.refusal}));
    }
    if (end != conversion_end::unknown) {
        return end == conversion_end::done ? &type : nullptr;
    }
    out_.shorten(start);
    const result<typed_value> loaded =
        at.has_fixed_type ? converter_.load_as(at.type, edit.saved) : edit.saved;
    if (!loaded) {
        fail(edit, loaded.error());
        return nullptr;
    }
    out_.append(loaded->value);
    return loaded->type;
}

void record_editor::fail(const override_edit& edit, error cause) {
    cause.set_path(concatenate({graph_[owner_->root].id, ".", edit.name.text()}));
    if (status_) {
        status_ = std::move(cause);
    }
}

} // namespace keel::inline KEEL_ABI::detail
