#pragma once

// The outside of a file or a message: its signature, sizes and checksums. A message is a header, a
// body with the values, tables that describe them, and a checksum. A file is a stream of one
// message. See docs/format.md.

#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/text.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

inline constexpr std::string_view file_signature{"\x89KEEL\r\n\x1A"};
inline constexpr std::uint32_t format_version = 1;

/// The size of the signature and the version, with which only a stream's first message starts.
inline constexpr std::size_t preamble_size = 12;
/// The size of the first message's header, with its preamble.
inline constexpr std::size_t header_size = 32;
inline constexpr std::size_t checksum_size = 4;

/// A place between two messages of a stream. Each checksum continues from the one before it, so a
/// lost or repeated message is noticed.
struct stream_position {
    std::uint64_t offset = 0;
    std::uint32_t checksum = 0;

    /// The sizes of the preamble and of the whole header, for the message that starts here.
    [[nodiscard]] std::size_t preamble() const noexcept { return offset == 0 ? preamble_size : 0; }
    [[nodiscard]] std::size_t header() const noexcept {
        return header_size - preamble_size + preamble();
    }
};

/// What a message's header says.
struct frame_header {
    /// The size of the whole message.
    std::uint64_t size;
    std::uint64_t body_size;
    std::uint32_t checksum;
};

/// The parts of a message. It points into the message's bytes.
struct frame {
    std::span<const std::byte> body;
    std::span<const std::byte> tables;
    /// Where the body starts in the file or the stream, for errors.
    std::uint64_t offset = 0;
    /// Where the next message starts.
    stream_position next = {};

    /// The bytes of the body and the tables.
    [[nodiscard]] std::uint64_t size() const noexcept {
        return std::uint64_t{body.size()} + tables.size();
    }
};

/// Fills in the header, for which `message` has room at its start, and adds the last checksum. It
/// returns the position after the message.
KEEL_API stream_position seal_frame(byte_buffer& message, std::size_t tables_start,
                                    stream_position at = {});

/// Checks a whole file and finds its parts.
KEEL_API result<frame> open_frame(std::span<const std::byte> file,
                                  std::uint64_t size_limit = ~std::uint64_t{0});

/// Checks the first bytes of a file against its size, so that a wrong file need not be read.
KEEL_API result<frame_header> read_file_header(std::span<const std::byte> start,
                                               std::uint64_t file_size, std::uint64_t size_limit);

/// Checks and reads a message's header. `start` must hold all of the header.
KEEL_API result<frame_header> read_header(std::span<const std::byte> start, stream_position at);

/// Checks a message and finds its parts. It must be as long as its header says.
KEEL_API result<frame> open_message(std::span<const std::byte> message, const frame_header& header,
                                    stream_position at);

/// Fails unless a keel file may begin with these bytes, however few they are.
KEEL_COLD KEEL_API result<void> check_signature(std::span<const std::byte> start);

/// Whether a size is within the limit, and fits a std::size_t.
constexpr bool is_allowed_size(std::uint64_t size, std::uint64_t limit) noexcept {
    return size <= limit && size == static_cast<std::size_t>(size);
}

/// The error for a size that is not allowed.
KEEL_COLD KEEL_API error too_large(std::uint64_t size, std::uint64_t limit);

/// Fails with that error unless the size is allowed.
inline result<void> check_size(std::uint64_t size, std::uint64_t limit) {
    return is_allowed_size(size, limit) ? result<void>{} : too_large(size, limit);
}

/// An `errc::damaged` error at that offset.
KEEL_COLD KEEL_API error damaged_at(std::uint64_t offset, text_part reason);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/format/frame.ipp>
#endif
