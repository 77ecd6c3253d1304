#pragma once

#include <keel/core/vector.hpp>

#include <keel/core/pages.hpp>

#include <cstdint>
#include <cstring>

namespace keel::inline KEEL_ABI::detail {

/// Whether the elements lie inside a larger block, whose address is stored just before them. A
/// vector has no room for a flag, so they are marked by starting a large page and having an odd
/// capacity.
inline bool is_in_large_pages(const void* data, std::size_t capacity) noexcept {
    return can_discard_pages && reinterpret_cast<std::uintptr_t>(data) % large_page_size == 0 &&
           capacity % 2 != 0;
}

void vector_storage::grow(std::size_t count, std::size_t element_size, relocator relocate) {
    // A size that would overflow becomes one that operator new refuses.
    const std::size_t most = ~std::size_t{0} / 2;
    for (std::size_t capacity = count > 2 * size_ ? count : 2 * size_;; ++capacity) {
        void* const data =
            ::operator new(capacity > most / element_size ? most : capacity * element_size);
        if (!is_in_large_pages(data, capacity)) [[likely]] {
            move_to(data, capacity, element_size, relocate);
            return;
        }
        ::operator delete(data); // it has the mark by chance, which an even capacity cannot have
    }
}

void vector_storage::grow_to_fill(std::size_t count, std::size_t element_size, relocator relocate) {
    count = count > 2 * size_ ? count : 2 * size_;
    if (!can_discard_pages || count < worth_large_page / element_size ||
        count > ~std::size_t{0} / 4 / element_size) {
        grow(count, element_size, relocate);
        expect_to_fill(data_, capacity_ * element_size);
        return;
    }
    const std::size_t size = ((((count | 1U) * element_size) - 1) | (large_page_size - 1)) + 1;
    // The aligned operator new trims its block. glibc then often cannot use the freed block for the
    // next such request, and each load would leave one more behind.
    void* const block = ::operator new(size + large_page_size);
    const std::size_t lead =
        large_page_size - (reinterpret_cast<std::uintptr_t>(block) % large_page_size);
    void* const data = static_cast<std::byte*>(block) + lead;
    static_cast<void**>(data)[-1] = block;
    expect_to_fill(data, size);
    move_to(data, ((size / element_size) - 1) | 1U, element_size, relocate);
}

void vector_storage::move_to(void* data, std::size_t capacity, std::size_t element_size,
                             relocator relocate) noexcept {
    if (relocate != nullptr) {
        relocate(data_, data, size_);
    } else if (size_ != 0) {
        std::memcpy(data, data_, size_ * element_size);
    }
    release();
    data_ = data;
    capacity_ = capacity;
}

void vector_storage::release() noexcept {
    if (is_in_large_pages(data_, capacity_)) [[unlikely]] {
        ::operator delete(static_cast<void**>(data_)[-1]);
    } else if (data_ != nullptr) {
        ::operator delete(data_);
    }
}

} // namespace keel::inline KEEL_ABI::detail
