#pragma once

#include <keel/json/schema_printer.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/sort.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/text.hpp>
#include <keel/json/characters.hpp>
#include <keel/json/spelling.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

void schema_printer::use(const saved_type& type) {
    if (type.definition != nullptr) {
        use(*type.definition);
    }
    for (const saved_type& part : type.parts) {
        use(part);
    }
}

void schema_printer::add(const saved_definition& definition) {
    if (definition.index >= numbers_.size()) {
        numbers_.resize(definition.index + 1);
    }
    used_.push_back({&definition, base_name(definition)});
    numbers_[definition.index] = used_.size();
}

void schema_printer::choose_names() {
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
    for (std::size_t index = 0; index < used_.size(); ++index) {
        const saved_definition& next = *used_[index].definition;
        for (const saved_definition* const base : next.bases) {
            use(*base);
        }
        for (const saved_type& field : next.fields) {
            use(field);
        }
    }
    name_table base_names;
    base_names.reserve(used_.size());
    const auto has_new_name = [&](const entry& each) {
        return base_names.insert({each.name, 0}).second;
    };
    if (std::all_of(used_.begin(), used_.end(), has_new_name)) {
        for (const entry& each : used_) {
            printed_.push_back(&each);
        }
    } else {
        number_namesakes();
    }
    detail::sort(printed_,
                 [](const entry* left, const entry* right) { return left->name < right->name; });
}

void schema_printer::number_namesakes() {
    group_equal_definitions();
    // If two classes have one name, the one with more fields is the older: it has kept fields that
    // the program dropped. It keeps the name without `#2`, as in the file that it came from.
    vector<entry*> order;
    order.reserve(used_.size());
    for (entry& each : used_) {
        order.push_back(&each);
    }
    detail::sort(order, [](const entry* left, const entry* right) {
        return std::pair{right->definition->fields.size(), left->group} <
               std::pair{left->definition->fields.size(), right->group};
    });
    name_counts uses;
    for (entry* const each : order) {
        if (printed_.empty() || printed_.back()->group != each->group) {
            each->name = numbered_key(std::move(each->name), uses);
            printed_.push_back(each);
        } else {
            each->name = printed_.back()->name;
        }
    }
}

void schema_printer::print_type(json_layout& out, const saved_type& field) const {
    const saved_type& type = value_type_of(field);
    if (type.is_wide_string) {
        out.name(wide_string_name(type.parts[0].code));
        return;
    }
    if (type.definition != nullptr || type.code < type_code::list) {
        out.name(type.definition != nullptr ? std::string_view{name_of(*type.definition)}
                                            : detail::name_of(type.code));
        return;
    }
    json_layout::group whole{out, '{', json_layout::one_line};
    whole.key(detail::name_of(type.code));
    if (has_listed_parts(type.code)) {
        print_parts(out, type);
    } else {
        print_type(out, type.parts[0]);
    }
    if (type.code == type_code::array) {
        whole.key("length");
        out.integer(static_cast<std::int64_t>(type.length));
    }
    whole.close();
}

void schema_printer::print(json_layout& out, const saved_type& root) const {
    json_layout::group whole{out, '{', json_layout::many_lines};
    whole.key("root");
    print_type(out, root);
    print_section(out, whole, "classes", type_code::object);
    print_section(out, whole, "facets", type_code::facet);
    print_section(out, whole, "structs", type_code::record);
    print_section(out, whole, "enums", type_code::enumeration);
    whole.close();
}

std::string schema_printer::base_name(const saved_definition& definition) {
    constexpr std::size_t most = 4;
    if (definition.code >= type_code::object) {
        return definition.name;
    }
    const bool is_enum = definition.code == type_code::enumeration;
    const name_list members =
        is_enum ? names_of(definition.enumerators) : names_of(definition.fields);
    const auto name_at = [&](std::size_t index) { return members[index]; };
    return concatenate({is_enum ? "(" : "{", join_first_names(members.size(), most, name_at),
                        is_enum ? ")" : "}"});
}

std::string schema_printer::sortable_group(const entry& each) {
    const std::string digits = concatenate({each.group});
    return static_cast<char>('a' + digits.size()) + digits;
}

void schema_printer::append_signature(std::string& text, const saved_type& field) const {
    const saved_type& type = value_type_of(field);
    text += concatenate(
        {field.name.size(), ":", field.name, static_cast<int>(type.code), ",", type.length, ",",
         type.definition == nullptr ? "" : sortable_group(entry_of(*type.definition)), "("});
    for (const saved_type& part : type.parts) {
        append_signature(text, part);
    }
    text += type.is_wide_string ? ")w" : ")";
}

std::string schema_printer::signature_of(const entry& each) const {
    const saved_definition& definition = *each.definition;
    std::string text = concatenate({sortable_group(each), ",", static_cast<int>(definition.code),
                                    ",", definition.name.size(), ":", definition.name});
    for (const saved_definition* const base : definition.bases) {
        text += concatenate({"b", sortable_group(entry_of(*base))});
    }
    for (const saved_enumerator& enumerator : definition.enumerators) {
        text += concatenate({"e", enumerator.name.size(), ":", enumerator.name, enumerator.value});
    }
    for (const saved_type& field : definition.fields) {
        append_signature(text += "f", field);
    }
    return text;
}

void schema_printer::group_equal_definitions() {
    for (std::size_t round = 0, old_count = 0; round < schema_depth_limit; ++round) {
        std::map<std::string, vector<entry*>> groups;
        for (entry& each : used_) {
            groups[signature_of(each)].push_back(&each);
        }
        std::size_t number = 0;
        for (const auto& group : groups) {
            for (entry* const each : group.second) {
                each->group = number;
            }
            ++number;
        }
        if (detail::exchange(old_count, number) == number || number == used_.size()) {
            return;
        }
    }
    // The groups were still splitting at the limit, so no two definitions are known to be equal.
    for (std::size_t index = 0; index < used_.size(); ++index) {
        used_[index].group = index;
    }
}

void schema_printer::print_parts(json_layout& out, const saved_type& type) const {
    json_layout::group parts{out, '[', json_layout::one_line};
    for (const saved_type& part : type.parts) {
        parts.item();
        if (type.code == type_code::variant) {
            out.labelled(part.name, [&] { print_type(out, part); });
        } else {
            print_type(out, part);
        }
    }
    parts.close();
}

void schema_printer::print_members(json_layout& out, const saved_definition& definition) const {
    json_layout::group members{out, '{', json_layout::many_lines};
    if (definition.code >= type_code::object && definition.name != name_of(definition)) {
        members.key("$name");
        out.name(definition.name);
    }
    if (!definition.bases.empty()) {
        members.key("$bases");
        out.names(definition.bases, json_layout::one_line,
                  [this](const saved_definition* base) { return name_of(*base); });
    }
    for (const saved_type& field : definition.fields) {
        members.key(key_of_field(field.name));
        print_type(out, field);
    }
    for (const saved_enumerator& each : definition.enumerators) {
        members.key(each.name);
        out.integer(each.value);
    }
    members.close();
}

void schema_printer::print_section(json_layout& out, json_layout::group& schema,
                                   std::string_view title, type_code code) const {
    const auto is_in_section = [code](const entry* each) { return each->definition->code == code; };
    if (std::none_of(printed_.begin(), printed_.end(), is_in_section)) {
        return;
    }
    schema.key(title);
    json_layout::group section{out, '{', json_layout::many_lines};
    for (const entry* const each : printed_) {
        if (is_in_section(each)) {
            section.key(each->name);
            print_members(out, *each->definition);
        }
    }
    section.close();
}

} // namespace keel::inline KEEL_ABI::detail
