#pragma once

#include <keel/core/config.hpp>
#include <keel/core/pages.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

// One large page of objects, and which of its bytes are free.

namespace keel::inline KEEL_ABI::detail {

/// A slab is handed out in multiples of this many bytes.
inline constexpr std::size_t slab_grain = 8;

constexpr std::size_t in_whole_grains(std::size_t size) noexcept {
    return (size + slab_grain - 1) & ~(slab_grain - 1);
}

/// Some bytes of one slab, or none.
struct slab_run {
    std::byte* begin = nullptr;
    std::size_t size = 0;

    /// Takes room for an object from the front, with any padding before it. Empty if it is short.
    slab_run cut(std::size_t object_size, std::size_t alignment) noexcept {
        const std::size_t padding = (0 - reinterpret_cast<std::uintptr_t>(begin)) & (alignment - 1);
        const slab_run front{begin, padding + in_whole_grains(object_size)};
        if (front.size > size) {
            return {};
        }
        begin += front.size;
        size -= front.size;
        return front;
    }
};

/// An object's run, as the object remembers it: in grains, from an address inside it.
struct slab_extent {
    static constexpr std::size_t most_bytes = 255 * slab_grain;

    std::uint8_t before = 0;
    /// Zero for an object that is not in a slab.
    std::uint8_t length = 0;

    static slab_extent of(slab_run run, const void* inside) noexcept {
        const auto lead =
            static_cast<std::size_t>(static_cast<const std::byte*>(inside) - run.begin);
        return {static_cast<std::uint8_t>(lead / slab_grain),
                static_cast<std::uint8_t>(run.size / slab_grain)};
    }

    [[nodiscard]] slab_run around(const void* inside) const noexcept {
        const std::size_t lead =
            (reinterpret_cast<std::uintptr_t>(inside) % slab_grain) + (before * slab_grain);
        return {static_cast<std::byte*>(const_cast<void*>(inside)) - lead, length * slab_grain};
    }
};

/// A bit for each grain of a slab, set where that is free. At first none is.
class slab_map {
public:
    /// Where a run's slab begins.
    static std::byte* start_of(const void* inside) noexcept {
        return static_cast<std::byte*>(const_cast<void*>(inside)) - offset_of(inside);
    }

    /// Makes a used run free, or a free one used.
    void flip(slab_run run) noexcept {
        std::size_t first = offset_of(run.begin) / slab_grain;
        for (std::size_t left = run.size / slab_grain; left != 0;) {
            const std::size_t room = word_bits - (first % word_bits);
            const std::size_t count = left < room ? left : room;
            words_[first / word_bits] ^= (all_bits >> (word_bits - count)) << (first % word_bits);
            first += count;
            left -= count;
        }
    }

    /// The first free run from this offset on, cut short at `most` bytes. Empty if there is none.
    [[nodiscard]] slab_run next_free(std::size_t offset, std::size_t most) const noexcept {
        const std::size_t first = find(true, offset / slab_grain, grains);
        const std::size_t count = most / slab_grain;
        const std::size_t end = find(false, first, count < grains - first ? first + count : grains);
        return {start_of(this) + (first * slab_grain), (end - first) * slab_grain};
    }

    /// Gives the pages that are wholly free back to the system.
    void discard_free_pages() const noexcept {
        const std::size_t page = small_page_size();
        std::size_t first_free = 0;
        for (std::size_t offset = 0; offset <= large_page_size; offset += page) {
            const std::size_t end = (offset + page) / slab_grain;
            if (offset == large_page_size || find(false, offset / slab_grain, end) != end) {
                discard_pages(start_of(this) + first_free, offset - first_free);
                first_free = offset + page;
            }
        }
    }

private:
    static constexpr std::size_t word_bits = 64;
    static constexpr std::uint64_t all_bits = ~std::uint64_t{0};
    static constexpr std::size_t grains = large_page_size / slab_grain;

    static std::size_t offset_of(const void* inside) noexcept {
        return reinterpret_cast<std::uintptr_t>(inside) % large_page_size;
    }

    /// The first grain from `first` on that is free, or that is not; or else `end`.
    [[nodiscard]] std::size_t find(bool is_free, std::size_t first,
                                   std::size_t end) const noexcept {
        while (first < end) {
            const std::uint64_t word = words_[first / word_bits] ^ (is_free ? 0 : all_bits);
            if (const std::uint64_t rest = word >> (first % word_bits); rest != 0) {
                first += static_cast<std::size_t>(std::countr_zero(rest));
                break;
            }
            first += word_bits - (first % word_bits);
        }
        return first < end ? first : end;
    }

    std::array<std::uint64_t, grains / word_bits> words_{};
};

} // namespace keel::inline KEEL_ABI::detail
