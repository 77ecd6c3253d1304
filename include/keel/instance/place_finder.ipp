#pragma once

#include <keel/instance/place_finder.hpp>

#include <keel/core/text_hash.hpp>
#include <keel/instance/scalars.hpp>
#include <keel/value/parse_number.hpp>

namespace keel::inline KEEL_ABI::detail {

place_step step_to_key(const saved_type& type, std::string_view key) {
    std::string text = text_of_scalar(type, key);
    const bool is_quoted = !is_number(type.code) || text.starts_with('-');
    return {place_step::kind::subscript, std::move(text), is_quoted};
}

std::size_t index_given_by(const place_step& step, std::size_t count) noexcept {
    std::uint32_t index = 0;
    return step.what == place_step::kind::subscript && parse_digits(step.text, index) &&
                   index < count
               ? index
               : count;
}

place_finder::split_value& place_finder::room_for(const void* type, std::string_view bytes) {
    constexpr std::size_t large_size = 256;
    if (bytes.size() < large_size) {
        small_.parts = {};
        return small_;
    }
    std::uint64_t& number = numbers_[mix_bits(key_of_address(type)) + key_of_address(bytes.data())];
    if (number == 0) {
        large_.push_back(make_box<split_value>());
        number = large_.size();
    }
    return *large_[static_cast<std::size_t>(number - 1)];
}

std::size_t place_finder::find_part(const saved_type& type, split_value& whole,
                                    const place_step& step, vector<place_step>& exact) {
    const value_parts& parts = whole.parts;
    std::size_t index = 0;
    if (type.code == type_code::map) {
        if (&whole != &small_) {
            for (std::size_t key = whole.keys.empty() ? parts.size() : 0; key != 0; key -= 2) {
                whole.keys[hash_text(text_of_scalar(type.parts[0], parts[key - 2]))] = key - 2;
            }
            const auto found = whole.keys.find(hash_text(step.text));
            index =
                found != whole.keys.end() ? static_cast<std::size_t>(found->second) : parts.size();
        }
        while (index < parts.size() && text_of_scalar(type.parts[0], parts[index]) != step.text) {
            index += 2;
        }
        exact.push_back(index < parts.size() ? step_to_key(type.parts[0], parts[index]) : step);
        return index < parts.size() ? index + 1 : index;
    }
    if (type.code != type_code::record) {
        return index_given_by(exact.push_back(step), parts.size());
    }
    while (index < parts.size() && type.definition->fields[index].name != step.text) {
        ++index;
    }
    exact.push_back({place_step::kind::field, step.text});
    return index;
}

found_place place_finder::find(const record_type& type, std::string_view record,
                               const vector<place_step>& steps) {
    value_walker walker;
    found_place found;
    value_parts& fields = room_for(&type, record).parts;
    if (fields.size() == 0) {
        fields = walker.split(type.fields, record);
    }
    for (std::size_t index = 0; !steps.empty() && index < fields.size(); ++index) {
        if (type.fields[index]->name == steps[0].text) {
            found = {type.fields[index], fields[index], {{place_step::kind::field, steps[0].text}}};
        }
    }
    for (const place_step* next = steps.begin() + (steps.empty() ? 0 : 1);
         found.type != nullptr &&
         (next != steps.end() || found.type->code == type_code::omissible);) {
        const saved_type& whole = *found.type;
        if (is_leaf(whole.code) || whole.code == type_code::list ||
            (whole.code == type_code::map && !is_nameable_key(whole.parts[0].code))) {
            found.is_exact = false;
            break;
        }
        split_value& split = room_for(&whole, found.bytes);
        value_parts& parts = split.parts;
        if (parts.size() == 0) {
            parts = walker.split(whole, found.bytes);
        }
        std::size_t index = 0;
        if (whole.code == type_code::variant) {
            const std::string& label = whole.parts[parts.choice].name;
            found.steps.push_back({place_step::kind::alternative, label});
            index = next->what == place_step::kind::alternative && (next++)->text != label ? 1 : 0;
        } else if (whole.code != type_code::optional && whole.code != type_code::omissible) {
            index = find_part(whole, split, *next++, found.steps);
        }
        found.type = index < parts.size() ? &type_of_part(whole, index, parts.choice) : nullptr;
        found.bytes = index < parts.size() ? parts[index] : std::string_view{};
    }
    return found;
}

} // namespace keel::inline KEEL_ABI::detail
