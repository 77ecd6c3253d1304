#pragma once

#include <keel/flow/data_nodes.hpp>

#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/flow/errors.hpp>
#include <keel/flow/ownership_cycles.hpp>
#include <keel/flow/run_services.hpp>
#include <keel/object/ref.hpp>
#include <keel/value/compare.hpp>

namespace keel::inline KEEL_ABI::detail {

inline bool passes_test(flow::comparison test, std::partial_ordering order) noexcept {
    switch (test) {
    case flow::comparison::not_equal:
        return std::is_neq(order);
    case flow::comparison::less:
        return std::is_lt(order);
    case flow::comparison::less_or_equal:
        return std::is_lteq(order);
    case flow::comparison::greater:
        return std::is_gt(order);
    case flow::comparison::greater_or_equal:
        return std::is_gteq(order);
    default:
        return std::is_eq(order);
    }
}

void adopt_changed_value(flow::saved_value& kept, const any_object& holder) {
    if (conversion_services* const services = conversion_services::of(holder)) {
        static_cast<run_services*>(services)->adopt(kept, &holder);
    }
}

} // namespace keel::inline KEEL_ABI::detail

namespace keel::inline KEEL_ABI::flow {

void variable::set(const value& data) {
    const detail::object_ptr keep_alive{this}; // The old value's destructor may remove this node.
    if (store(data)) {
        send(changed);
    }
}

void variable::send(const signal<const value&>& to) const {
    if (const result<value> given = detail::original_value(held)) {
        to(*given);
    } else {
        detail::report_for_node("flow.variable", given.error());
    }
}

bool variable::store(const value& data) {
    const result<void> replaced = detail::replace_saved_value(held, data, *this);
    if (!replaced) {
        detail::report_for_node("flow.variable", replaced.error());
    }
    return replaced.has_value();
}

void compare::in(const value& left) {
    const std::partial_ordering order = order_of(left);
    const bool needs_order = test > comparison::not_equal;
    if (needs_order && order == std::partial_ordering::unordered) {
        fail(detail::make_error(errc::wrong_type, {left.text(), " is neither less nor more than ",
                                                   right.get().text()}));
        return;
    }
    const detail::object_ptr keep_alive{this}; // A slot of `out` may remove this node.
    const bool passes = detail::passes_test(test, order);
    out(passes);
    (passes ? yes : no)(left);
}

void compare::set_right(const value& other) {
    if (const result<void> replaced = detail::replace_saved_value(right, other, *this); !replaced) {
        fail(replaced.error());
    }
}

std::partial_ordering compare::order_of(const value& left) const {
    detail::comparer values;
    values.reads_constants = true;
    return values.compare(keel_view(left), keel_view(right.get()));
}

void counter::add(std::int64_t amount) {
    if (amount > 0 ? count > INT64_MAX - amount : count < INT64_MIN - amount) {
        fail(detail::make_error(errc::bad_value, {"the count does not fit in i64"}));
        return;
    }
    const detail::object_ptr keep_alive{this}; // A slot of `changed` may remove this node.
    const std::int64_t before = count;
    count += amount;
    const bool is_reached = before < target ? count >= target : before > target && count <= target;
    changed(count);
    if (is_reached) {
        reached();
    }
}

void counter::reset() {
    count = 0;
    changed(0);
}

} // namespace keel::inline KEEL_ABI::flow
