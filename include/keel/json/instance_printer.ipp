#pragma once

#include <keel/json/instance_printer.hpp>

#include <keel/codec/binary.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/json/characters.hpp>
#include <keel/json/spelling.hpp>

#include <cstdint>
#include <optional>

namespace keel::inline KEEL_ABI::detail {

bool instance_printer::print(json_layout::group& fields, object_id instance) {
    if (const saved_definition& type = message_.class_of(instance); !type.bases.empty()) {
        fields.key("$class");
        out_.name(type.bases[0]->name);
    }
    for (const instance_field& each : instances_.fields_of(instance)) {
        fields.key(each.name);
        values_.move_to(each.bytes.data());
        if (each.name == members_field) {
            print_members(each);
        } else if (!(is_override_name(each.name) ? print_override(each)
                                                 : values_.print(*each.type))) {
            return false;
        }
    }
    return true;
}

void instance_printer::print_members(const instance_field& members) {
    message_cursor in{members.bytes.data()};
    const std::size_t count = in.count();
    out_.note_kind(container_kind::map);
    json_layout::group entries{out_, '{', count == 1};
    for (std::size_t index = 0; index < count; ++index) {
        const object_id member = in.object_number();
        entries.key(message_.id_of(member));
        if (const saved_definition& type = message_.class_of(member); type.bases.empty()) {
            out_.text += "null";
        } else {
            out_.name(type.bases[0]->name);
        }
    }
    entries.close();
}

bool instance_printer::print_override(const instance_field& field) {
    const saved_type& type = *field.type;
    if (is_bare(field)) {
        return values_.print(type);
    }
    const type_code inner = type.code == type_code::list ? type.parts[0].code : type.code;
    if (type.code == type_code::list && inner == type_code::ref && is_insertion(field.name)) {
        return print_handles(field);
    }
    if (!is_handle(inner) && type.code != type_code::asset) {
        return print_typed(field);
    }
    out_.text += '{';
    out_.key(short_form_key(inner));
    const bool is_printed = is_handle(inner) ? print_handles(field) : values_.print(type);
    out_.text += '}';
    return is_printed;
}

bool instance_printer::is_bare(const instance_field& field) noexcept {
    constexpr std::uint64_t exponent_bits = std::uint64_t{0x7FF} << 52U;
    message_cursor in{field.bytes.data()};
    switch (field.type->code) {
    case type_code::boolean:
    case type_code::i64:
        return true;
    case type_code::u64:
        return load_number<std::uint64_t>(in.next) >> 63U != 0;
    case type_code::f64:
        return (load_number<std::uint64_t>(in.next) & exponent_bits) != exponent_bits;
    case type_code::string:
        return is_utf8(in.string());
    case type_code::optional:
        return field.type->parts[0].code == type_code::boolean && !in.flag();
    default:
        return false;
    }
}

bool instance_printer::print_handles(const instance_field& field) {
    if (is_handle(field.type->code)) {
        return values_.print(*field.type);
    }
    message_cursor in{field.bytes.data()};
    const std::size_t count = in.count();
    out_.note_kind(container_kind::handles);
    json_layout::group items{out_, '[', count <= most_handles_in_line};
    values_.move_to(in.next);
    for (std::size_t index = 0; index < count; ++index) {
        items.item();
        if (!values_.print(field.type->parts[0])) {
            return false;
        }
    }
    items.close();
    return true;
}

bool instance_printer::print_typed(const instance_field& field) {
    // Everything inside a one-line group is on that line, so a long value gets no group.
    std::optional<json_layout::group> line;
    if (field.bytes.size() <= most_bytes_in_line) {
        line.emplace(out_, '{', json_layout::one_line);
    } else {
        out_.text += '{';
    }
    out_.key("$type");
    schema_.print_type(out_, *field.type);
    out_.text += ", ";
    out_.key("$value");
    const bool is_printed = values_.print(*field.type);
    if (line) {
        line->close();
    } else {
        out_.text += '}';
    }
    return is_printed;
}

} // namespace keel::inline KEEL_ABI::detail
