#pragma once

#include <keel/json/value_typer.hpp>

#include <keel/core/error.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/number_parsing.hpp>
#include <keel/json/spelling.hpp>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The end of an error about a bare value that has no type.
inline constexpr std::string_view typed_value_advice =
    R"(; give the whole value as {"$type": ..., "$value": ...})";

/// The type that a value such as `{"$weak": "gate"}` names, or else `type_code{}`.
inline type_code short_form_code(const json_tape& tape, json_tape::node at) {
    for (const type_code code : {type_code::ref, type_code::weak, type_code::asset}) {
        if (tape.find(at, short_form_key(code)) != json_tape::none) {
            return code;
        }
    }
    return {};
}

bool value_typer::has_type(const json_tape& tape, node at) {
    return tape.find(at, "$type") != json_tape::none ||
           (short_form_code(tape, at) != type_code{} && tape.count(at) == 1);
}

bool value_typer::find_type(node at, const shape* current, draft_type& type, node& value) {
    if (const node declared = tape_.find(at, "$type"); declared != json_tape::none) {
        return in_.expect_keys(at, {"$type", "$value"}) && in_.require(at, "$value", value) &&
               resolver_.read_declared(declared, type, current);
    }
    if (const type_code code = short_form_code(tape_, at); code != type_code{}) {
        return read_short_form(at, code, type, value);
    }
    value = at;
    return infer({at}, type, 0);
}

bool value_typer::read_short_form(node at, type_code code, draft_type& type, node& value) {
    value = at + 2;
    if (tape_.is(value, kind::array)) {
        type = draft_type{type_code::list, 0, nullptr, {{code}}};
    } else {
        type = draft_type{code};
    }
    return in_.expect_keys(at, {short_form_key(code)});
}

bool value_typer::infer(json_nodes values, draft_type& type, std::size_t depth) {
    const std::size_t count = values.size();
    if (count != 0 && depth + 2 >= schema_depth_limit) {
        return in_.fail(values[0], errc::limit_exceeded,
                        {"a value without a type is nested too deeply", typed_value_advice});
    }
    if (depth != 0 && count != 0 && !in_.has_stack_room(values[0])) {
        return false;
    }
    detail::erase_if(values, [this](node each) { return tape_.is(each, kind::null); });
    if (values.size() != count) {
        type.code = type_code::optional;
        return infer(std::move(values), type.parts.emplace_back(), depth + 1);
    }
    if (const node odd = find_odd_one(values); odd != json_tape::none) {
        return in_.fail(odd, errc::wrong_type,
                        {"the file holds ", tape_.describe(odd), " where an earlier element has ",
                         tape_.describe(values[0]), typed_value_advice});
    }
    // Nothing gives a type to what is inside `null` or `[]`, and any will do.
    switch (values.empty() ? kind::boolean : kind_of(values[0])) {
    case kind::array:
        return infer_sequence(values, type, depth);
    case kind::object:
        return infer_struct(values, type, depth);
    case kind::number:
        type.code = infer_number(values);
        return true;
    case kind::string:
        type.code = type_code::string;
        return true;
    default:
        type.code = type_code::boolean;
        return true;
    }
}

bool value_typer::infer_sequence(const json_nodes& arrays, draft_type& type, std::size_t depth) {
    const std::size_t length = tape_.count(arrays[0]);
    json_nodes elements;
    bool have_one_length = true;
    for (const node each : arrays) {
        const json_nodes inside = tape_.values_in(each);
        have_one_length = have_one_length && inside.size() == length;
        elements.append(inside.begin(), inside.end());
    }
    if (!have_one_length || find_odd_one(elements) == json_tape::none) {
        type.code = type_code::list;
        return infer(std::move(elements), type.parts.emplace_back(), depth + 1);
    }
    type.code = type_code::tuple;
    for (std::size_t part = 0; part < length; ++part) {
        json_nodes column;
        for (std::size_t index = part; index < elements.size(); index += length) {
            column.push_back(elements[index]);
        }
        if (!infer(std::move(column), type.parts.emplace_back(), depth + 1)) {
            return false;
        }
    }
    return true;
}

bool value_typer::infer_struct(const json_nodes& objects, draft_type& type, std::size_t depth) {
    vector<draft_field> fields;
    vector<json_nodes> values;
    name_table indices;
    const auto add_value = [&](node key) {
        const std::string_view spelt = tape_.string(key);
        if (spelt.starts_with('$') && !spelt.starts_with("$$")) {
            return fail_reserved_key(key, depth);
        }
        const std::size_t index = indices.insert({spelt, fields.size()}).first->second;
        if (index == fields.size()) {
            fields.push_back({field_of_key(spelt), {}, key});
            values.emplace_back();
        }
        values[index].push_back(key + 1);
        return true;
    };
    if (!std::all_of(objects.begin(), objects.end(),
                     [&](node each) { return tape_.for_each_item(each, add_value); })) {
        return false;
    }
    for (std::size_t index = 0; index < fields.size(); ++index) {
        fields[index].is_omissible = values[index].size() != objects.size();
        if (!infer(std::move(values[index]), fields[index].type, depth + 1)) {
            return false;
        }
    }
    type.code = type_code::record;
    type.definition = &resolver_.implied.struct_with(fields, objects[0]);
    return true;
}

type_code value_typer::infer_number(const json_nodes& numbers) const {
    const auto are_all = [&](auto parse) {
        return std::all_of(numbers.begin(), numbers.end(),
                           [&](node each) { return parse(tape_.spelling(each)).has_value(); });
    };
    if (are_all(parse_integer<std::int64_t>)) {
        return type_code::i64;
    }
    return are_all(parse_integer<std::uint64_t>) ? type_code::u64 : type_code::f64;
}

value_typer::kind value_typer::kind_of(node at) const {
    return tape_.find(at, "$bytes") != json_tape::none ? kind::string : tape_.kind_of(at);
}

value_typer::node value_typer::find_odd_one(const json_nodes& values) const {
    kind first = kind::null;
    for (const node each : values) {
        const kind next = kind_of(each);
        first = first == kind::null ? next : first;
        if (next != first && next != kind::null) {
            return each;
        }
    }
    return json_tape::none;
}

bool value_typer::fail_reserved_key(node key, std::size_t depth) {
    return in_.fail(key, errc::bad_text,
                    {"the key \"", tape_.string(key), "\" means nothing here",
                     depth == 0 ? R"(; use "$ref", "$weak" or "$asset", or "$type" with "$value")"
                                : typed_value_advice});
}

} // namespace keel::inline KEEL_ABI::detail
