#pragma once

#include <keel/patch/value_text.hpp>

#include <keel/codec/enum_text.hpp>
#include <keel/codec/numbers.hpp>
#include <keel/core/text.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/image.hpp>

namespace keel::inline KEEL_ABI::detail {

std::string value_text::step_to(const saved_type& whole, std::size_t index, std::string_view key) {
    if (!key.empty()) {
        return concatenate({"[", text(whole.parts[0], key), "]"});
    }
    if (whole.code == type_code::record || whole.code == type_code::variant) {
        const std::string& name = type_of_part(whole, index, index).name;
        return whole.code == type_code::record ? "." + name : concatenate({"<", name, ">"});
    }
    const bool is_wrapper = whole.code == type_code::optional || whole.code == type_code::omissible;
    return is_wrapper ? "" : concatenate({"[", index, "]"});
}

std::string value_text::text(const saved_type& type, std::string_view bytes) {
    std::string out;
    print_value(out, type, bytes);
    if (out.size() > longest_value) {
        std::size_t size = longest_value;
        while (size != 0 && (static_cast<unsigned char>(out[size]) & 0xC0U) == 0x80) {
            --size; // to the start of a character
        }
        out.resize(size);
        out += "...";
    }
    return out;
}

void value_text::print_value(std::string& out, const saved_type& type, std::string_view bytes) {
    message_cursor in{bytes_of(bytes)};
    if (type.code == type_code::boolean) {
        out += in.flag() ? "true" : "false";
    } else if (type.code == type_code::f32 && bytes.size() >= sizeof(float)) {
        out += concatenate({load_number<float>(bytes_of(bytes))}); // 0.7, and not 0.699999988
    } else if (is_number(type.code)) {
        binary_reader saved{input_of(bytes)};
        any_number number;
        out += get_any_number(saved, type.code, number) ? number.text() : "";
    } else if (is_text(type.code)) {
        out += concatenate({"\"", in.string().substr(0, longest_value), "\""});
    } else if (is_handle(type.code)) {
        out += name_of_object(number_in(bytes));
    } else if (type.code == type_code::enumeration) {
        const vector<saved_enumerator>& names = type.definition->enumerators;
        out += enum_names{names.data(), names.size()}.text_of(in.signed_varint());
    } else if (type.code != type_code::shared_array) {
        print_parts(out, type, bytes);
    } else if (const std::size_t mark = in.count(); mark == empty_array_mark) {
        out += "[]";
    } else {
        saved_type list = type;
        list.code = type_code::list;
        print_parts(out, list, elements_of(mark - new_array_mark - 1));
    }
}

void value_text::print_parts(std::string& out, const saved_type& type, std::string_view bytes) {
    const value_walker::level entered{walker_};
    const value_parts parts = entered.fits() ? walker_.split(type, bytes) : value_parts{};
    const bool is_wrapper = type.code == type_code::optional || type.code == type_code::omissible ||
                            type.code == type_code::variant;
    const bool has_keys = type.code == type_code::record || type.code == type_code::map;
    if (is_wrapper) {
        out += parts.size() == 0 ? "null" : "";
        out += type.code == type_code::variant && parts.size() != 0
                   ? type.parts[parts.choice].name + " "
                   : "";
    } else {
        out += has_keys ? '{' : '[';
    }
    for (std::size_t index = 0; index < parts.size() && out.size() <= longest_value; ++index) {
        const saved_type& inner = type_of_part(type, index, parts.choice);
        if (index != 0) {
            out += type.code == type_code::map && index % 2 != 0 ? ": " : ", ";
        }
        out += type.code == type_code::record ? inner.name + ": " : "";
        print_value(out, inner, parts[index]);
    }
    if (!is_wrapper) {
        out += has_keys ? '}' : ']';
    }
}

} // namespace keel::inline KEEL_ABI::detail
