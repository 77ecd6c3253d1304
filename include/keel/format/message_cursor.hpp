#pragma once

#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Reads the format's primitives from a message that the saver has just made. Unlike a
/// `binary_reader` it checks nothing, so it must never be given bytes from outside the program.
struct message_cursor {
    const std::byte* next = nullptr;

    /// Passes over `count` bytes, and returns the first.
    const std::byte* take(std::size_t count) noexcept {
        next += count;
        return next - count;
    }

    bool flag() noexcept { return *take(1) != std::byte{0}; }
    std::uint32_t object_number() noexcept { return load_number<std::uint32_t>(take(4)); }

    std::uint64_t varint() noexcept {
        auto byte = std::to_integer<std::uint64_t>(*take(1));
        std::uint64_t value = byte;
        for (unsigned shift = 7; byte >= 0x80; shift += 7) {
            byte = std::to_integer<std::uint64_t>(*take(1));
            value += (byte - 1) << shift; // the 1 clears the top bit of the byte before
        }
        return value;
    }

    std::int64_t signed_varint() noexcept {
        const std::uint64_t zigzag = varint();
        return static_cast<std::int64_t>((zigzag & 1U) != 0 ? ~(zigzag >> 1U) : zigzag >> 1U);
    }

    /// A varint that is a count or an index.
    std::size_t count() noexcept { return static_cast<std::size_t>(varint()); }

    std::string_view string() noexcept {
        const std::size_t size = count();
        return {reinterpret_cast<const char*>(take(size)), size};
    }
};

} // namespace keel::inline KEEL_ABI::detail
