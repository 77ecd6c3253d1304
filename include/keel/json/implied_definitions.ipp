#pragma once

#include <keel/json/implied_definitions.hpp>

namespace keel::inline KEEL_ABI::detail {

draft_definition& implied_definitions::class_with(std::string_view name, draft_definition* base,
                                                  const vector<draft_field>& fields,
                                                  json_tape::node source) {
    return find_or_add(type_code::object, name, base, fields, source);
}

draft_definition& implied_definitions::find_or_add(type_code code, std::string_view name,
                                                   draft_definition* base,
                                                   const vector<draft_field>& fields,
                                                   json_tape::node source) {
    signature_.clear();
    add_number(static_cast<std::size_t>(code));
    add_name(name);
    add_number(base == nullptr ? 0 : base->number + 1);
    for (const draft_field& each : fields) {
        add_name(each.name);
        add_number(each.is_omissible ? 1 : 0);
        add_type(each.type);
    }
    draft_definition*& known = by_signature_[signature_];
    if (known == nullptr) {
        known = &add_definition(definitions_);
        known->code = code;
        known->name = name;
        known->source = source;
        known->fields = fields;
        if (base != nullptr) {
            known->bases.push_back(base);
        }
    }
    return *known;
}

void implied_definitions::add_number(std::size_t number) {
    for (; number >= 0x80; number >>= 7U) {
        signature_ += static_cast<char>(number | 0x80U);
    }
    signature_ += static_cast<char>(number);
}

void implied_definitions::add_name(std::string_view name) {
    add_number(name.size());
    signature_ += name;
}

void implied_definitions::add_type(const draft_type& type) {
    add_number(static_cast<std::size_t>(type.code));
    if (type.definition != nullptr) {
        add_number(type.definition->number);
    } else if (type.code >= type_code::list) {
        add_number(type.is_wide_string ? 1 : 0);
        add_number(type.length);
        add_number(type.parts.size());
        for (const draft_type& part : type.parts) {
            add_name(part.name);
            add_type(part);
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
