#pragma once

#include <keel/format/schema_reader.hpp>

#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/text.hpp>
#include <keel/format/sections.hpp>

#include <limits>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool schema_reader::read_definitions() {
    const std::size_t first = definitions_.size();
    while (in_.remaining() != 0) {
        auto definition = make_box<saved_definition>();
        definition->index = definitions_.size();
        if (!in_.spend(2 * sizeof(saved_definition)) || !read_definition(*definition)) {
            return false;
        }
        definitions_.push_back(std::move(definition));
    }
    // A field may mention a definition that comes later.
    for (std::size_t index = first; index < definitions_.size(); ++index) {
        if (!link(definitions_[index]->fields)) {
            return false;
        }
    }
    for (std::size_t index = first; index < definitions_.size(); ++index) {
        measure(*definitions_[index], 0);
    }
    return true;
}

bool schema_reader::read_lone_type(saved_type& type) {
    type.offset = in_.offset();
    if (!read_type(type, 0) || !link(type)) {
        return false;
    }
    measure(type, 0);
    return true;
}

bool schema_reader::read_code(type_code& code) {
    std::uint8_t byte = 0;
    if (!in_.get(byte)) {
        return false;
    }
    code = type_code{byte};
    return !name_of(code).empty() || fail_code(code);
}

bool schema_reader::fail_code(type_code code) {
    return in_.fail(errc::newer_format, {"the file has a type (", static_cast<int>(code),
                                         ") that this keel does not know; update the program"});
}

bool schema_reader::fail_depth() {
    return in_.fail(errc::limit_exceeded,
                    {"the file's types are nested more than ", schema_depth_limit, " deep"});
}

bool schema_reader::read_type(saved_type& type, std::size_t depth) {
    constexpr std::size_t any = (std::numeric_limits<std::size_t>::max)();
    if (depth == schema_depth_limit) {
        return fail_depth();
    }
    if (!in_.spend(2 * sizeof(saved_type)) || !read_code(type.code)) {
        return false;
    }
    if (type.code == type_code::omissible && (depth != 0 || type.name.empty())) {
        return in_.fail_damaged("only a field can be left out");
    }
    if (is_number(type.code)) {
        type.plain_size = size_of_number(type.code);
    }
    if (type.code >= type_code::record) {
        return in_.get_index(type.length, any);
    }
    std::size_t parts = type.code >= type_code::list ? 1 : 0;
    if (type.code == type_code::map) {
        parts = 2;
    }
    const bool is_counted = type.code == type_code::tuple || type.code == type_code::variant;
    if ((is_counted && !in_.get_count(parts)) ||
        (type.code == type_code::array && !in_.get_index(type.length, any))) {
        return false;
    }
    return read_parts(type.parts, parts, type.code == type_code::variant, depth + 1);
}

bool schema_reader::read_parts(vector<saved_type>& parts, std::size_t count, bool are_named,
                               std::size_t depth) {
    while (parts.size() < count) {
        saved_type& part = parts.emplace_back();
        part.offset = in_.offset();
        if ((are_named && !in_.get_string(part.name)) || !read_type(part, depth)) {
            return false;
        }
    }
    return true;
}

bool schema_reader::read_definition(saved_definition& definition) {
    definition.offset = in_.offset();
    if (!read_code(definition.code)) {
        return false;
    }
    if (definition.code < type_code::record) {
        return in_.fail_damaged("a definition is of no kind that has one");
    }
    if (definition.code == type_code::enumeration) {
        return read_enumerators(definition.enumerators);
    }
    std::size_t fields = 0;
    return (definition.code == type_code::record ||
            (in_.get_string(definition.name) && read_bases(definition))) &&
           in_.get_count(fields) && read_parts(definition.fields, fields, true, 0) &&
           check_distinct(in_, names_of(definition.fields));
}

bool schema_reader::read_enumerators(vector<saved_enumerator>& enumerators) {
    std::size_t count = 0;
    if (!in_.get_count(count) || !in_.spend(count, 2 * sizeof(saved_enumerator))) {
        return false;
    }
    while (enumerators.size() < count) {
        saved_enumerator next;
        if (!in_.get_string(next.name) || !in_.get_signed_varint(next.value)) {
            return false;
        }
        if (!enumerators.empty() && next.value <= enumerators.back().value) {
            return in_.fail_damaged("an enum's values are out of order");
        }
        enumerators.push_back(std::move(next));
    }
    return check_distinct(in_, names_of(enumerators));
}

bool schema_reader::read_bases(saved_definition& definition) {
    std::size_t count = 0;
    if (!in_.get_count(count)) {
        return false;
    }
    while (definition.bases.size() < count) {
        std::size_t index = 0;
        if (!in_.get_index(index, definitions_.size())) {
            return false;
        }
        const saved_definition& base = *definitions_[index];
        const bool is_parent = base.code == type_code::object && definition.bases.empty() &&
                               definition.code == type_code::object;
        if (!is_parent && base.code != type_code::facet) {
            return in_.fail_damaged("a base is neither a parent nor a facet");
        }
        definition.bases.push_back(&base);
        definition.depth = base.depth < definition.depth ? definition.depth : base.depth + 1;
    }
    return definition.depth < schema_depth_limit || fail_depth();
}

bool schema_reader::link(vector<saved_type>& types) {
    for (saved_type& type : types) {
        if (!link(type)) {
            return false;
        }
    }
    return true;
}

bool schema_reader::link(saved_type& type) {
    if (type.code < type_code::record) {
        return link(type.parts);
    }
    if (type.code > type_code::enumeration || type.length >= definitions_.size() ||
        definitions_[type.length]->code != type.code) {
        return in_.fail_damaged("a type names a definition that is not there");
    }
    type.definition = definitions_[detail::exchange(type.length, 0)].get();
    return true;
}

std::uint32_t schema_reader::measure(saved_definition& definition, std::size_t depth) {
    if (depth < schema_depth_limit && !definition.is_measured) {
        definition.is_measured = true;
        definition.plain_size = measure(definition.fields, 1, depth);
    }
    return definition.plain_size;
}

std::uint32_t schema_reader::measure(vector<saved_type>& parts, std::uint64_t times,
                                     std::size_t depth) {
    constexpr std::uint64_t largest = std::uint64_t{1} << 30U;
    std::uint64_t sum = 0;
    for (saved_type& part : parts) {
        measure(part, depth + 1);
        part.plain_offset = static_cast<std::uint32_t>(sum);
        sum += part.plain_size != 0 ? part.plain_size : largest;
    }
    const bool is_plain = sum < largest && times < largest && sum * times < largest;
    return is_plain ? static_cast<std::uint32_t>(sum * times) : 0;
}

void schema_reader::measure(saved_type& type, std::size_t depth) {
    if (type.code == type_code::record) {
        type.plain_size = measure(*definitions_[type.definition->index], depth);
    } else if (!type.parts.empty()) {
        const std::size_t times = type.code == type_code::tuple ? 1 : type.length;
        type.plain_size = measure(type.parts, times, depth);
    }
}

bool read_schema_tables(binary_reader& in, schema& types, saved_type& root) {
    section_table sections;
    if (!sections.read(in)) {
        return false;
    }
    in.look_at(sections[section::definitions]);
    if (in.remaining() != 0 && !schema_reader{in, types}.read_definitions()) {
        return false;
    }
    in.look_at(sections[section::root]);
    return schema_reader{in, types}.read_lone_type(root);
}

} // namespace keel::inline KEEL_ABI::detail
