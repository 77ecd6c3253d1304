#pragma once

#include <keel/value/ranges.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/codec/numbers.hpp>
#include <keel/codec/parts.hpp>
#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/value/conversion_services.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/scalars.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

bool range_checker::has_ranges(const shape& type) {
    if (type.parts.empty() && type.fields.empty()) {
        return false;
    }
    for (const range_answer& known : answers_) {
        if (known.type == &type) {
            return known.has_ranges;
        }
    }
    const auto has_one = [](const shape& each) {
        for (const field_shape& field : each.fields) {
            if (field.notes.has_range) {
                return true;
            }
        }
        return false;
    };
    return answers_.push_back({&type, any_shape_in(type, has_one)}).has_ranges;
}

result<void> range_checker::check_inside(part whole) {
    if (!has_ranges(*whole.type)) {
        return {};
    }
    inspector look;
    // Many ways may lead to what is shared, and some in a ring, so it is checked only once.
    address_map shared;
    vector<part> waiting{whole};
    while (!waiting.empty()) {
        const std::size_t pointers_before = look.shared_pointers_met;
        const part next = look.outline(waiting.back());
        waiting.pop_back();
        if (next.type == nullptr || !has_ranges(*next.type) ||
            (look.shared_pointers_met != pointers_before &&
             detail::exchange(shared[next.address], 1U) != 0)) {
            continue;
        }
        const vector<part> inside = look.children(next);
        if (look.failure) {
            break;
        }
        if (next.type->code == type_code::shared_array && !inside.empty() &&
            detail::exchange(shared[inside[0].address], 1U) != 0) {
            continue;
        }
        for (std::size_t index = 0; index < inside.size(); ++index) {
            if (next.type->code != type_code::record || !next.type->fields[index].notes.has_range) {
                waiting.push_back(inside[index]);
            } else if (result<void> status =
                           check_field(next.type->fields[index], peek(inside[index]));
                       !status) {
                return status;
            }
        }
    }
    return look.failure ? *look.failure : result<void>{};
}

result<void> range_checker::check_field(const field_shape& field, const leaf& given) {
    if (is_in_range(field, given.number)) {
        return {};
    }
    if (const conversion_services* const services = conversion_services::current();
        services != nullptr && !services->checks_ranges) {
        return {};
    }
    return make_error(errc::bad_value,
                      {scalar_text(field.type(), given), " is outside the range of ",
                       field.notes.name, ", ", field.notes.range.lowest, " to ",
                       field.notes.range.highest});
}

} // namespace keel::inline KEEL_ABI::detail
