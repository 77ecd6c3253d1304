#pragma once

#include <keel/codec/comparators.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/sequences.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/storage.hpp>
#include <keel/codec/traits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/type_list.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// A stack or a queue is saved as the container inside it.
template <class T>
struct codec_of<T, family::adaptor> : codec_defaults {
    using container = typename T::container_type;
    using contents = type_list<container>;
    using stand_in = container;
    static constexpr shape form = codec_of<container>::form;

    static void write(codec_output& out, const T& items) {
        if constexpr (starts_without_order<T>()) {
            out.may_be_refused = true;
        }
        write_value(out, items.*opened::inside);
    }

    static bool read(codec_input& in, T& items, const plan* how) {
        return read_value(in, items.*opened::inside, how) && put_in_order(in, items);
    }

    /// For `operations::opening`.
    static constexpr exchange_operations opening() noexcept {
        exchange_operations made;
        if constexpr (can_copy<container>()) {
            made.take = [](const void* source, void* storage) {
                return store_returned<container>(storage,
                                                 static_cast<const T*>(source)->*opened::inside);
            };
        }
        if constexpr (requires { typename T::value_compare; }) {
            made.give = [](codec_input& in, void* target, void* changed) {
                T& items = *static_cast<T*>(target);
                (items.*opened::inside).swap(*static_cast<container*>(changed));
                return put_in_order(in, items);
            };
        }
        return made;
    }

    /// A priority queue must be put in order again after a change, which `read` does.
    static part view(const T& items) noexcept {
        return part_for(items.*opened::inside, requires { typename T::value_compare; });
    }

    /// Whether a new priority queue would have another order.
    static bool loses_order(const T& items)
        requires stateful_comparator<typename T::value_compare>
    {
        const container& elements = items.*opened::inside;
        return elements.size() > 1 && differs_from_new(items.*opened::order(), [&](auto& order) {
                   return is_heap(elements, order);
               });
    }

    /// Whether filling it with `count` elements would call a null function.
    static bool lacks_order([[maybe_unused]] const T& items, [[maybe_unused]] std::size_t count) {
        if constexpr (is_ordered_on_load()) {
            return count > 1 && is_null_function(items.*opened::order());
        } else {
            return false;
        }
    }

    static void unlink(T& items) { (items.*opened::inside).clear(); }

private:
    /// A priority queue's order may have changed since the save. But one that has handles may be
    /// ordered by objects that are not filled yet, and must stay as it was saved.
    static constexpr bool is_ordered_on_load() noexcept {
        return requires { typename T::value_compare; } && !can_hold_handles<container>();
    }

    static bool put_in_order([[maybe_unused]] codec_input& in, [[maybe_unused]] T& items) {
        if constexpr (is_ordered_on_load()) {
            container& elements = items.*opened::inside;
            auto& order = items.*opened::order();
            if (lacks_order(items, elements.size())) {
                return fail_without_order(in);
            }
            if (!is_heap(elements, order)) {
                T ordered(order, std::move(elements)); // The constructor makes a heap of them.
                elements = std::move(ordered.*opened::inside);
            }
        }
        return true;
    }

    /// As std::is_heap, whose header takes long to compile.
    template <class Order>
    static bool is_heap(const container& elements, Order order) {
        for (std::size_t child = 1; child < elements.size(); ++child) {
            if (order(elements[(child - 1) / 2], elements[child])) {
                return false;
            }
        }
        return true;
    }

    /// Reaches the adaptor's protected members.
    struct opened : T {
        static constexpr auto inside = &opened::c;
        static constexpr auto order() noexcept { return &opened::comp; }
    };
};

} // namespace keel::inline KEEL_ABI::detail
