#pragma once

// The bytes of a pack other than its entries: the preamble, the index and the trailer. They are
// specified in docs/format.md.

#include <keel/codec/binary.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/pack/entry.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

inline constexpr std::string_view pack_signature{"\x89KPAK\r\n\x1A"};
/// The start of the signature, which survives a transfer that changes line ends.
inline constexpr std::string_view pack_mark = pack_signature.substr(0, 5);
inline constexpr std::uint32_t pack_version = 1;

/// A trailer has the index's size and checksum, a checksum of those two, and the signature again.
/// Without the second checksum, one changed bit could cause gigabytes to be read as the index.
inline constexpr std::size_t pack_trailer_size = 24;

/// What the end of a pack says about its index.
struct pack_trailer {
    std::uint64_t index_offset = 0;
    std::uint64_t index_size = 0;
    std::uint32_t index_checksum = 0;
};

KEEL_COLD KEEL_API error damaged_pack(std::uint64_t offset, std::string_view reason);

/// Checks the signature and the version.
KEEL_API result<void> check_pack_preamble(std::span<const std::byte> start);

/// Checks and decodes the trailer, whose bytes were read at `offset`.
KEEL_API result<void> read_pack_trailer(std::span<const std::byte> bytes, std::uint64_t offset,
                                        pack_trailer& trailer);

/// The bytes of the index and the trailer.
KEEL_API byte_buffer write_pack_index(slice<const pack_entry> entries);

/// A pack's index, checked. It never changes after `read`, so threads share it without a lock.
class pack_index {
public:
    /// In the order of the file.
    vector<pack_entry> entries;
    /// The entries' numbers, sorted by key.
    vector<std::size_t> order;

    /// Keeps `bytes`, because the keys point into them.
    KEEL_API result<void> read(byte_buffer bytes, const pack_trailer& trailer);

    /// The entry with exactly this key, or null.
    [[nodiscard]] KEEL_API const pack_entry* find(std::string_view key) const noexcept;

private:
    /// A key that finds no free slot in this many tries is left out of the hash table, and is found
    /// by binary search. So keys that were chosen to collide cost little.
    static constexpr std::size_t most_probes = 32;

    /// One place in the hash table. A search mostly waits for memory, so a slot lets it pass over
    /// other keys without reading them, and fetch its own key and entry at the same time.
    struct slot {
        /// Zero if it is free. The bits that it takes to index the table hold an entry's number
        /// plus one, and the others hold part of the key's hash.
        std::uint32_t marked_number = 0;
        /// Where the key is in `bytes_`.
        std::uint32_t key_offset = 0;
    };

    /// `find`, by binary search.
    [[nodiscard]] KEEL_API const pack_entry* find_in_order(std::string_view key) const noexcept;

    KEEL_API bool read_entries(binary_reader& in, std::uint64_t data_end);

    KEEL_API bool read_order(binary_reader& in);

    KEEL_API void fill_hash_table();

    byte_buffer bytes_;
    /// It is empty if the index is too large for a slot's numbers.
    vector<slot> hash_table_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/pack/index.ipp>
#endif
