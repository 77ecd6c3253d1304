#pragma once

#include <keel/codec/byte_buffer.hpp>

#include <keel/core/assertion.hpp>
#include <keel/core/pages.hpp>

#include <new>

namespace keel::inline KEEL_ABI {

bool byte_buffer::try_reserve(std::size_t capacity) noexcept {
    if (capacity <= static_cast<std::size_t>(limit_ - begin_)) {
        return true;
    }
    const std::size_t used = size();
    auto* const moved = static_cast<std::byte*>(std::realloc(begin_, capacity));
    if (moved == nullptr) {
        return false;
    }
    detail::expect_to_fill(moved, capacity);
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
    const std::size_t roomy =
        detail::in_large_pages(needed + size() + (size() < headroom ? headroom : 0));
    if (needed < count || !((roomy > needed && try_reserve(roomy)) || try_reserve(needed))) {
#if defined(__cpp_exceptions)
        throw std::bad_alloc{};
#else
        detail::fail_assertion("keel: out of memory");
#endif
    }
}

} // namespace keel::inline KEEL_ABI
