#pragma once

#include <keel/core/config.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

using index_order = function_ref<bool(std::size_t left, std::size_t right)>;

/// The numbers from 0 to `count - 1`, sorted by `is_before`. Equal ones stay in order. Unlike
/// std::sort, it is safe with an order that is not consistent, as of NaNs.
KEEL_API vector<std::size_t> sorted_indices(std::size_t count, index_order is_before);

/// Sorts `count` items by calling `exchange` for pairs of indices, fewer than `count` times.
KEEL_API void sort_by_exchanges(std::size_t count, index_order is_before,
                                function_ref<void(std::size_t, std::size_t)> exchange);

/// A stable sort of a vector, for lists whose sorting takes no noticeable time. Every std::sort is
/// about 2 KB of code, where all of these share one.
template <class Vector, class IsBefore>
void sort(Vector& items, IsBefore is_before) {
    sort_by_exchanges(
        items.size(),
        [&](std::size_t left, std::size_t right) { return is_before(items[left], items[right]); },
        [&](std::size_t left, std::size_t right) {
            detail::swap_values(items[left], items[right]);
        });
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/core/sort.ipp>
#endif
