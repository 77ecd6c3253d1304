#pragma once

#include <keel/json/alternative_finder.hpp>

#include <keel/catalog/labelled_types.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/error.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/number_parsing.hpp>
#include <keel/json/spelling.hpp>
#include <keel/json/suggestions.hpp>
#include <keel/match/alternative_match.hpp>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

std::size_t bare_alternative(const json_tape& tape, json_tape::node at, const draft_type& type) {
    const std::size_t none = type.parts.size();
    const auto first = [&](type_code lowest, type_code highest) {
        const auto is_wanted = [=](const draft_type& each) {
            return each.code >= lowest && each.code <= highest;
        };
        return static_cast<std::size_t>(
            std::find_if(type.parts.begin(), type.parts.end(), is_wanted) - type.parts.begin());
    };
    if (tape.is(at, json_tape::kind::boolean)) {
        return first(type_code::boolean, type_code::boolean);
    }
    if (tape.is(at, json_tape::kind::string)) {
        const auto wide = std::find_if(type.parts.begin(), type.parts.end(),
                                       [](const draft_type& each) { return each.is_wide_string; });
        const std::size_t narrow = first(type_code::string, type_code::string);
        return narrow != none ? narrow : static_cast<std::size_t>(wide - type.parts.begin());
    }
    if (!tape.is_number(at)) {
        return none;
    }
    const std::size_t integer = first(type_code::i8, type_code::u64);
    const std::size_t real = first(type_code::f32, type_code::f64);
    std::int64_t with_sign = 0;
    std::uint64_t without_sign = 0;
    const bool is_whole =
        get_whole_number(tape, at, with_sign) || get_whole_number(tape, at, without_sign);
    return real == none || (is_whole && integer != none) ? integer : real;
}

/// Whether a value has exactly the fields or the length of a type, in its first few levels.
inline bool matches_layout(const json_tape& tape, json_tape::node at, const draft_type& type,
                           std::size_t depth = 0) {
    constexpr std::size_t deepest = 4;
    if (depth == deepest || (type.code != type_code::record && type.code != type_code::array)) {
        return true;
    }
    const std::size_t size =
        type.code == type_code::record ? type.definition->fields.size() : type.length;
    if (!tape.is_container(at) || tape.count(at) != size) {
        return false;
    }
    if (type.code == type_code::array || tape.is(at, json_tape::kind::array)) {
        return tape.is(at, json_tape::kind::array);
    }
    const vector<draft_field>& fields = type.definition->fields;
    return std::all_of(fields.begin(), fields.end(), [&](const draft_field& field) {
        const json_tape::node value = tape.find(at, key_of_field(field.name));
        return value != json_tape::none && matches_layout(tape, value, field.type, depth + 1);
    });
}

/// Chooses among alternatives that have the same label. Without a schema, the `#2` in a key refers
/// to the program's order, which may have changed since the text was written. So if the value does
/// not fit the alternative at `index`, but fits exactly one other, this gives that other.
KEEL_NOINLINE inline std::size_t choose_by_layout(const json_tape& tape, json_tape::node value,
                                                  const draft_type& variant, std::size_t index) {
    std::size_t best = index;
    std::size_t count = 0;
    for (std::size_t other = 0; other < variant.parts.size(); ++other) {
        if (other != index && variant.parts[other].name == variant.parts[index].name &&
            matches_layout(tape, value, variant.parts[other])) {
            best = other;
            ++count;
        }
    }
    return count == 1 && !matches_layout(tape, value, variant.parts[index]) ? best : index;
}

bool alternative_finder::find(draft_type& variant, node at, std::size_t& index) {
    if (!in_.tape.is(at, json_tape::kind::object) || in_.tape.count(at) != 1) {
        return in_.fail_type(
            at, concatenate({"an object with one alternative, such as {\"",
                             variant.parts.empty() ? "" : variant.parts[0].name, "\": ...}"}));
    }
    const node key = at + 1;
    if (variant.key_table == 0) {
        key_table& added = tables_.emplace_back();
        added.keys = alternative_keys(variant);
        for (std::size_t each = 0; each < added.keys.size(); ++each) {
            added.indices.insert({added.keys[each], each});
        }
        variant.key_table = tables_.size();
    }
    name_table& indices = tables_[variant.key_table - 1].indices;
    const std::string_view name = in_.tape.string(key);
    if (const name_table::entry* const known = indices.find(name)) {
        index = variant.is_from_program && known->second < variant.parts.size()
                    ? choose_by_layout(in_.tape, key + 1, variant, known->second)
                    : known->second;
        return true;
    }
    if (!find_undeclared(variant, key, index)) {
        return false;
    }
    indices[name] = index;
    return true;
}

draft_type* alternative_finder::type_at(draft_type& variant, std::size_t index, node at) {
    if (index < variant.parts.size()) {
        return &variant.parts[index];
    }
    const std::size_t extra = index - variant.parts.size();
    return in_.spend_effort(at, extra)
               ? &*std::next(variant.extras.begin(), static_cast<std::ptrdiff_t>(extra))
               : nullptr;
}

bool alternative_finder::find_undeclared(draft_type& variant, node key, std::size_t& index) {
    const std::string_view name = in_.tape.string(key);
    index = variant.parts.size();
    for (const draft_type& each : variant.extras) {
        if (each.key == name) {
            return true;
        }
        ++index;
    }
    if (!in_.spend_effort(key, index)) {
        return false;
    }
    draft_type added = untyped_stand_in();
    added.name = name;
    added.is_untyped = true;
    if (variant.program_type != nullptr) {
        const draft_type current = resolver_.program.from_shape(*variant.program_type);
        const vector<std::string> keys = alternative_keys(current);
        const auto found = std::find(keys.begin(), keys.end(),
                                     updated_label(name, *variant.program_type, resolver_.types));
        if (found != keys.end()) {
            added = current.parts[static_cast<std::size_t>(found - keys.begin())];
            // A renamed alternative may be in the draft already, under another of its labels.
            index = index_of_label(variant, *found);
            if (index != variant.parts.size() + variant.extras.size()) {
                return true;
            }
        }
    }
    // An open variant accepts any type, so it would load the stand-in as a real list of objects.
    // Its labels are the names of types in the catalog.
    const bool is_open = variant.program_type != nullptr && variant.program_type->is_open();
    if (const shape* const labelled =
            is_open && added.is_untyped ? labelled_types{resolver_.types}.find(name) : nullptr) {
        added = resolver_.program.from_shape(*labelled);
        added.name = name;
    }
    if (added.is_untyped &&
        (variant.program_type == nullptr || resolver_.is_for_document || is_open)) {
        return in_.fail(
            key, errc::unknown_name,
            {"the variant has no alternative ", name, suggest_alternative(variant, name)});
    }
    index = variant.parts.size() + variant.extras.size();
    added.key = name;
    variant.extras.push_back(std::move(added));
    return true;
}

std::size_t alternative_finder::index_of_label(const draft_type& variant,
                                               const std::string& label) const {
    const auto is_wanted = [&](const draft_type& each) {
        return updated_label(each.name, *variant.program_type, resolver_.types) == label;
    };
    const auto declared = std::find_if(variant.parts.begin(), variant.parts.end(), is_wanted);
    if (declared != variant.parts.end()) {
        return static_cast<std::size_t>(declared - variant.parts.begin());
    }
    const auto extra = std::find_if(variant.extras.begin(), variant.extras.end(), is_wanted);
    return variant.parts.size() +
           static_cast<std::size_t>(std::distance(variant.extras.begin(), extra));
}

} // namespace keel::inline KEEL_ABI::detail
