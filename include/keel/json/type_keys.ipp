#pragma once

#include <keel/json/type_keys.hpp>

#include <keel/json/spelling.hpp>
#include <keel/object/link_state.hpp>

#include <algorithm>
#include <cstdint>
#include <string>

namespace keel::inline KEEL_ABI::detail {

bool fits_one_line(type_code code, const vector<saved_type>& parts) noexcept {
    constexpr std::size_t most = 4;
    const auto is_simple = [is_tuple = code == type_code::tuple](const saved_type& part) {
        const type_code inner = value_type_of(part).code;
        return is_number(inner) || part.name == link_field ||
               (is_tuple && (inner < type_code::list || inner == type_code::enumeration));
    };
    return parts.size() <= most && std::all_of(parts.begin(), parts.end(), is_simple);
}

const prepared_key& type_keys::of_alternative(const saved_type& variant, std::size_t choice) {
    std::size_t first = first_alternatives_.find(&variant);
    if (first == 0) [[unlikely]] {
        first = alternatives_.size() + 1;
        for (const std::string& key : alternative_keys(variant)) {
            alternatives_.push_back(out_.prepare_key(key));
        }
        first_alternatives_[&variant] = static_cast<std::uint32_t>(first);
    }
    return alternatives_[first - 1 + choice];
}

void type_keys::prepare(const saved_definition& definition, field_keys& made) {
    made.keys.reserve(definition.fields.size());
    for (const saved_type& field : definition.fields) {
        made.keys.push_back(out_.prepare_key(key_of_field(field.name)));
    }
    made.fits_one_line = fits_one_line(definition.code, definition.fields);
    made.is_prepared = true;
}

} // namespace keel::inline KEEL_ABI::detail
