#pragma once

#include <keel/core/config.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Hashes text eight bytes at a time, for a table in memory. Any of the result's bits can index the
/// table. Unlike that of `hash_name`, it differs between machines, so it must never be saved.
/// A `seed` that a file cannot know keeps the file from bringing names that all collide.
inline std::uint64_t hash_text(std::string_view text, std::uint64_t seed = 0) noexcept {
    const auto mix = [](std::uint64_t hash) {
        hash *= 0x9E3779B97F4A7C15U;
        return hash ^ (hash >> 32U);
    };
    const auto word_at = [&](std::size_t offset) {
        std::uint64_t word = 0;
        std::memcpy(&word, text.data() + offset, sizeof(word));
        return word;
    };
    std::uint64_t hash = text.size();
    if (text.size() < 8) {
        for (const char letter : text) {
            hash = (hash << 8U) | static_cast<unsigned char>(letter);
        }
    } else {
        hash = mix(hash ^ seed);
        for (std::size_t offset = 0; offset + 8 < text.size(); offset += 8) {
            hash = mix(hash ^ word_at(offset));
        }
        hash ^= word_at(text.size() - 8); // it may overlap the word before
    }
    return mix(mix(hash) ^ seed);
}

} // namespace keel::inline KEEL_ABI::detail
