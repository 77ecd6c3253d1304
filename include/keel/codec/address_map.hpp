#pragma once

#include <keel/core/config.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// A hash table from addresses to numbers, with open addressing. Zero means "no number", and the
/// null address cannot be a key.
class address_map {
public:
    [[nodiscard]] bool empty() const noexcept { return used_ == 0; }

    [[nodiscard]] KEEL_NOINLINE std::uint32_t find(const void* address) const noexcept {
        return find_inline(address);
    }

    /// The same without a call, for the loops that look up every object of a save.
    [[nodiscard]] std::uint32_t find_inline(const void* address) const noexcept {
        return entries_.empty() ? 0 : entries_[place_of(address)].number;
    }

    /// The number of `address`, which starts as zero. The reference is valid until the next change.
    KEEL_NOINLINE std::uint32_t& operator[](const void* address) {
        if (used_ * 2 >= entries_.size()) [[unlikely]] {
            grow();
        }
        entry& found = entries_[place_of(address)];
        if (found.address == nullptr) {
            found.address = address;
            ++used_;
        }
        return found.number;
    }

    /// Erases every entry. It frees the table, unless that is small and was well used.
    void clear() noexcept {
        if (!empty()) {
            erase_all();
        }
    }

    KEEL_NOINLINE KEEL_API void erase(const void* address) noexcept;

    /// Erases every entry whose number is greater than `highest`.
    KEEL_API void erase_above(std::uint32_t highest) noexcept;

    /// A hash of `64 - shift` bits. Fibonacci hashing spreads evenly spaced addresses.
    [[nodiscard]] static std::size_t spread(const void* address, unsigned shift) noexcept {
        const std::uint64_t bits = reinterpret_cast<std::uintptr_t>(address);
        return static_cast<std::size_t>((bits * golden_ratio) >> shift);
    }

private:
    /// One place in the table. It is free if its address is null.
    struct entry {
        const void* address = nullptr;
        std::uint32_t number = 0;
    };

    /// Where `address` is, or would go.
    [[nodiscard]] std::size_t place_of(const void* address) const noexcept {
        std::size_t place = spread(address, shift_);
        while (entries_[place].address != address && entries_[place].address != nullptr) {
            place = (place + 1) & (entries_.size() - 1);
        }
        return place;
    }

    KEEL_NOINLINE KEEL_API void grow();
    KEEL_NOINLINE KEEL_API void erase_all() noexcept;

    vector<entry> entries_;
    std::size_t used_ = 0;
    unsigned shift_ = 64;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/address_map.ipp>
#endif
