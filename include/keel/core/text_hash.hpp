#pragma once

#include <keel/core/config.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/text_words.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Hashes text eight bytes at a time. Any of the result's bits can index a table. Saved patches
/// hold hashes that are made of these, so it is the same on every machine and must not change. A
/// `seed` that a file cannot know keeps the file from bringing names that all collide.
inline std::uint64_t hash_text(std::string_view text, std::uint64_t seed = 0) noexcept {
    const auto mix = [](std::uint64_t hash) {
        hash *= golden_ratio;
        return hash ^ (hash >> 32U);
    };
    std::uint64_t hash = mix(text.size() ^ seed);
    for (std::size_t start = 0; start + word_size < text.size(); start += word_size) {
        hash = mix(hash ^ load_word(text.data() + start));
    }
    return mix(mix(hash ^ last_word(text)) ^ seed);
}

} // namespace keel::inline KEEL_ABI::detail
