#pragma once

#include <keel/core/config.hpp>
#include <keel/core/hash.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// 64 random bits from the operating system. Nothing is kept between calls, so a forked process
/// does not repeat its parent's numbers.
KEEL_COLD KEEL_API std::uint64_t system_random() noexcept;

/// Advances `state`, and returns the next number of the sequence (SplitMix64). No number comes
/// twice in one sequence.
constexpr std::uint64_t next_random(std::uint64_t& state) noexcept {
    return mix_bits(state += golden_ratio);
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/core/random.ipp>
#endif
