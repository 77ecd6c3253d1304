#pragma once

#include <keel/core/config.hpp>

#include <cstddef>
#include <cstdint>

#if defined(__linux__)
#include <sys/mman.h>
#include <unistd.h>
#endif

// What keel tells the system and the processor about its memory.

namespace keel::inline KEEL_ABI::detail {

inline constexpr std::size_t large_page_size = std::size_t{2} << 20U;

/// Says that a new block is about to be filled from end to end. The first touch of each small page
/// costs more than filling it, so a large block asks for large pages.
inline void expect_to_fill([[maybe_unused]] void* block,
                           [[maybe_unused]] std::size_t size) noexcept {
#if defined(__linux__) && defined(MADV_HUGEPAGE)
    if (size >= large_page_size) {
        // From the start of its first page, so that the mapping stays in one piece for realloc.
        const std::size_t lead =
            reinterpret_cast<std::uintptr_t>(block) % static_cast<std::size_t>(::getpagesize());
        static_cast<void>(::madvise(static_cast<char*>(block) - lead, size + lead, MADV_HUGEPAGE));
    }
#endif
}

#if defined(__linux__)
inline constexpr bool can_discard_pages = true;
#else
inline constexpr bool can_discard_pages = false;
#endif

/// Gives the memory behind whole pages back to the system. Their contents are lost.
inline void discard_pages([[maybe_unused]] void* pages,
                          [[maybe_unused]] std::size_t size) noexcept {
#if defined(__linux__)
    if (size != 0) {
        static_cast<void>(::madvise(pages, size, MADV_DONTNEED));
    }
#endif
}

/// Starts to bring the first bytes at `address` into the cache. Any address is safe.
inline void prefetch([[maybe_unused]] const void* address) noexcept {
#if defined(__GNUC__)
    constexpr std::uintptr_t line = 64;
    const auto start = reinterpret_cast<std::uintptr_t>(address);
    for (std::uintptr_t place = start; place <= start + (2 * line); place += line) {
        __builtin_prefetch(reinterpret_cast<const void*>(place)); // NOLINT(*-no-int-to-ptr)
    }
#endif
}

} // namespace keel::inline KEEL_ABI::detail
