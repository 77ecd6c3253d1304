#pragma once

#include <keel/json/scalar_printer.hpp>

#include <keel/codec/enum_text.hpp>
#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/characters.hpp>

#include <algorithm>
#include <optional>
#include <string>

namespace keel::inline KEEL_ABI::detail {

bool scalar_printer::print_wide_string(const std::byte* units, std::size_t count,
                                       std::size_t unit_size) {
    const std::optional<std::string> text = from_code_units(units, count, unit_size);
    return text && append_quoted(out_.text, *text);
}

void scalar_printer::print_enum(const saved_type& type, std::int64_t number) {
    if (const saved_enumerator* const named = find_saved_enumerator(type, number)) {
        out_.name(named->name);
        return;
    }
    const vector<saved_enumerator>& enumerators = type.definition->enumerators;
    enum_names names{enumerators.data(), enumerators.size()};
    names.joins_negative_flag = false;
    const std::string flags = can_join_names(*type.definition) ? names.names_of(number) : "";
    if (flags.empty()) {
        out_.integer(number);
    } else {
        out_.name(flags);
    }
}

void scalar_printer::print_bytes(std::string_view bytes) {
    out_.text += "{\"$bytes\": \"";
    std::string digits;
    for (const char byte : bytes) {
        digits.clear();
        append_hex(digits, byte);
        out_.text += digits;
    }
    out_.text += "\"}";
}

bool scalar_printer::can_join_names(const saved_definition& type) {
    const auto is_one_word = [](const saved_enumerator& each) {
        return !each.name.empty() && each.name.find_first_of("| \t\r\n") == std::string::npos;
    };
    const auto [known, is_new] = joinable_.try_emplace(&type);
    if (is_new) {
        known->second = std::all_of(type.enumerators.begin(), type.enumerators.end(), is_one_word);
    }
    return known->second;
}

} // namespace keel::inline KEEL_ABI::detail
