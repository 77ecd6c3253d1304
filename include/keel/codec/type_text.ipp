#pragma once

#include <keel/codec/type_text.hpp>

#include <keel/object/type_info.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Empty for a type that is spelt by its structure.
KEEL_COLD KEEL_NOINLINE inline std::string own_name_of(const shape& type) {
    const bool is_asset = type.code == type_code::asset;
    if (!is_asset && type.target == nullptr) {
        return concatenate({type.name});
    }
    return concatenate({name_of(type.code), "<", is_asset ? type.name : type.target->name(), ">"});
}

std::string type_text(const shape& type) {
    return spell_type(type, [](const shape& each) { return own_name_of(each); });
}

} // namespace keel::inline KEEL_ABI::detail
