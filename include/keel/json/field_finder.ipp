#pragma once

#include <keel/json/field_finder.hpp>

#include <keel/codec/shape.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/text_words.hpp>
#include <keel/json/spelling.hpp>
#include <keel/json/suggestions.hpp>

namespace keel::inline KEEL_ABI::detail {

bool field_finder::push(draft_definition& type, node at, bool is_in_table) {
    if (!resolver_.index_members(type, at) || !in_.spend_effort(at, type.all_fields.size())) {
        return false;
    }
    const std::size_t first = values.size();
    pad(values, first + type.all_fields.size(), json_tape::none);
    return tape_.is(at, kind::object) ? match_keys(type, at, first, is_in_table)
                                      : match_positions(type, at, first);
}

bool field_finder::match_keys(draft_definition& type, node object, std::size_t first,
                              bool is_in_table) {
    // The values of one type mostly have their keys in one order, whoever wrote them. So each key
    // is first compared with the field that came at this point the last time.
    std::size_t* expected = &type.first_field;
    const node end = tape_.end_of(object);
    for (node key = object + 1; key != end; key = tape_.end_of(key + 1)) {
        const std::string_view spelt = tape_.string(key);
        std::string_view name = spelt;
        if (spelt.starts_with('$')) {
            if (type.code == type_code::object &&
                (spelt == "$id" || spelt == "$class" || spelt == "$wires")) {
                continue;
            }
            name = field_of_key(spelt);
        }
        const bool is_expected = *expected < type.all_fields.size() &&
                                 is_same_text(type.all_fields[*expected]->name, name);
        if ((is_in_table && !in_.spend_effort_on_string(key)) ||
            (!is_expected && !look_up(type, name, key, first, *expected))) {
            return in_.errors.blame_field(spelt);
        }
        if (detail::exchange(values[first + *expected], key + 1) != json_tape::none) {
            return in_.fail(key, errc::bad_text,
                            {"\"", spelt, "\" is another name for a field that is given already"});
        }
        expected = &type.all_fields[*expected]->next_field;
    }
    return true;
}

bool field_finder::match_positions(draft_definition& type, node array, std::size_t first) {
    const slice<const field_shape> current =
        type.program_types.empty() ? slice<const field_shape>{} : type.program_types[0]->fields;
    const std::size_t count = tape_.is(array, kind::array) ? tape_.count(array) : 0;
    const bool is_declared = count == type.fields.size();
    if (!tape_.is(array, kind::array) ||
        (!is_declared && (count == 0 || count != current.size()))) {
        return in_.fail_type(array, struct_advice(type));
    }
    std::size_t position = 0;
    return tape_.for_each_item(array, [&](node each) {
        std::size_t index = position++;
        if (!is_declared && !look_up(type, current[index].notes.name, each, first, index)) {
            return false;
        }
        values[first + index] = each;
        return true;
    });
}

bool field_finder::look_up(draft_definition& type, std::string_view name, node at,
                           std::size_t first, std::size_t& index) {
    const bool is_found = resolver_.find_field(type, name, at, index);
    pad(values, first + type.all_fields.size(), json_tape::none);
    return is_found;
}

} // namespace keel::inline KEEL_ABI::detail
