#pragma once

#include <keel/codec/binary.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/text.hpp>
#include <keel/stream/schema.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Parses a file's definitions, and checks all that can be checked without the program's classes.
/// Names point into the file.
class schema_reader {
public:
    std::vector<saved_definition> definitions;

    /// Reads to the end of `in`.
    [[nodiscard]] bool read_definitions(binary_reader& in) {
        while (in.remaining() != 0) {
            saved_definition definition;
            if (!read_definition(in, definition)) {
                return false;
            }
            definitions.push_back(std::move(definition));
        }
        // A field may mention a definition that comes later.
        for (const saved_definition& definition : definitions) {
            for (const saved_type& field : definition.fields) {
                if (!check_mentions(in, field)) {
                    return false;
                }
            }
        }
        return true;
    }

    /// A type that stands outside the definitions.
    [[nodiscard]] bool read_lone_type(binary_reader& in, saved_type& type) const {
        return read_type(in, type, 0) && check_mentions(in, type);
    }

private:
    static bool read_code(binary_reader& in, type_code& code) {
        std::uint8_t byte = 0;
        if (!in.get(byte)) {
            return false;
        }
        code = type_code{byte};
        return !name_of(code).empty() ||
               in.fail(errc::newer_format,
                       concatenate("the file has a type (", byte,
                                   ") that this keel does not know; update the program"));
    }

    static bool fail_depth(binary_reader& in) {
        return in.fail(errc::limit_exceeded, concatenate("the file's types are nested more than ",
                                                         schema_depth_limit, " deep"));
    }

    static bool read_type(binary_reader& in, saved_type& type, std::size_t depth) {
        constexpr std::size_t any = (std::numeric_limits<std::size_t>::max)();
        if (depth == schema_depth_limit) {
            return fail_depth(in);
        }
        if (!read_code(in, type.code)) {
            return false;
        }
        if (type.code >= type_code::record) {
            return in.get_index(type.number, any);
        }
        std::size_t parts = type.code >= type_code::list ? 1 : 0;
        if (type.code == type_code::map) {
            parts = 2;
        }
        const bool is_counted = type.code == type_code::tuple || type.code == type_code::variant;
        if ((is_counted && !in.get_count(parts)) ||
            (type.code == type_code::array && !in.get_index(type.length, any))) {
            return false;
        }
        return read_parts(in, type.parts, parts, type.code == type_code::variant, depth + 1);
    }

    static bool read_parts(binary_reader& in, std::vector<saved_type>& parts, std::size_t count,
                           bool are_named, std::size_t depth) {
        while (parts.size() < count) {
            saved_type& part = parts.emplace_back();
            if ((are_named && !in.get_string(part.name)) || !read_type(in, part, depth)) {
                return false;
            }
        }
        return true;
    }

    bool read_definition(binary_reader& in, saved_definition& definition) const {
        if (!read_code(in, definition.code)) {
            return false;
        }
        if (definition.code < type_code::record) {
            return in.fail_damaged("a definition is of no kind that has one");
        }
        if (definition.code == type_code::enumeration) {
            return read_enumerators(in, definition.enumerators);
        }
        std::size_t fields = 0;
        return (definition.code == type_code::record ||
                (in.get_string(definition.name) && read_bases(in, definition))) &&
               in.get_count(fields) && read_parts(in, definition.fields, fields, true, 0);
    }

    static bool read_enumerators(binary_reader& in, std::vector<saved_enumerator>& enumerators) {
        std::size_t count = 0;
        if (!in.get_count(count)) {
            return false;
        }
        while (enumerators.size() < count) {
            saved_enumerator next;
            if (!in.get_string(next.name) || !in.get_signed_varint(next.value)) {
                return false;
            }
            if (!enumerators.empty() && next.value <= enumerators.back().value) {
                return in.fail_damaged("an enum's values are out of order");
            }
            enumerators.push_back(next);
        }
        return true;
    }

    /// Bases come earlier in the list, so no class derives from itself.
    bool read_bases(binary_reader& in, saved_definition& definition) const {
        std::size_t count = 0;
        if (!in.get_count(count)) {
            return false;
        }
        while (definition.bases.size() < count) {
            std::size_t index = 0;
            if (!in.get_index(index, definitions.size())) {
                return false;
            }
            const saved_definition& base = definitions[index];
            const bool is_parent = base.code == type_code::object && definition.bases.empty() &&
                                   definition.code == type_code::object;
            if (!is_parent && base.code != type_code::facet) {
                return in.fail_damaged("a base is neither a parent nor a facet");
            }
            definition.bases.push_back(index);
            definition.depth = (std::max)(definition.depth, base.depth + 1);
        }
        return definition.depth < schema_depth_limit || fail_depth(in);
    }

    bool check_mentions(binary_reader& in, const saved_type& type) const {
        if (type.code >= type_code::record) {
            return (type.code <= type_code::enumeration && type.number < definitions.size() &&
                    definitions[type.number].code == type.code) ||
                   in.fail_damaged("a type names a definition that is not there");
        }
        return std::all_of(type.parts.begin(), type.parts.end(),
                           [&](const saved_type& part) { return check_mentions(in, part); });
    }
};

} // namespace keel::inline KEEL_ABI::detail
