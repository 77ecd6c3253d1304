#pragma once

#include <keel/value/value.hpp>

#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/value/compare.hpp>
#include <keel/value/converter.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/print.hpp>
#include <keel/value/routes.hpp>
#include <keel/value/simple.hpp>
#include <keel/value/transfer.hpp>
#include <keel/value/transients.hpp>
#include <keel/value/untyped.hpp>

#include <array>

namespace keel::inline KEEL_ABI {

std::string value::text() const {
    return detail::printed(held_.view());
}

std::partial_ordering value::compare(const value& other) const {
    const detail::part left = held_.view();
    const detail::part right = other.held_.view();
    return detail::comparer::are_simple(left, right) ? detail::comparer::compare_simple(left, right)
                                                     : detail::comparer{}.compare(left, right);
}

namespace detail {

const shape& dynamic_shape() noexcept {
    static_assert(std::is_standard_layout_v<value>);
    static constexpr operations actions = basic_operations<value>();
    static constexpr shape whole{.code = type_code::dynamic, .name = "value", .actions = &actions};
    return whole;
}

/// The `operations::list` of a compound.
inline std::size_t list_compound(const void* whole, std::size_t first, slice<part> found) {
    const auto& items = *static_cast<const compound*>(whole);
    for (std::size_t index = 0; index < found.size() && first + index < items.size(); ++index) {
        found[index] = {&dynamic_shape(), &items[first + index], true};
    }
    return items.size();
}

/// Compounds may nest to any depth, so destroying them must not recurse without a limit. Beyond the
/// limit, an inner compound goes on a list, and the outermost call destroys it.
inline void destroy_compound(void* stored) noexcept {
    constexpr int most_nested = 16;
    static constinit thread_local int depth = 0;
    static constinit thread_local vector<array_ptr>* waiting = nullptr;
    array_ptr block = std::move(*static_cast<array_ptr*>(stored));
    static_cast<array_ptr*>(stored)->~array_ptr();
    if (depth == most_nested) {
        waiting->push_back(std::move(block));
        return;
    }
    vector<array_ptr> deep;
    waiting = depth++ == 0 ? &deep : waiting;
    block = {};
    while (!deep.empty()) {
        block = std::move(deep.back());
        deep.pop_back();
        block = {};
    }
    waiting = --depth == 0 ? nullptr : waiting;
}

const shape& compound_shape() noexcept {
    static constexpr storage_operations storage{storage_for<array_ptr>.copy,
                                                storage_for<array_ptr>.move, &destroy_compound};
    static constexpr operations actions = [] {
        operations made = basic_operations<compound>();
        made.storage = &storage;
        made.list = &list_compound;
        return made;
    }();
    static constexpr std::array<shape_source, 1> parts{&dynamic_shape};
    static constexpr shape whole{
        .code = type_code::compound, .parts = parts, .name = "compound", .actions = &actions};
    return whole;
}

value with_transients(part source, held made) {
    copy_transients(source, made.view());
    return value{std::move(made)};
}

inline result<value> finish_copy(part source, result<held> made) {
    if (!made) {
        return made.error();
    }
    return with_transients(source, std::move(*made));
}

result<value> copy_of(part source) {
    if (source.type == nullptr) {
        return value{};
    }
    const operations& actions = *source.type->actions;
    if (actions.is_inline) {
        return copy_of_inline(*source.type, source.address);
    }
    if (source.type->code == type_code::dynamic) {
        return *static_cast<const value*>(source.address);
    }
    if (source.type->code == type_code::compound) {
        return value{*static_cast<const compound*>(source.address)};
    }
    if (untyped_in(source) != nullptr) {
        return value{share_untyped(source)};
    }
    if (actions.copying != nullptr) {
        held copy;
        const result<void> taken = copy.take_from(*source.type, *actions.copying, source.address);
        return taken ? result<value>{value{std::move(copy)}} : taken.error();
    }
    if (actions.write == nullptr) {
        return make_error(errc::wrong_type,
                          {"a ", source.type->name, " cannot be copied; give it a description"});
    }
    transfer carrier;
    actions.write(carrier.out, source.address);
    return finish_copy(source, carrier.make(*source.type));
}

result<value> take_apart(part whole) {
    inspector look;
    const part source = look.plain(whole);
    if (source.type == nullptr ||
        (!is_series(source.type->code) && source.type->code != type_code::record)) {
        return look.failure ? *look.failure
                            : cannot_convert(unwrapped(whole).type, compound_shape());
    }
    compound items;
    for (const part each : look.children(source)) {
        result<value> item = copy_of(each);
        if (!item || look.failure) {
            return item ? *look.failure : item.error();
        }
        items.push_back(std::move(*item));
    }
    return value{std::move(items)};
}

result<value> convert(part from, const shape& to) {
    const part inside = unwrapped(from);
    if (held room;
        const void* const made = to.actions->is_inline ? as_simple(inside, to, room) : nullptr) {
        return copy_of_inline(to, made);
    }
    if (to.code == type_code::dynamic ||
        (inside.type != from.type && inside.type != nullptr && is_same_type(*inside.type, to))) {
        return copy_of(from);
    }
    if (to.code == type_code::compound) {
        return take_apart(from);
    }
    if ((to.code == type_code::opaque || to.actions->copying != nullptr) &&
        inside.type != nullptr && is_same_type(*inside.type, to)) {
        return copy_of(inside);
    }
    return finish_copy(inside, converted(inside, to));
}

} // namespace detail
} // namespace keel::inline KEEL_ABI
