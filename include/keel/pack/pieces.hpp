#pragma once

// Reads and expands a pack's entries a piece at a time.

#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/pack/compression.hpp>
#include <keel/pack/entry.hpp>
#include <keel/pack/file.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace keel::inline KEEL_ABI::detail {

/// A longer read is no faster, and its bytes would not stay in the processor's cache.
inline constexpr std::size_t longest_read = std::size_t{256} << 10U;

/// The smaller of a size in a file and a size in memory.
constexpr std::size_t no_more_than(std::uint64_t size, std::size_t most) noexcept {
    return size < most ? static_cast<std::size_t>(size) : most;
}

/// Checks the stored bytes of a whole entry against its checksum. If the entry is compressed, it
/// then replaces the contents of `expanded` with the entry's.
KEEL_API result<void> check_and_expand(const pack_entry& entry, const compression& compressor,
                                       std::span<const std::byte> stored, byte_buffer& expanded);

/// Reads parts of a pack of any size, a piece at a time, in a few megabytes of memory.
class piece_reader {
public:
    /// Is given a piece, and the offset in the file up to which it has been read.
    using consumer =
        function_ref<result<void>(std::span<const std::byte> piece, std::uint64_t reached)>;

    /// A caller that is going to read everything up to some offset passes that as `ahead_to`. Small
    /// entries are then read many at a time.
    explicit piece_reader(const pack_file& file, std::uint64_t ahead_to = 0) noexcept
        : file_(&file), ahead_to_(ahead_to) {}

    /// Passes on the file's bytes from `start` up to `end`.
    KEEL_API result<void> read_range(std::uint64_t start, std::uint64_t end, consumer take);

    /// Passes on an entry: expanded if the pack can expand it, or else as it is stored. Its
    /// checksum is checked before the last piece is passed on.
    KEEL_API result<void> read_entry(const pack_entry& entry, consumer take);

private:
    /// Makes `stored_` hold the `count` bytes at `start`, unless it does already.
    KEEL_API result<void> fetch(std::uint64_t start, std::size_t count);

    KEEL_API result<void> read_stored(const pack_entry& entry, consumer take);

    KEEL_API result<void> read_expanded(const pack_entry& entry, consumer take);

    const pack_file* file_;
    std::uint64_t ahead_to_;
    /// The bytes of the file from `stored_at_` on.
    byte_buffer stored_;
    std::uint64_t stored_at_ = 0;
    byte_buffer expanded_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/pack/pieces.ipp>
#endif
