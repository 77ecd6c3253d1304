#pragma once

#include <keel/wire/port.hpp>

#include <keel/codec/type_text.hpp>
#include <keel/core/text.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/simple.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

std::string signature_text(const port& member) {
    std::string text = concatenate({member.notes.name, "("});
    for (const parameter& each : member.parameters) {
        text += concatenate(
            {text.back() == '(' ? "" : ", ", type_text(each.type()), each.is_mutable ? "&" : ""});
    }
    return text + ")";
}

result<void*> convert_argument(part from, const parameter& to, value& kept) {
    if (is_scalar(to.type().code)) {
        // The result is in `kept`, unless it needed no conversion, and then a slot must not change
        // it.
        const void* const simple = as_simple(from, to.type(), keel_held(kept));
        if (simple != nullptr && kept.has_value()) {
            return const_cast<void*>(simple);
        }
    }
    result<value> made = convert(from, to.type());
    from = unwrapped(from);
    if (part only; !made && from.type != nullptr && from.type->code == type_code::compound &&
                   from.type->actions->list(from.address, 0, {&only, 1}) == 1) {
        made = convert(only, to.type()); // the compound was a list of one argument
    }
    if (!made) {
        return made.error();
    }
    kept = std::move(*made);
    if (to.needs_object && peek(keel_view(kept)).target.get() == nullptr) {
        return make_error(errc::bad_value, {"it is a reference, and there is no object"});
    }
    return to.type().code == type_code::dynamic ? &kept
                                                : const_cast<void*>(keel_view(kept).address);
}

error about_argument(std::size_t index, const error& cause) {
    return make_error(cause.code(), {"argument ", index + 1, ": ", cause.reason()});
}

} // namespace keel::inline KEEL_ABI::detail
