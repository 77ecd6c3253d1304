#pragma once

#include <keel/instance/scalars.hpp>

#include <keel/codec/enum_text.hpp>
#include <keel/codec/numbers.hpp>
#include <keel/core/number.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/value/parse_number.hpp>

#include <optional>

namespace keel::inline KEEL_ABI::detail {

/// The value of a number, or of an enum.
inline any_number number_at(const saved_type& type, std::string_view bytes) {
    if (type.code == type_code::enumeration) {
        return any_number{message_cursor{bytes_of(bytes)}.signed_varint()};
    }
    binary_reader in{input_of(bytes)};
    any_number number;
    static_cast<void>(get_any_number(in, type.code, number));
    return number;
}

inline enum_names names_in(const saved_type& type) noexcept {
    return {type.definition->enumerators.data(), type.definition->enumerators.size()};
}

template <class Number>
bool put_as(binary_writer& out, const any_number& number) {
    Number converted{};
    return number.convert_to(converted) && (out.put(converted), true);
}

/// False if it does not fit.
inline bool put_number(binary_writer& out, type_code code, const any_number& number) {
    switch (code) {
    case type_code::i8:
        return put_as<std::int8_t>(out, number);
    case type_code::i16:
        return put_as<std::int16_t>(out, number);
    case type_code::i32:
        return put_as<std::int32_t>(out, number);
    case type_code::i64:
        return put_as<std::int64_t>(out, number);
    case type_code::u8:
        return put_as<std::uint8_t>(out, number);
    case type_code::u16:
        return put_as<std::uint16_t>(out, number);
    case type_code::u32:
        return put_as<std::uint32_t>(out, number);
    case type_code::u64:
        return put_as<std::uint64_t>(out, number);
    case type_code::f32:
        return put_as<float>(out, number);
    case type_code::f64:
        return put_as<double>(out, number);
    default:
        std::int64_t value = 0;
        return number.convert_to(value) && (out.put_signed_varint(value), true);
    }
}

/// Appends the double with the fewest digits that rounds to this float: 0.1 and not 0.100000001.
/// False if there is none.
inline bool put_short_double(binary_writer& out, std::string_view saved_float) {
    const auto value = load_number<float>(bytes_of(saved_float));
    const std::optional<any_number> parsed =
        any_number{value}.is_finite() ? parse_number(concatenate({value})) : std::nullopt;
    binary_writer back;
    for (const any_number& each : {parsed.value_or(any_number{}), any_number{value}}) {
        back.buffer().shorten(0);
        if (each.is_finite() && put_as<float>(back, each) && chars_of(back) == saved_float) {
            return put_as<double>(out, each);
        }
    }
    return false;
}

typed_value as_override(saved_graph& graph, const typed_value& field) {
    const saved_type& type = *field.type;
    type_code code = override_code(type.code);
    if (code == type.code) {
        return field;
    }
    value_builder out;
    if (type.code == type_code::f32) {
        if (!put_short_double(out, field.value.bytes)) {
            return field;
        }
    } else if (const std::string names =
                   type.code == type_code::enumeration
                       ? names_in(type).names_of(
                             message_cursor{bytes_of(field.value.bytes)}.signed_varint())
                       : "";
               !names.empty()) {
        out.put_string(names);
    } else if (put_number(out, type_code::i64, number_at(type, field.value.bytes))) {
        code = type_code::i64;
    } else {
        return field;
    }
    return {&graph.types.simple(code), out.take(graph.memory)};
}

/// Appends the value of an enum that has these names.
inline bool put_enumerator(binary_writer& out, const saved_type& type, const shape* form,
                           std::string_view names) {
    std::int64_t number = 0;
    // Only the program knows old names, and only a file's enum joins any names that are bits.
    bool is_known = false;
    if (form != nullptr) {
        enum_names current{*form};
        current.reads_markers = false;
        is_known = current.parse(names, number);
    }
    is_known = is_known || names_in(type).parse(names, number);
    return is_known && (out.put_signed_varint(number), true);
}

/// `put_number`, which lets a `char` be negative although its file calls it unsigned.
inline bool put_number_for(binary_writer& out, const saved_type& wanted, const shape* form,
                           const any_number& number) {
    return put_number(out, wanted.code, number) ||
           (form != nullptr && form->signed_code != type_code::opaque &&
            put_number(out, form->signed_code, number));
}

conversion_end convert_scalar(binary_writer& out, const saved_type& wanted, const shape* form,
                              const saved_type& given, std::string_view bytes) {
    const bool wants_enum = wanted.code == type_code::enumeration;
    if (is_number(given.code) && (is_number(wanted.code) || wants_enum)) {
        return put_number_for(out, wanted, form, number_at(given, bytes)) ? conversion_end::done
                                                                          : conversion_end::refused;
    }
    if ((is_text(given.code) && is_text(wanted.code)) ||
        (given.code == type_code::boolean && wanted.code == given.code)) {
        out.put_bytes(bytes.data(), bytes.size());
        return conversion_end::done;
    }
    if (wants_enum && (given.code == type_code::string || given.code == wanted.code)) {
        return put_enumerator(out, wanted, form, text_of_scalar(given, bytes))
                   ? conversion_end::done
               : given.code == type_code::string ? conversion_end::gone
                                                 : conversion_end::unknown;
    }
    const auto is_lone = [](type_code code) { return is_scalar(code) || is_text(code); };
    return is_lone(wanted.code) && is_lone(given.code) ? conversion_end::refused
                                                       : conversion_end::unknown;
}

std::string text_of_scalar(const saved_type& type, std::string_view bytes) {
    message_cursor in{bytes_of(bytes)};
    if (is_text(type.code)) {
        return std::string{in.string()};
    }
    if (type.code == type_code::boolean) {
        return in.flag() ? "true" : "false";
    }
    return type.code == type_code::enumeration ? names_in(type).text_of(in.signed_varint())
                                               : number_at(type, bytes).text();
}

bool write_key(binary_writer& out, const saved_type& type, const shape* form,
               std::string_view text) {
    if (is_text(type.code)) {
        return out.put_string(text), true;
    }
    if (type.code == type_code::boolean) {
        out.put(static_cast<std::uint8_t>(text == "true" ? 1 : 0));
        return text == "true" || text == "false";
    }
    if (type.code == type_code::enumeration && put_enumerator(out, type, form, text)) {
        return true;
    }
    const std::optional<any_number> number = parse_number(text);
    return is_nameable_key(type.code) && number && put_number_for(out, type, form, *number);
}

} // namespace keel::inline KEEL_ABI::detail
