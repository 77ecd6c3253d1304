#pragma once

#include <keel/flow/saved_value.hpp>

#include <keel/codec/type_code.hpp>
#include <keel/core/error.hpp>
#include <keel/core/identity.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

result<void> check_can_wait(const value& given) {
    result<void> status;
    with_items_replaced(given, [&status](const value& item) {
        if (const shape& type = *keel_view(item).type;
            type.code == type_code::opaque && names_view(type.name)) {
            status = make_error(errc::wrong_type,
                                {"a ", type.name,
                                 " points to memory that it does not own, so a graph cannot keep "
                                 "it; send a container or a keel::shared_array"});
        }
        return value{};
    });
    return status;
}

value with_items_replaced(const value& given, function_ref<value(const value&)> replace,
                          int depth) {
    constexpr int deepest = 32;
    const compound* const items = given.get_if<compound>();
    if (items == nullptr) {
        return given.has_value() && !is_scalar(keel_view(given).type->code) ? replace(given)
                                                                            : value{};
    }
    compound copy; // It stays empty until an item is replaced.
    for (std::size_t index = 0; index < items->size() && depth < deepest; ++index) {
        value replacement = with_items_replaced((*items)[index], replace, depth + 1);
        if (replacement.has_value()) {
            if (copy.empty()) {
                copy = compound(*items);
            }
            copy[index] = std::move(replacement);
        }
    }
    return copy.empty() ? value{} : value{std::move(copy)};
}

} // namespace keel::inline KEEL_ABI::detail

namespace keel::inline KEEL_ABI::flow {

value saved_value::unnested(value given) {
    const detail::part item = keel_view(given);
    if (item.type != nullptr && *item.type->actions->identity == detail::identity_of<saved_value>) {
        return static_cast<const saved_value*>(item.address)->held_;
    }
    return given;
}

} // namespace keel::inline KEEL_ABI::flow
