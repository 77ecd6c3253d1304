#pragma once

#include <keel/core/pages.hpp>

#include <cstdlib>
#include <cstring>

#if defined(__linux__)
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace keel::inline KEEL_ABI::detail {

/// The part of `expect_to_fill` that calls the system.
KEEL_NOINLINE inline void prepare_pages([[maybe_unused]] void* block,
                                        [[maybe_unused]] std::size_t size) noexcept {
#if defined(__linux__) && defined(MADV_HUGEPAGE)
    constexpr int populate = 23; // MADV_POPULATE_WRITE, which older C libraries do not name
    // From the start of its first page, so that the mapping stays in one piece for realloc.
    const std::size_t lead =
        reinterpret_cast<std::uintptr_t>(block) % static_cast<std::size_t>(::getpagesize());
    static_cast<void>(::madvise(static_cast<char*>(block) - lead, size + lead,
                                size >= large_page_size ? MADV_HUGEPAGE : populate));
#endif
}

void expect_to_fill(void* block, std::size_t size) noexcept {
    if (size >= large_page_size / 16) {
        prepare_pages(block, size);
    }
}

void* reallocate_to_fill(void* block, [[maybe_unused]] std::size_t used,
                         [[maybe_unused]] std::size_t old_size, std::size_t size) noexcept {
    void* moved = nullptr;
#if defined(__linux__)
    // realloc might copy it into small pages, and to a place where no large page can start.
    if (size >= large_page_size && old_size < always_mapped_size) {
        // An aligned block starts inside its mapping. The hint would split that, and realloc could
        // then not move it. So a block that realloc will grow is not asked to be aligned.
        if (size >= always_mapped_size || ::posix_memalign(&moved, large_page_size, size) != 0) {
            moved = std::malloc(size);
        }
    }
    if (moved != nullptr) {
        expect_to_fill(moved, size);
        if (used != 0) {
            std::memcpy(moved, block, used);
        }
        std::free(block);
        return moved;
    }
#endif
    moved = std::realloc(block, size);
    if (moved != nullptr) {
        expect_to_fill(moved, size);
    }
    return moved;
}

std::size_t small_page_size() noexcept {
#if defined(__linux__)
    return static_cast<std::size_t>(::getpagesize());
#else
    return large_page_size;
#endif
}

void keep_small_pages([[maybe_unused]] void* pages, [[maybe_unused]] std::size_t size) noexcept {
#if defined(__linux__) && defined(MADV_NOHUGEPAGE)
    static_cast<void>(::madvise(pages, size, MADV_NOHUGEPAGE));
#endif
}

void discard_pages([[maybe_unused]] void* pages, [[maybe_unused]] std::size_t size) noexcept {
#if defined(__linux__)
    if (size != 0) {
        static_cast<void>(::madvise(pages, size, MADV_DONTNEED));
    }
#endif
}

} // namespace keel::inline KEEL_ABI::detail
