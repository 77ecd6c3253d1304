#pragma once

#include <keel/json/value_printer.hpp>

#include <keel/codec/output.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/json/spelling.hpp>
#include <keel/json/table_printer.hpp>

#include <algorithm>

namespace keel::inline KEEL_ABI::detail {

bool value_printer::print(const saved_type& type, std::size_t depth) {
    if (!may_print(depth)) {
        return false;
    }
    switch (type.code) {
    case type_code::boolean:
        out_.boolean(in_.flag());
        return true;
    case type_code::string:
    case type_code::asset:
        scalars_.print_string(in_.string());
        return true;
    case type_code::enumeration:
        scalars_.print_enum(type, in_.signed_varint());
        return true;
    case type_code::ref:
    case type_code::weak:
        print_handle(in_.object_number());
        return true;
    case type_code::shared_array:
        return print_shared(type, depth);
    case type_code::list:
        return print_elements(type, in_.count(), depth);
    case type_code::array:
        pass_filler(type.length);
        return print_elements(type, type.length, depth);
    case type_code::tuple:
        return print_tuple(type, depth);
    case type_code::map:
        return print_map(type, depth);
    case type_code::optional:
        return print_optional(type, depth);
    case type_code::variant:
        return print_variant(type, depth);
    case type_code::record:
        return print_struct(*type.definition, keys_.of(*type.definition).fits_one_line, depth);
    default:
        out_.numbers(type.code, in_.take(type.plain_size), 1);
        return true;
    }
}

bool value_printer::print_root() {
    const saved_type& type = message_.root_type;
    if (type.code != type_code::record) {
        return print(type);
    }
    return may_print(0) && print_struct(*type.definition, json_layout::many_lines, 0);
}

bool value_printer::print_fields(json_layout::group& fields, const saved_definition& owner,
                                 std::size_t depth) {
    const prepared_key* next_key = keys_.of(owner).keys.data();
    for (const saved_type& field : owner.fields) {
        const prepared_key& key = *next_key++;
        if (field.code == type_code::omissible && !in_.flag()) {
            continue;
        }
        fields.key(key);
        if (!print(value_type_of(field), depth)) {
            return false;
        }
    }
    return true;
}

void value_printer::print_handle(object_id target) {
    if (target != 0) {
        out_.name(message_.id_of(target));
    } else {
        out_.text += "null";
    }
}

bool value_printer::may_print(std::size_t depth) {
    return (out_.text.size() <= size_limit_ || fail_size()) && depth_.allows(depth, failure);
}

bool value_printer::fail_size() {
    failure =
        make_error(errc::limit_exceeded, {"the text takes more bytes than limits.size allows"});
    return false;
}

bool value_printer::print_shared(const saved_type& type, std::size_t depth) {
    const std::size_t mark = in_.count();
    if (mark == empty_array_mark) {
        return print_elements(type, 0, depth);
    }
    const body_index::shared_array* const array = index_.find_array(mark, in_.next);
    if (array == nullptr) {
        return print_elements(type, in_.count(), depth);
    }
    const std::byte* const after = mark == new_array_mark ? array->end : in_.next;
    const auto print_array = [&] {
        move_to(array->begin);
        print_elements(type, in_.count(), depth);
    };
    if (arrays_ == nullptr) {
        print_array();
    } else {
        arrays_->print_id(out_, array, print_array);
    }
    move_to(after);
    return !failure;
}

bool value_printer::print_elements(const saved_type& type, std::size_t count, std::size_t depth) {
    constexpr std::size_t widest_row = 512; // in bytes of the binary form
    const saved_type& element = type.parts[0];
    if (type.is_wide_string && scalars_.print_wide_string(in_.next, count, element.plain_size)) {
        in_.take(count * element.plain_size);
        return true;
    }
    if (out_.kinds != nullptr && is_list(type.code)) {
        out_.note_kind(is_handle(element.code) ? container_kind::handles : container_kind::list);
    }
    if (is_number(element.code)) {
        return print_numbers(element, count, depth + 1);
    }
    if (count > row_length && element.plain_size != 0 && element.plain_size <= widest_row) {
        return print_table(element, count, depth + 1);
    }
    const bool shares_lines = element.code == type_code::boolean;
    json_layout::group items{out_, '[', shares_lines && count <= row_length};
    for (std::size_t index = 0; index < count; ++index) {
        items.item(!shares_lines || index % row_length == 0);
        if (!print(element, depth + 1)) {
            return false;
        }
    }
    items.close();
    return true;
}

bool value_printer::print_numbers(const saved_type& element, std::size_t count, std::size_t depth) {
    const bool is_one_line = count <= row_length;
    const bool is_real = element.code == type_code::f32 || element.code == type_code::f64;
    const std::size_t per_line = is_real && !is_one_line ? row_length / 2 : row_length;
    json_layout::group lines{out_, '[', is_one_line};
    while (count != 0) {
        const std::size_t in_line = (std::min)(count, per_line);
        lines.item();
        if (!may_print(depth)) {
            return false;
        }
        out_.numbers(element.code, in_.take(in_line * element.plain_size), in_line);
        count -= in_line;
    }
    lines.close();
    return true;
}

bool value_printer::print_table(const saved_type& element, std::size_t count, std::size_t depth) {
    const auto may_enter = [&](std::size_t level) { return may_print(depth + level); };
    return table_printer{out_, keys_, may_enter}.print(element, count, in_);
}

bool value_printer::print_tuple(const saved_type& type, std::size_t depth) {
    pass_filler(type.parts.size());
    json_layout::group items{out_, '[', fits_one_line(type.code, type.parts)};
    for (const saved_type& part : type.parts) {
        items.item();
        if (!print(part, depth + 1)) {
            return false;
        }
    }
    items.close();
    return true;
}

bool value_printer::print_map(const saved_type& type, std::size_t depth) {
    const bool is_object =
        type.parts[0].code == type_code::string && index_.has_plain_keys(in_.next);
    out_.note_kind(container_kind::map);
    json_layout::group entries{out_, is_object ? '{' : '[', json_layout::many_lines};
    for (std::size_t left = in_.count(); left != 0; --left) {
        if (is_object) {
            entries.key(in_.string());
        } else {
            entries.item();
            out_.text += '[';
            if (!print(type.parts[0], depth + 2)) {
                return false;
            }
            out_.text += ", ";
        }
        if (!print(type.parts[1], depth + 2)) {
            return false;
        }
        if (!is_object) {
            out_.text += ']';
        }
    }
    entries.close();
    return true;
}

bool value_printer::print_optional(const saved_type& type, std::size_t depth) {
    if (!in_.flag()) {
        out_.text += "null";
        return true;
    }
    if (!may_be_null(type.parts[0].code)) {
        return print(type.parts[0], depth + 1);
    }
    out_.text += '[';
    const bool is_printed = print(type.parts[0], depth + 1);
    out_.text += ']';
    return is_printed;
}

bool value_printer::print_variant(const saved_type& type, std::size_t depth) {
    const std::size_t choice = in_.count();
    out_.text += '{';
    out_.key(keys_.of_alternative(type, choice));
    const bool is_printed = print(type.parts[choice], depth + 1);
    out_.text += '}';
    return is_printed;
}

bool value_printer::print_struct(const saved_definition& type, bool is_one_line,
                                 std::size_t depth) {
    pass_filler(type.fields.size());
    json_layout::group fields{out_, '{', is_one_line};
    if (!print_fields(fields, type, depth + 1)) {
        return false;
    }
    fields.close();
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
