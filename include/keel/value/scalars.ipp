#pragma once

#include <keel/value/scalars.hpp>

#include <keel/codec/enum_text.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/number.hpp>
#include <keel/core/text.hpp>
#include <keel/value/conversion_services.hpp>
#include <keel/value/held.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/parse_number.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The name of an enum's value, or those of its flags. Empty if it has none.
inline std::string names_of_number(const shape& type, const any_number& given) {
    std::int64_t number = 0;
    return given.convert_to(number) ? enum_names{type}.names_of(number) : std::string{};
}

std::string scalar_text(const shape& type, const leaf& source) {
    if (type.code == type_code::string) {
        return std::string{source.text};
    }
    if (type.code == type_code::boolean) {
        return source.number == any_number{0} ? "false" : "true";
    }
    if (float narrow = 0; type.code == type_code::f32 && source.number.convert_to(narrow)) {
        return concatenate({narrow});
    }
    const std::string names =
        type.code == type_code::enumeration ? names_of_number(type, source.number) : std::string{};
    return names.empty() ? source.number.text() : names;
}

/// Finds the number that a string, or another enum's name, stands for in the type `to`.
inline result<void> number_from_text(std::string_view text, const shape& to, any_number& number) {
    const enum_names names{to};
    if (std::int64_t named = 0; to.code == type_code::enumeration && names.parse(text, named)) {
        number = any_number{named};
    } else if (to.code == type_code::boolean &&
               (trimmed(text) == "true" || trimmed(text) == "false")) {
        number = any_number{trimmed(text) == "true"};
    } else if (const std::optional<any_number> parsed =
                   parse_number(text, to.code == type_code::f32)) {
        number = *parsed;
    } else {
        return make_error(errc::bad_value, {"\"", text, "\" is not a value of ", type_text(to),
                                            names.hint_for(text)});
    }
    return {};
}

KEEL_COLD inline error does_not_fit(const any_number& number, const shape& to) {
    const bool has_names =
        to.code == type_code::enumeration && to.enum_values != enum_kind::numbers;
    return make_error(
        errc::bad_value,
        {number.text(), has_names ? " is not a value of " : " does not fit in ", type_text(to)});
}

/// Whether a value without a name means the same in another enum. It does if both are `as_numbers`,
/// or if both are flags and no flag is set.
inline bool keeps_number(const shape& from, const any_number& number, const shape& to) {
    return (from.enum_values == enum_kind::numbers && to.enum_values == enum_kind::numbers) ||
           (has_flags(from) && has_flags(to) && number == any_number{0});
}

result<void> number_for(const shape& from, const leaf& source, const shape& to,
                        any_number& number) {
    number = source.number;
    if (from.code == type_code::string) {
        return number_from_text(source.text, to, number);
    }
    if (from.code != type_code::enumeration || to.code != type_code::enumeration) {
        return {};
    }
    if (names_of_number(from, source.number).empty() && !keeps_number(from, source.number, to)) {
        return make_error(errc::bad_value,
                          {"the value ", source.number.text(), " of ", type_text(from),
                           " has no name, so it is not a value of ", type_text(to)});
    }
    return number_from_text(scalar_text(from, source), to, number);
}

result<void> write_scalar(encoder& out, part from, const shape& to) {
    const leaf source = peek(from);
    if (to.code == type_code::string) {
        out.put_string(scalar_text(*from.type, source));
        return {};
    }
    any_number number;
    if (result<void> found = number_for(*from.type, source, to, number); !found) {
        return found;
    }
    held made;
    if (!made.make_number(to, number)) {
        const conversion_services* const services = conversion_services::current();
        if (services != nullptr && services->write_refused(out, from, number, to)) {
            return {};
        }
        return does_not_fit(number, to);
    }
    to.actions->write(out, made.view().address);
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
