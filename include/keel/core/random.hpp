#pragma once

#include <keel/core/config.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// 64 random bits from the operating system. Nothing is kept between calls, so a forked process
/// does not repeat its parent's numbers.
KEEL_COLD KEEL_API std::uint64_t system_random() noexcept;

/// Advances `state`, and returns the next number of the sequence (SplitMix64). No number comes
/// twice in one sequence.
constexpr std::uint64_t next_random(std::uint64_t& state) noexcept {
    std::uint64_t bits = state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/core/random.ipp>
#endif
