#pragma once

#include <keel/core/config.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// 2^64 divided by the golden ratio. Multiplying by it spreads evenly spaced numbers over the top
/// bits of the product.
inline constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15U;

/// SplitMix64's mixer. Each bit of the result depends on all the given ones, and no two numbers
/// give the same result.
constexpr std::uint64_t mix_bits(std::uint64_t bits) noexcept {
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
}

/// Hashes a name, at compile time or at run time. It is FNV-1a followed by `mix_bits`, so any of
/// its bits can index a table.
constexpr std::uint64_t hash_name(std::string_view name, std::uint64_t seed = 0) noexcept {
    std::uint64_t hash = 0xCBF29CE484222325U ^ seed;
    const char* const letters = name.data();
    for (std::size_t index = 0, size = name.size(); index != size; ++index) {
        hash = (hash ^ static_cast<unsigned char>(letters[index])) * 0x100000001B3U;
    }
    return mix_bits(hash);
}

/// A set of hashes for use at compile time, where comparing all pairs of names would be too slow.
template <std::size_t Capacity>
class hash_set {
public:
    /// Adds the hash if it is new, and returns its number: 0 for the first one added, 1 for the
    /// next, and so on.
    constexpr std::size_t insert(std::uint64_t hash) noexcept {
        entry& found = entries_[place_of(hash)];
        if (found.ordinal == 0) {
            found = {hash, ++size_};
        }
        return found.ordinal - 1;
    }

    /// The hash's number, or `size()` if it is not in the set.
    [[nodiscard]] constexpr std::size_t find(std::uint64_t hash) const noexcept {
        const std::size_t ordinal = entries_[place_of(hash)].ordinal;
        return ordinal == 0 ? size_ : ordinal - 1;
    }

    [[nodiscard]] constexpr std::size_t size() const noexcept { return size_; }

private:
    struct entry {
        std::uint64_t hash = 0;
        std::size_t ordinal = 0;
    };

    static constexpr std::size_t places = std::bit_ceil((Capacity * 2) + 1);

    [[nodiscard]] constexpr std::size_t place_of(std::uint64_t hash) const noexcept {
        auto place = static_cast<std::size_t>(hash % places);
        while (entries_[place].ordinal != 0 && entries_[place].hash != hash) {
            place = (place + 1) % places;
        }
        return place;
    }

    entry entries_[places]{};
    std::size_t size_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail
