#pragma once

#include <keel/json/type_resolver.hpp>

#include <keel/catalog/class_info.hpp>
#include <keel/catalog/lookup.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/spelling.hpp>
#include <keel/json/suggestions.hpp>
#include <keel/match/pairing.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

bool type_resolver::read_declared(node at, draft_type& type, const shape* current) {
    if (!schema.read_lone_type(at, type)) {
        return false;
    }
    if (current != nullptr) {
        program.link(type, *current, types);
    }
    return true;
}

bool type_resolver::find_class(node name, draft_definition*& found) {
    const std::string_view key = in_.tape.string(name);
    if (const name_table::entry* const known = class_indices_.find(key)) {
        found = classes_[known->second];
        return true;
    }
    if (!schema.find_class(key, found) || !complete_class(name, found)) {
        return false;
    }
    class_indices_[key] = classes_.size();
    classes_.push_back(found);
    return true;
}

bool type_resolver::index_members_once(draft_definition& type, node at) {
    type.is_indexed = true;
    definition_set seen;
    return add_members(type, type, seen, at);
}

bool type_resolver::find_field(draft_definition& type, std::string_view name, node key,
                               std::size_t& index) {
    if (const auto known = type.indices.find(name); known != type.indices.end()) {
        index = known->second;
        return true;
    }
    const field_shape* const current = find_program_field(type, name);
    const vector<const field_conversion*> conversions =
        find_conversions_of(name, current, {}, slice_of(type.program_types));
    const bool is_former_name =
        !conversions.empty() && (current == nullptr || current->notes.name != name);
    if (current != nullptr && !is_former_name) {
        // A renamed field may be in the draft already, under another of its names.
        for (index = 0; index < type.all_fields.size(); ++index) {
            if (find_program_field(type, type.all_fields[index]->name) == current) {
                return type.indices.insert({name, index}).second && in_.spend_effort(key, index);
            }
        }
    }
    draft_field& added = type.extras.emplace_back(draft_field{name, {}, key});
    added.is_omissible = true;
    added.is_from_program = current != nullptr || is_former_name;
    added.is_untyped = !added.is_from_program;
    added.type = added.is_untyped ? untyped_stand_in()
                                  : program.from_shape(is_former_name ? conversions[0]->old_type()
                                                                      : current->type());
    index = type.indices[name] = type.all_fields.size();
    type.all_fields.push_back(&added);
    has_changed = has_changed || type.is_used;
    if (!added.is_untyped || policy_ != unknown::keep) {
        return true;
    }
    // The loader drops a retired field even with unknown::keep, so that one needs no type.
    const bool is_dropped =
        !is_for_document && (type.is_retired || is_retired(name, slice_of(type.program_types)));
    return is_dropped ||
           fail_untyped(key, "the field", name, errc::unknown_name, suggest_field(type, name));
}

std::string type_resolver::suggest_name(node at, errc code) const {
    for (const box<draft_definition>& each : definitions_) {
        const draft_definition& type = *each;
        if (code == errc::unregistered_class && type.source == at) {
            return suggest_class(types, type.name);
        }
        for (const draft_field* const field : type.all_fields) {
            if (code == errc::unknown_name && field->source == at && !field->is_from_program) {
                return suggest_field(type, field->name);
            }
        }
    }
    return {};
}

void type_resolver::choose_type(const draft_definition& type, draft_field& field, node value) {
    for (const field_conversion* const each : find_conversions_of(
             field.name, find_program_field(type, field.name), {}, slice_of(type.program_types))) {
        if (!could_be(value, field.type.code) && could_be(value, each->old_type().code)) {
            field.type = program.from_shape(each->old_type());
        }
    }
}

bool type_resolver::could_be(node value, type_code code) const noexcept {
    switch (in_.tape.kind_of(value)) {
    case json_tape::kind::null:
        return may_be_null(code);
    case json_tape::kind::boolean:
        return code == type_code::boolean || code == type_code::optional;
    case json_tape::kind::string:
        return is_text(code) || code == type_code::enumeration || may_be_null(code);
    case json_tape::kind::array:
        return code >= type_code::list && code < type_code::record && code != type_code::variant;
    case json_tape::kind::object:
        return code >= type_code::list && code <= type_code::record;
    default:
        return is_number(code) || code == type_code::optional;
    }
}

bool type_resolver::fail_untyped(node at, std::string_view what, std::string_view name, errc code,
                                 std::string_view suggestion) {
    if (has_only_schema()) {
        return in_.fail(
            at, code,
            {what, " ", name, " is not in the file's schema; ", missing_type_advice, suggestion});
    }
    return in_.fail(at, code,
                    {what, " ", name,
                     " is neither in the file's schema nor in this program, so "
                     "nothing says how to read it",
                     suggestion});
}

bool type_resolver::complete_class(node at, draft_definition*& type) {
    const std::string_view name = type != nullptr ? type->name : in_.tape.string(at);
    const class_info* const info = types.find_saved(name);
    if (type == nullptr && info != nullptr && !info->type().is_facet()) {
        type = &program.definition_of(keel_codec(*info).form());
    } else if (type == nullptr) {
        type = &add_definition(definitions_);
        type->code = type_code::object;
        type->name = name;
        // The text does not give its bases, so any class of the program may have retired it.
        const std::vector<const class_info*> all = types.classes();
        const auto retiring = std::find_if(all.begin(), all.end(), [&](const class_info* each) {
            return is_retired(name, std::array{&keel_codec(*each).form()});
        });
        if (retiring != all.end()) {
            type->bases.push_back(&program.definition_of(keel_codec(**retiring).form()));
            type->is_retired = true;
        } else if (policy_ == unknown::keep) {
            return fail_untyped(at, "the class", name, errc::unregistered_class,
                                suggest_class(types, name));
        }
    }
    type->source = at;
    // The loader may load an unknown class as its nearest base that the program has.
    const class_info* nearest = info;
    for (const draft_definition* level = type; nearest == nullptr && !level->bases.empty();) {
        level = level->bases[0];
        nearest = types.find_saved(level->name);
    }
    type->program_types = nearest != nullptr ? lineage_shapes(*nearest) : vector<const shape*>{};
    return true;
}

bool type_resolver::add_members(draft_definition& type, draft_definition& level,
                                definition_set& seen, node at) {
    if (!in_.spend_effort(at, 1 + level.bases.size() + level.fields.size()) ||
        !in_.has_stack_room(at)) {
        return false;
    }
    for (draft_definition* const base : level.bases) {
        if (seen.insert(base).second && !add_members(type, *base, seen, at)) {
            return false;
        }
    }
    for (std::size_t index = 0; index < level.enumerators.size(); ++index) {
        type.indices.insert({level.enumerators[index].name, index});
    }
    for (draft_field& field : level.fields) {
        if (!type.indices.insert({field.name, type.all_fields.size()}).second) {
            return in_.fail(field.source, errc::bad_text,
                            {type.name, " has the field ", field.name, " twice"});
        }
        type.all_fields.push_back(&field);
        field.next_field = type.all_fields.size();
        if (const field_shape* const current =
                field.is_from_program ? nullptr : find_program_field(type, field.name)) {
            program.link(field.type, current->type(), types);
        }
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
