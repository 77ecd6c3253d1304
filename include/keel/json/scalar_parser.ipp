#pragma once

#include <keel/json/scalar_parser.hpp>

#include <keel/codec/enum_text.hpp>
#include <keel/codec/enumerations.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/error.hpp>
#include <keel/core/nearest.hpp>
#include <keel/core/number.hpp>
#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/characters.hpp>
#include <keel/json/number_parsing.hpp>
#include <keel/json/spelling.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/value/parse_number.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>

namespace keel::inline KEEL_ABI::detail {

bool scalar_parser::read_number(type_code code, node at) {
    return read_numbers(code, at, 1) == 1 || read_number_name(code, at);
}

bool scalar_parser::read_number_name(type_code code, node at) {
    if (tape_.is_number(at)) {
        return fail_too_large(at, code);
    }
    if (tape_.is(at, kind::string) && code >= type_code::f32 &&
        (code == type_code::f32 ? put_real_of_name<float>(out_, tape_.string(at))
                                : put_real_of_name<double>(out_, tape_.string(at)))) {
        return true;
    }
    return in_.fail_type(at, concatenate({"a number (", name_of(code), ")"}));
}

bool scalar_parser::read_integer_key(type_code code, node key) {
    const std::optional<any_number> number =
        is_integer(code) ? parse_number(tape_.string(key)) : std::nullopt;
    return number && put_integer(code, *number);
}

bool scalar_parser::put_integer(type_code code, const any_number& number) {
    std::array<std::byte, sizeof(std::uint64_t)> bytes{};
    if (!is_integer(code) || !store_integer(number, code, bytes.data())) {
        return false;
    }
    out_.put_bytes(bytes.data(), size_of_number(code));
    return true;
}

bool scalar_parser::read_string(node at) {
    if (!tape_.is(at, kind::string)) {
        return read_bytes(at);
    }
    out_.put_string(tape_.string(at));
    return true;
}

bool scalar_parser::read_bytes(node at) {
    const node digits = tape_.find(at, "$bytes");
    if (tape_.is(digits, kind::string) && tape_.count(at) == 1) {
        if (const std::optional<std::string> bytes = parse_hex(tape_.string(digits))) {
            out_.put_string(*bytes);
            return true;
        }
    }
    return in_.fail_type(at, "a string");
}

std::size_t scalar_parser::character_size_in(const draft_type& type) noexcept {
    if (type.program_type != nullptr && type.code != type_code::tuple) {
        return character_size(type.parts.empty() ? *type.program_type
                                                 : type.program_type->parts[0]());
    }
    return !type.is_wide_string ? 0 : (type.parts[0].code == type_code::u16 ? 2 : 4);
}

bool scalar_parser::read_characters(const draft_type& type, node at) {
    const std::size_t size = character_size_in(type);
    vector<std::uint32_t> units = to_code_units(tape_.string(at), size);
    const type_code code = type.parts.empty() ? type.code : type.parts[0].code;
    const std::size_t room = type.code == type_code::array ? type.length : 1;
    if (!is_list(type.code) && (units.size() > room || (units.empty() && type.parts.empty()))) {
        return in_.fail(at, errc::bad_value,
                        {tape_.describe(at), " is ", units.size(), " long as UTF-", 8 * size,
                         ", where there is room for ", room});
    }
    if (type.code == type_code::array) {
        if (!in_.spend_effort(at, room)) {
            return false;
        }
        units.resize(room);
    }
    // A list begins with its length. An array of no elements is saved as one zero byte.
    if (is_list(type.code) || units.empty()) {
        out_.put_varint(units.size());
    }
    return std::all_of(units.begin(), units.end(), [&](std::uint32_t unit) {
        const any_number number = code == type_code::i8 && size == 1
                                      ? any_number{static_cast<std::int8_t>(unit)}
                                      : any_number{unit};
        return put_integer(code, number) || fail_too_large(at, code);
    });
}

bool scalar_parser::read_enum(draft_definition& type, node at) {
    std::int64_t number = 0;
    if (tape_.is(at, kind::string)) {
        if (!resolver_.index_members(type, at)) {
            return false;
        }
        const std::string_view text = tape_.string(at);
        // A single name may itself contain a bar.
        if (const name_table::entry* const known = type.indices.find(text)) {
            number = type.enumerators[known->second].value;
        } else if (!(text.find('|') == std::string_view::npos
                         ? find_enumerator(type, text, at, number)
                         : read_flags(type, at, number))) {
            return false;
        }
    } else if (!get_whole_number(tape_, at, number)) {
        return in_.fail_type(at, "an enumerator");
    } else if (type.is_from_program && !is_enum_value(*type.program_types[0], number)) {
        // A text with a schema may have any number, because older versions of keel saved any.
        return fail_enum_value(at, *type.program_types[0]);
    }
    out_.put_signed_varint(number);
    return true;
}

bool scalar_parser::read_flags(draft_definition& type, node at, std::int64_t& number) {
    // The names may not be joined if the program's enum has no flags. There are two exceptions. A
    // misspelt name is left for the loader, which has a better error for it. And older versions of
    // keel joined the single bits of any enum, in texts that have a schema.
    const shape* const current = type.program_types.empty() ? nullptr : type.program_types[0];
    bool are_plain_enumerators = current != nullptr && current->enum_values == enum_kind::names;
    bool are_saved_bits = !type.is_from_program;
    const auto add_flag = [&](std::string_view name) {
        std::int64_t flag = 0;
        if (!find_enumerator(type, name, at, flag)) {
            return false;
        }
        number |= flag;
        are_saved_bits = are_saved_bits && std::has_single_bit(static_cast<std::uint64_t>(flag));
        are_plain_enumerators =
            are_plain_enumerators &&
            std::any_of(current->enumerators.begin(), current->enumerators.end(),
                        [name](const enumerator_entry& each) { return each.notes.name == name; });
        return true;
    };
    return for_each_flag_name(tape_.string(at), add_flag) &&
           (!are_plain_enumerators || are_saved_bits || fail_enum_value(at, *current));
}

bool scalar_parser::find_enumerator(draft_definition& type, std::string_view name, node at,
                                    std::int64_t& number) {
    if (const auto known = type.indices.find(name); known != type.indices.end()) {
        number = type.enumerators[known->second].value;
        return true;
    }
    if (type.program_types.empty()) {
        nearest_name nearest{name};
        for (const draft_enumerator& each : type.enumerators) {
            nearest.offer(each.name);
        }
        return in_.fail(at, errc::unknown_name,
                        {"the schema's enum has no enumerator ", name, nearest.hint()});
    }
    // In a text without a schema, an alias means what it does in the program. The loader refuses a
    // marker.
    if (const enumerator_alias* const alias =
            type.is_from_program ? find_alias(*type.program_types[0], name) : nullptr;
        alias != nullptr && alias->kind != alias_kind::marker) {
        number = alias->value;
        return true;
    }
    // The new number is a single bit, so that the name can be one of several flags. It is a high
    // bit, so that it differs from any number that the text is likely to have.
    const auto is_taken = [&](const draft_enumerator& each) { return each.value == number; };
    number = std::int64_t{1} << 62U;
    while (std::any_of(type.enumerators.begin(), type.enumerators.end(), is_taken)) {
        if (!in_.spend_effort(at, type.enumerators.size())) {
            return false;
        }
        number = number > (std::int64_t{1} << 32U) ? number / 2 : number - 1;
    }
    type.indices[name] = type.enumerators.size();
    type.enumerators.push_back({name, number});
    return true;
}

bool scalar_parser::fail_too_large(node at, type_code code) {
    return in_.fail(at, errc::bad_value, {tape_.describe(at), " does not fit in ", name_of(code)});
}

bool scalar_parser::fail_enum_value(node at, const shape& type) {
    constexpr std::size_t most = 12;
    const auto name_at = [&](std::size_t index) { return type.enumerators[index].notes.name; };
    return in_.fail(at, errc::bad_value,
                    {tape_.describe(at), " is not a value of ", type.name, "; type ",
                     type.enum_values == enum_kind::names ? "one of " : "any of ",
                     join_first_names(type.enumerators.size(), most, name_at)});
}

} // namespace keel::inline KEEL_ABI::detail
