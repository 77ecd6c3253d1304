#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/text.hpp>

#include <cstddef>
#include <string>
#include <type_traits>

// Spells a type for people, the same way under every compiler: `map<string, array<f32, 3>>`.

namespace keel::inline KEEL_ABI::detail {

/// Lets `spell_type` reach the parts of a shape. A saved type has an overload of its own.
inline const shape& part_at(const shape& type, std::size_t index) noexcept {
    return type.parts[index]();
}

/// Spells a shape or a saved type. `own_name` returns the name of a type that has one, and an empty
/// string for a type that is to be spelt by its structure.
template <class Type>
KEEL_COLD std::string
spell_type(const Type& type, std::type_identity_t<function_ref<std::string(const Type&)>> own_name,
           std::size_t depth = 0) {
    constexpr std::size_t most = 8;
    std::string text = own_name(type);
    if (!text.empty()) {
        return text;
    }
    text += name_of(type.code);
    for (std::size_t index = 0; index < type.parts.size(); ++index) {
        text += index == 0 ? "<" : ", ";
        if (depth == most || index == most) {
            text += "...";
            break;
        }
        text += spell_type(part_at(type, index), own_name, depth + 1);
    }
    if (type.code == type_code::array) {
        text += concatenate({", ", type.length});
    }
    text += type.parts.empty() ? "" : ">";
    return text;
}

/// Spells a type as a file knows it: `list<struct>`.
template <class Type>
std::string structure_text(const Type& type) {
    return spell_type(type, [](const Type&) { return std::string{}; });
}

/// Spells a type as the program knows it: `list<Vec3>`, `ref<Door>`.
KEEL_COLD KEEL_API std::string type_text(const shape& type);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/type_text.ipp>
#endif
