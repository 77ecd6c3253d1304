#pragma once

#include <keel/wire/feeds.hpp>

#include <keel/codec/type_text.hpp>
#include <keel/core/slice.hpp>
#include <keel/object/weak.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/routes.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool is_object_constant(const shape& type) noexcept {
    return is_handle(type.code) && type.actions->stand_in == nullptr;
}

bool may_hold_assets(const shape& type) {
    return any_shape_in(type, [](const shape& each) { return each.code == type_code::asset; });
}

error too_many_constants(const port& slot, std::size_t count) {
    return make_error(errc::wrong_type,
                      {signature_text(slot), " cannot take ", count, " constants"});
}

/// Plans a constant argument. A constant is saved with its wire, so it must be savable. It must not
/// own an object, because a wire owns none.
inline result<void> feed_constant(const value& constant, const parameter& wanted, feed& made) {
    const shape& type = wanted.type();
    const part given = keel_view(constant);
    made.is_constant = true;
    if (type.code == type_code::dynamic) {
        // A file does not say which C++ type to make, so only the built-in ones can come back.
        if (given.type == nullptr || !is_scalar(given.type->code) || !given.type->name.empty()) {
            return make_error(errc::wrong_type,
                              {"a constant for a keel::value is a bool, a number or a string"});
        }
        made.how = feed::step::as_value;
        made.constant = constant;
        return {};
    }
    const auto owns = [](const shape& each) { return each.code == type_code::ref; };
    const bool is_object = is_object_constant(type);
    if (wanted.is_mutable || type.actions->write == nullptr ||
        (!is_object && any_shape_in(type, owns))) {
        return make_error(errc::wrong_type, {"a wire cannot keep a constant ", type_text(type),
                                             wanted.is_mutable ? "&" : ""});
    }
    result<value> converted = convert(given, type);
    if (!converted) {
        return converted.error();
    }
    // An asset may be only a key so far. It is converted again as the wire fires, when a flow
    // graph's cache is at hand.
    made.how = is_object || may_hold_assets(type) ? feed::step::convert : feed::step::pass;
    made.constant = is_object ? value{weak<any_object>{peek(keel_view(*converted)).target.get()}}
                              : std::move(*converted);
    return {};
}

/// Plans how one of the signal's arguments becomes one of the slot's.
inline result<void> feed_argument(const parameter& fired, const parameter& wanted, feed& made) {
    const shape& from = fired.type();
    const shape& to = wanted.type();
    if (is_same_type(from, to) && (fired.is_mutable || !wanted.is_mutable) &&
        (fired.needs_object || !wanted.needs_object)) {
        made.how = feed::step::pass;
    } else if (wanted.is_mutable) {
        return make_error(errc::wrong_type, {"the slot changes its ", type_text(to),
                                             ", so the signal must pass one by reference"});
    } else if (!can_convert(from, to)) {
        return cannot_convert(&from, to);
    } else {
        const bool are_numbers =
            is_number(from.code) && is_number(to.code) && route_between(from, to) == route::scalar;
        made.how = are_numbers ? feed::step::number : feed::step::convert;
    }
    return {};
}

result<void> plan_feeds(const port& source, const port& slot, std::span<const value> constants,
                        vector<feed>& feeds) {
    const slice<const parameter> fired = source.parameters;
    if (constants.size() > slot.parameters.size()) {
        return too_many_constants(slot, constants.size());
    }
    const auto is_constant = [constants](std::size_t index) {
        return index < constants.size() && !constants[index].is<from_signal_tag>();
    };
    std::size_t needed = 0;
    for (std::size_t index = 0; index < slot.parameters.size(); ++index) {
        needed += is_constant(index) ? 0U : 1U;
    }
    const bool spreads = needed > fired.size() && !fired.empty() &&
                         (fired.back().type().code == type_code::dynamic ||
                          fired.back().type().code == type_code::compound);
    for (std::size_t index = 0, next = 0; index < slot.parameters.size(); ++index) {
        const parameter& wanted = slot.parameters[index];
        feed& made = feeds.push_back({});
        if (!is_constant(index) && !spreads && next == fired.size()) {
            if (wanted.type().code != type_code::dynamic || wanted.is_mutable) {
                return make_error(
                    errc::wrong_type,
                    {signature_text(source), " has too few arguments for ", signature_text(slot)});
            }
            made.how = feed::step::nothing;
            continue;
        }
        const bool is_spread = spreads && next + 1 >= fired.size();
        const std::size_t argument = is_spread ? fired.size() - 1 : next;
        const parameter element{&dynamic_shape, false, false};
        const result<void> planned =
            is_constant(index) ? feed_constant(constants[index], wanted, made)
                               : feed_argument(is_spread ? element : fired[next], wanted, made);
        if (!planned) {
            return about_argument(index, planned.error());
        }
        if (!is_constant(index)) {
            made.how = is_spread ? feed::step::spread : made.how;
            made.argument = argument;
            made.element = next++ - argument;
        }
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
