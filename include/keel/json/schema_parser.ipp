#pragma once

#include <keel/json/schema_parser.hpp>

#include <keel/core/error.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/characters.hpp>
#include <keel/json/number_parsing.hpp>
#include <keel/json/spelling.hpp>

#include <algorithm>

namespace keel::inline KEEL_ABI::detail {

bool schema_parser::open(node schema) {
    return in_.expect_keys(schema, {"root", "classes", "facets", "structs", "enums"}) &&
           list_declarations(tape_.find(schema, "classes"), type_code::object) &&
           list_declarations(tape_.find(schema, "facets"), type_code::facet) &&
           list_declarations(tape_.find(schema, "structs"), type_code::record) &&
           list_declarations(tape_.find(schema, "enums"), type_code::enumeration);
}

bool schema_parser::find_class(std::string_view name, draft_definition*& found) {
    const auto entry = declared_.find(name);
    found = nullptr;
    return entry == declared_.end() || entry->second.code != type_code::object ||
           (begin_definition(entry->second, found, 0) && read_pending_members());
}

bool schema_parser::read_lone_type(node at, draft_type& type) {
    return read_type(at, type, 0) && read_pending_members();
}

bool schema_parser::list_declarations(node section, type_code code) {
    return section == json_tape::none ||
           (in_.expect(section, kind::object, "an object") &&
            tape_.for_each_item(section, [&](node key) {
                return in_.expect(key + 1, kind::object, "an object") &&
                       (declared_.emplace(tape_.string(key), declaration{code, key}).second ||
                        in_.fail(key, errc::bad_text,
                                 {"the schema has ", tape_.string(key), " twice"}));
            }));
}

bool schema_parser::fail_depth(node at) {
    return in_.fail(at, errc::limit_exceeded,
                    {"the schema is nested more than ", schema_depth_limit,
                     " deep, or a class derives from itself"});
}

bool schema_parser::check_depth(node at, std::size_t depth) {
    return depth == schema_depth_limit ? fail_depth(at) : in_.has_stack_room(at);
}

bool schema_parser::begin_definition(declaration& entry, draft_definition*& found,
                                     std::size_t depth) {
    if (entry.definition != nullptr) {
        found = entry.definition;
        return entry.has_read_bases || fail_depth(entry.key);
    }
    found = entry.definition = &add_definition(definitions_);
    found->code = entry.code;
    found->source = entry.key;
    pending_.push_back(found);
    const bool is_class = entry.code >= type_code::object;
    const node name = is_class ? tape_.find(entry.key + 1, "$name") : json_tape::none;
    const node bases = is_class ? tape_.find(entry.key + 1, "$bases") : json_tape::none;
    found->name = tape_.string(tape_.is(name, kind::string) ? name : entry.key);
    entry.has_read_bases =
        bases == json_tape::none ||
        (in_.expect(bases, kind::array, "an array") &&
         tape_.for_each_item(bases, [&](node each) { return read_base(entry, each, depth); }));
    return entry.has_read_bases;
}

bool schema_parser::read_base(declaration& entry, node at, std::size_t depth) {
    const auto base =
        tape_.is(at, kind::string) ? declared_.find(tape_.string(at)) : declared_.end();
    const bool may_be_parent = entry.code == type_code::object && entry.definition->bases.empty();
    if (base == declared_.end() || !(base->second.code == type_code::facet ||
                                     (base->second.code == type_code::object && may_be_parent))) {
        return in_.fail_type(at, "a facet of the schema, or first a class", errc::bad_text);
    }
    if (!check_depth(at, depth)) {
        return false;
    }
    if (!begin_definition(base->second, entry.definition->bases.emplace_back(), depth + 1)) {
        return false;
    }
    entry.depth = (std::max)(entry.depth, base->second.depth + 1);
    return entry.depth < schema_depth_limit || fail_depth(at);
}

bool schema_parser::read_pending_members() {
    while (!pending_.empty()) {
        draft_definition& next = *pending_.back();
        pending_.pop_back();
        numbers_.clear();
        next.fields.reserve(next.code == type_code::enumeration ? 0 : tape_.count(next.source + 1));
        if (!tape_.for_each_item(next.source + 1,
                                 [&](node key) { return read_member(next, key); })) {
            return false;
        }
    }
    return true;
}

bool schema_parser::read_member(draft_definition& owner, node key) {
    const std::string_view name = tape_.string(key);
    if (owner.code == type_code::enumeration) {
        std::int64_t number = 0;
        if (!get_whole_number(tape_, key + 1, number) || !numbers_.insert(number).second) {
            return in_.fail_type(key + 1, "a number that no other enumerator has", errc::bad_text);
        }
        owner.enumerators.push_back({name, number});
        return true;
    }
    if (owner.code >= type_code::object && (name == "$name" || name == "$bases")) {
        return true;
    }
    owner.fields.push_back({field_of_key(name), {}, key});
    return read_type(key + 1, owner.fields.back().type, 1);
}

bool schema_parser::read_type(node at, draft_type& type, std::size_t depth) {
    if (!check_depth(at, depth)) {
        return false;
    }
    if (tape_.is(at, kind::string)) {
        type.code = code_named(tape_.string(at), type_code::boolean, type_code::asset);
        const auto entry = declared_.find(tape_.string(at));
        if (type.code == type_code{} && entry != declared_.end() &&
            entry->second.code < type_code::object) {
            type.code = entry->second.code;
            return begin_definition(entry->second, type.definition, 0);
        }
        for (const type_code unit : {type_code::u16, type_code::u32}) {
            if (tape_.string(at) == wide_string_name(unit)) {
                type.code = type_code::list;
                type.parts = {{unit}};
                type.is_wide_string = true;
            }
        }
        return type.code != type_code{} || in_.fail_type(at, "a type", errc::bad_text);
    }
    // Any other type is an object with one key, as in {"list": "f32"}. An array also has "length".
    node inside = json_tape::none;
    if (tape_.is(at, kind::object)) {
        tape_.for_each_item(at, [&](node key) {
            type.code = code_named(tape_.string(key), type_code::list, type_code::shared_array);
            inside = key + 1;
            return type.code == type_code{};
        });
    }
    if (type.code == type_code{} || tape_.count(at) != (type.code == type_code::array ? 2U : 1U)) {
        return in_.fail_type(at, "a type", errc::bad_text);
    }
    if (has_listed_parts(type.code)) {
        return read_parts(inside, type, depth + 1);
    }
    return (type.code != type_code::array || read_length(at, type)) &&
           read_type(inside, type.parts.emplace_back(), depth + 1);
}

bool schema_parser::read_length(node array_type, draft_type& type) {
    node at = 0;
    return in_.require(array_type, "length", at) && (get_whole_number(tape_, at, type.length) ||
                                                     in_.fail_type(at, "a length", errc::bad_text));
}

bool schema_parser::read_parts(node parts, draft_type& type, std::size_t depth) {
    if (!tape_.is(parts, kind::array) || (type.code == type_code::map && tape_.count(parts) != 2)) {
        return in_.fail_type(parts, type.code == type_code::map ? "two types" : "an array",
                             errc::bad_text);
    }
    return tape_.for_each_item(parts, [&](node each) {
        draft_type& part = type.parts.emplace_back();
        if (type.code != type_code::variant) {
            return read_type(each, part, depth);
        }
        if (!tape_.is_pair(each) || !tape_.is(each + 1, kind::string)) {
            return in_.fail_type(each, "a label and a type", errc::bad_text);
        }
        part.name = tape_.string(each + 1);
        return read_type(each + 2, part, depth);
    });
}

} // namespace keel::inline KEEL_ABI::detail
