#pragma once

#include <keel/value/untyped.hpp>

#include <keel/codec/operations.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/identity.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<held> untyped_value::read_as(const shape& /*to*/, bool& /*is_mismatch*/) const {
    return opened();
}

std::optional<any_number> untyped_value::number_of(std::string_view /*name*/) const {
    return std::nullopt;
}

bool untyped_value::is_named() const noexcept {
    return code() >= type_code::record || code() == type_code::asset ||
           (!label().empty() && label().substr(0, label().find('<')) != name_of(code()));
}

using untyped_ptr = counted_ptr<untyped_value>;

inline held hold_untyped_ptr(untyped_ptr shared) {
    static constexpr operations actions = basic_operations<untyped_ptr>();
    static constexpr shape whole{
        .code = type_code::opaque, .name = "untyped value", .actions = &actions};
    return {tag<untyped_ptr>{}, whole, std::move(shared)};
}

held hold_untyped(untyped_value* made) {
    return hold_untyped_ptr(untyped_ptr::adopt(made));
}

held share_untyped(part item) {
    return hold_untyped_ptr(*static_cast<const untyped_ptr*>(item.address));
}

const untyped_value* untyped_in(part item) noexcept {
    return item.type != nullptr && item.type->code == type_code::opaque &&
                   *item.type->actions->identity == identity_of<untyped_ptr>
               ? static_cast<const untyped_ptr*>(item.address)->get()
               : nullptr;
}

bool is_label_of(std::string_view label, const shape& type) {
    if (type.code == type_code::asset && label.starts_with("asset<")) {
        return label == type_text(type);
    }
    const std::string_view name = label.substr(0, label.find('<'));
    for (const former_name& each : type.former_names) {
        if (each.name == label || each.name == name) {
            return true;
        }
    }
    return type.name == label || type.name == name;
}

} // namespace keel::inline KEEL_ABI::detail
