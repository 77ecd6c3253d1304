#pragma once

// An override of one number, bool, string or enum is saved as a bool, an i64, a u64, an f64 or a
// string, whatever the field's type. So a text needs no schema for it.

#include <keel/codec/binary.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/instance/saved_graph.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The type that an override of such a field has. Any other type stays as it is.
constexpr type_code override_code(type_code field) noexcept {
    if (field == type_code::enumeration) {
        return type_code::string;
    }
    if (field == type_code::f32 || field == type_code::f64) {
        return type_code::f64;
    }
    return is_number(field) ? type_code::i64 : field;
}

/// The value of a field, as an override has it.
KEEL_API typed_value as_override(saved_graph& graph, const typed_value& field);

/// How a conversion has ended.
enum class conversion_end : std::uint8_t {
    done,
    /// It names an enumerator that the program no longer has.
    gone,
    /// The value does not fit.
    refused,
    /// The two types need the rules of a load.
    unknown,
};

/// Appends a scalar or an asset as a `wanted` one. `form` is the program's type for that, or null.
KEEL_API conversion_end convert_scalar(binary_writer& out, const saved_type& wanted,
                                       const shape* form, const saved_type& given,
                                       std::string_view bytes);

/// Whether the name of an override can hold a key of this type.
constexpr bool is_nameable_key(type_code code) noexcept {
    return (is_scalar(code) || code == type_code::asset) && override_code(code) != type_code::f64;
}

/// A scalar as text, such as a key in the name of an override.
KEEL_API std::string text_of_scalar(const saved_type& type, std::string_view bytes);

/// Appends the key that has this text. False if there is none.
KEEL_API bool write_key(binary_writer& out, const saved_type& type, const shape* form,
                        std::string_view text);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/scalars.ipp>
#endif
