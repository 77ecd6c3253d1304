#pragma once

#include <keel/core/config.hpp>

#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// FNV-1a, finished with SplitMix64's mixer so that any run of bits can index a table.
constexpr std::uint64_t hash_name(std::string_view name, std::uint64_t seed = 0) noexcept {
    std::uint64_t hash = 0xCBF29CE484222325U ^ seed;
    for (const char letter : name) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3U;
    }
    hash = (hash ^ (hash >> 30U)) * 0xBF58476D1CE4E5B9U;
    hash = (hash ^ (hash >> 27U)) * 0x94D049BB133111EBU;
    return hash ^ (hash >> 31U);
}

} // namespace keel::inline KEEL_ABI::detail
