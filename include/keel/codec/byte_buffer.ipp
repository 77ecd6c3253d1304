#pragma once

#include <keel/codec/byte_buffer.hpp>

#include <keel/core/assertion.hpp>
#include <keel/core/pages.hpp>

#include <new>

namespace keel::inline KEEL_ABI {

bool byte_buffer::try_reserve(std::size_t capacity) noexcept {
    const auto old_capacity = static_cast<std::size_t>(limit_ - begin_);
    if (capacity <= old_capacity) {
        return true;
    }
    const std::size_t used = size();
    auto* const moved =
        static_cast<std::byte*>(detail::reallocate_to_fill(begin_, used, old_capacity, capacity));
    if (moved == nullptr) {
        return false;
    }
    begin_ = moved;
    end_ = moved + used;
    limit_ = moved + capacity;
    return true;
}

void byte_buffer::grow(std::size_t count) {
    constexpr std::size_t headroom = 512;
    // Each small save comes here once, and malloc is quicker than realloc.
    if (begin_ == nullptr && count <= headroom) {
        begin_ = end_ = static_cast<std::byte*>(std::malloc(count + headroom));
        if (begin_ != nullptr) {
            limit_ = begin_ + count + headroom;
            return;
        }
    }
    const std::size_t needed = size() + count;
    std::size_t roomy = needed + size() + (size() < headroom ? headroom : 0);
    // Each step below `always_mapped_size` is a copy, so take few. On 64-bit Linux, the room that
    // is never written costs nothing.
    if (detail::can_discard_pages && sizeof(void*) == 8 && size() >= detail::worth_large_page &&
        roomy >= detail::large_page_size / 2 && roomy <= detail::always_mapped_size) {
        constexpr std::size_t first_step = detail::always_mapped_size / 2;
        roomy = (roomy < first_step ? first_step : 4 * first_step) - (detail::large_page_size / 2);
    }
    roomy = detail::in_large_pages(roomy);
    if (needed < count || !((roomy > needed && try_reserve(roomy)) || try_reserve(needed))) {
#if defined(__cpp_exceptions)
        throw std::bad_alloc{};
#else
        detail::fail_assertion("keel: out of memory");
#endif
    }
}

} // namespace keel::inline KEEL_ABI
