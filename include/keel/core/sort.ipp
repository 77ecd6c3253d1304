#pragma once

#include <keel/core/sort.hpp>

#include <keel/core/exchange.hpp>

namespace keel::inline KEEL_ABI::detail {

vector<std::size_t> sorted_indices(std::size_t count, index_order is_before) {
    vector<std::size_t> indices(count);
    for (std::size_t index = 0; index < count; ++index) {
        indices[index] = index;
    }
    // A merge sort, which joins sorted runs of 1, 2, 4... indices.
    vector<std::size_t> merged(count);
    for (std::size_t run = 1; run < count; run *= 2) {
        for (std::size_t start = 0; start < count; start += 2 * run) {
            const std::size_t middle = count - start < run ? count : start + run;
            const std::size_t end = count - middle < run ? count : middle + run;
            for (std::size_t left = start, right = middle, next = start; next < end; ++next) {
                const bool takes_right =
                    left == middle || (right < end && is_before(indices[right], indices[left]));
                merged[next] = indices[takes_right ? right++ : left++];
            }
        }
        indices.swap(merged);
    }
    return indices;
}

void sort_by_exchanges(std::size_t count, index_order is_before,
                       function_ref<void(std::size_t, std::size_t)> exchange) {
    vector<std::size_t> sources = sorted_indices(count, is_before);
    // The moves form cycles. Each exchange gives one place its item, and passes the cycle's first
    // item on to the next place.
    for (std::size_t first = 0; first < count; ++first) {
        std::size_t place = first;
        while (sources[place] != first) {
            exchange(place, sources[place]);
            place = detail::exchange(sources[place], place);
        }
        sources[place] = place;
    }
}

} // namespace keel::inline KEEL_ABI::detail
