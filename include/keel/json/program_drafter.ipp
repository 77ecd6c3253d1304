#pragma once

#include <keel/json/program_drafter.hpp>

#include <keel/codec/lookup.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/slice.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/characters.hpp>
#include <keel/match/alternative_match.hpp>
#include <keel/reflect/entries.hpp>

#include <algorithm>
#include <string>

namespace keel::inline KEEL_ABI::detail {

draft_type program_drafter::from_shape(const shape& type, std::size_t depth) {
    // A bitset may be typed with any number of bits.
    const bool has_bits = type.code == type_code::array && type.actions->bits != nullptr;
    draft_type made{has_bits ? type_code::list : type.code, has_bits ? 0 : type.length};
    made.program_type = &type;
    made.is_from_program = true;
    made.is_wide_string = is_wide_string(type);
    if (type.code >= type_code::record) {
        made.definition = &definition_of(type);
    } else if (depth + 2 == schema_depth_limit) { // a codec that contains itself
        return {type_code::tuple};
    }
    for (std::size_t index = 0; made.definition == nullptr && index < type.parts.size(); ++index) {
        made.parts.push_back(from_shape(type.parts[index](), depth + 1));
        made.parts.back().name = type.labels.empty() ? "" : type.labels[index]();
    }
    return made;
}

draft_definition& program_drafter::definition_of(const shape& type) {
    draft_definition*& known = known_[&type];
    if (known != nullptr) {
        return *known;
    }
    draft_definition& made = add_definition(definitions_);
    known = &made;
    made.code = type.code;
    made.name = type.name;
    made.program_types = {&type};
    made.is_from_program = true;
    for (const shape_source base : type.parts) {
        made.bases.push_back(&definition_of(base()));
    }
    for (const enumerator_entry& each : type.enumerators) {
        made.enumerators.push_back({each.notes.name, each.value});
    }
    made.fields.reserve(type.fields.size());
    for (const field_shape& field : type.fields) {
        made.fields.push_back({field.notes.name, from_shape(field.type())});
        made.fields.back().is_from_program = true;
    }
    return made;
}

/// Whether a declared type equals one of the program's, as far as its first few levels show.
inline bool has_same_structure(const draft_type& type, const shape& current,
                               std::size_t depth = 0) {
    constexpr std::size_t deepest = 4;
    if (type.code != current.code || depth == deepest) {
        return type.code == current.code;
    }
    if (type.definition != nullptr) {
        const vector<draft_field>& fields = type.definition->fields;
        return type.definition->enumerators.size() == current.enumerators.size() &&
               std::equal(fields.begin(), fields.end(), current.fields.begin(),
                          current.fields.end(),
                          [depth](const draft_field& field, const field_shape& other) {
                              return field.name == other.notes.name &&
                                     has_same_structure(field.type, other.type(), depth + 1);
                          });
    }
    return type.length == current.length &&
           std::equal(type.parts.begin(), type.parts.end(), current.parts.begin(),
                      current.parts.end(), [depth](const draft_type& part, shape_source other) {
                          return has_same_structure(part, other(), depth + 1);
                      });
}

/// A type as the schema declares it, without what its values and the program have added.
inline draft_type as_declared(const draft_type& type) {
    draft_type made{type.code, type.length, type.definition, {}, type.name};
    made.is_wide_string = type.is_wide_string;
    for (const draft_type& each : type.parts) {
        made.parts.push_back(as_declared(each));
    }
    return made;
}

draft_definition& program_drafter::copy_for(draft_definition& shared, const shape& current) {
    draft_definition* last = &shared;
    for (draft_definition* each = &shared; each != nullptr; each = each->next_copy) {
        if (each->program_types[0] == &current) {
            return *each;
        }
        last = each;
    }
    draft_definition& made = add_definition(definitions_);
    last->next_copy = &made;
    made.code = shared.code;
    made.name = shared.name;
    made.source = shared.source;
    made.program_types = {&current};
    for (const draft_field& each : shared.fields) {
        made.fields.push_back({each.name, as_declared(each.type), each.source});
        made.fields.back().is_omissible = each.is_omissible;
    }
    return made;
}

void program_drafter::link(draft_type& type, const shape& current, const catalog& types) {
    // The loader converts between arrays and lists, and between types of numbers.
    const auto has_elements = [](type_code code) {
        return is_list(code) || code == type_code::array;
    };
    if (type.code != current.code && !(has_elements(type.code) && has_elements(current.code)) &&
        !(is_number(type.code) && is_number(current.code))) {
        return;
    }
    // Once a type is linked, values may have been read with its definition.
    if (type.code == type_code::record && type.program_type == nullptr &&
        !type.definition->program_types.empty()) {
        const shape& first = *type.definition->program_types[0];
        if (&first != &current &&
            !(has_same_structure(type, first) && has_same_structure(type, current))) {
            type.definition = &copy_for(*type.definition, current);
        }
    }
    type.program_type = &current;
    if (type.is_wide_string && is_wide_string(current)) {
        type.parts[0].code = current.parts[0]().code; // so that the string is encoded for it
    }
    if (type.definition != nullptr && type.definition->program_types.empty()) {
        type.definition->program_types = {&current};
    }
    // Alternatives are matched by label, and by structure too if several have that label. The parts
    // of other types are matched by position.
    for (std::size_t index = 0; index < type.parts.size(); ++index) {
        if (current.labels.empty()) {
            if (index < current.parts.size()) {
                link(type.parts[index], current.parts[index](), types);
            }
            continue;
        }
        const std::string label = updated_label(type.parts[index].name, current, types);
        const auto has_label = [&](label_source each) { return each() == label; };
        const bool is_repeated =
            std::count_if(current.labels.begin(), current.labels.end(), has_label) > 1;
        for (std::size_t other = 0; other < current.parts.size(); ++other) {
            if (has_label(current.labels[other]) &&
                (!is_repeated || has_same_structure(type.parts[index], current.parts[other]()))) {
                link(type.parts[index], current.parts[other](), types);
            }
        }
    }
}

const field_shape* find_program_field(const draft_definition& type, std::string_view name) {
    const auto find = [&](std::string_view later) -> const field_shape* {
        for (const shape* const owner : type.program_types) {
            for (const field_shape& field : owner->fields) {
                if (field.notes.name == later) {
                    return &field;
                }
            }
        }
        return nullptr;
    };
    return find_renamed(name, slice_of(type.program_types), find);
}

} // namespace keel::inline KEEL_ABI::detail
