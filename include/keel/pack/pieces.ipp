#pragma once

#include <keel/pack/pieces.hpp>

#include <keel/core/error.hpp>
#include <keel/core/span_of.hpp>
#include <keel/format/crc32c.hpp>
#include <keel/io/os.hpp>
#include <keel/pack/index.hpp>

#include <cstring>
#include <system_error>

namespace keel::inline KEEL_ABI::detail {

KEEL_COLD inline error not_expanded(const pack_entry& entry) {
    return damaged_pack(entry.offset, "this entry does not expand to its size");
}

/// Makes `buffer` hold `size` bytes for the caller to fill.
inline result<void> make_room_to_expand(byte_buffer& buffer, std::size_t size) {
    buffer.shorten(0);
    if (!buffer.try_reserve(size)) {
        return io_error("expand", std::errc::not_enough_memory);
    }
    static_cast<void>(buffer.extend(size));
    return {};
}

/// Fills `piece` from the start of `stored`, and takes the bytes that it used off `stored`.
inline bool expand_piece(const compression& compressor, std::span<const std::byte>& stored,
                         std::span<std::byte> piece) {
    const std::size_t used =
        compressor.expand(stored.first(no_more_than(stored.size(), longest_stored_piece)), piece);
    stored = stored.subspan(used);
    return used != 0;
}

result<void> check_and_expand(const pack_entry& entry, const compression& compressor,
                              std::span<const std::byte> stored, byte_buffer& expanded) {
    if (result<void> checked = check_entry(entry, crc32c(stored)); !checked || entry.method == 0) {
        return checked;
    }
    const auto size = static_cast<std::size_t>(entry.size);
    if (result<void> made = make_room_to_expand(expanded, size); !made) {
        return made;
    }
    for (std::size_t done = 0; done != size;) {
        const std::size_t count = no_more_than(size - done, pack_piece_size);
        if (!expand_piece(compressor, stored, {expanded.data() + done, count})) {
            return not_expanded(entry);
        }
        done += count;
    }
    return stored.empty() ? result<void>{} : not_expanded(entry);
}

result<void> piece_reader::read_range(std::uint64_t start, std::uint64_t end, consumer take) {
    result<void> status;
    while (status && start != end) {
        const std::size_t count = no_more_than(end - start, longest_read);
        status = fetch(start, count);
        if (status) {
            const auto skipped = static_cast<std::size_t>(start - stored_at_);
            start += count;
            status = take(span_of(stored_).subspan(skipped, count), start);
        }
    }
    return status;
}

result<void> piece_reader::fetch(std::uint64_t start, std::size_t count) {
    if (start >= stored_at_ && start + count <= stored_at_ + stored_.size()) {
        return {};
    }
    stored_at_ = start;
    // Reading ahead of a large piece would save little, and would often read bytes twice. If it
    // fails, the cause may lie in a later entry, so the piece is then read alone.
    if (count < longest_read / 16 && start + count < ahead_to_ &&
        file_->read(start, no_more_than(ahead_to_ - start, longest_read), stored_)) {
        return {};
    }
    return file_->read(start, count, stored_);
}

result<void> piece_reader::read_entry(const pack_entry& entry, consumer take) {
    return file_->can_expand(entry) ? read_expanded(entry, take) : read_stored(entry, take);
}

result<void> piece_reader::read_stored(const pack_entry& entry, consumer take) {
    if (entry.stored_size == 0) {
        return check_entry(entry, 0);
    }
    const std::uint64_t end = entry.offset + entry.stored_size;
    std::uint32_t checksum = 0;
    return read_range(entry.offset, end,
                      [&](std::span<const std::byte> piece, std::uint64_t reached) {
                          checksum = crc32c(piece, checksum);
                          const result<void> checked =
                              reached == end ? check_entry(entry, checksum) : result<void>{};
                          return checked ? take(piece, reached) : checked;
                      });
}

result<void> piece_reader::read_expanded(const pack_entry& entry, consumer take) {
    std::uint64_t left = entry.size;
    byte_buffer waiting; // stored bytes that have not been expanded yet
    const auto expand_more = [&](std::span<const std::byte> more,
                                 std::uint64_t reached) -> result<void> {
        waiting.append(more.data(), more.size());
        const bool is_last = reached == entry.offset + entry.stored_size;
        std::span<const std::byte> rest = span_of(waiting);
        // Before the entry's end, only this many bytes are sure to hold a whole piece.
        while (rest.size() >= (is_last ? 1 : longest_stored_piece)) {
            const std::size_t size = no_more_than(left, pack_piece_size);
            if (result<void> made = make_room_to_expand(expanded_, size); !made) {
                return made;
            }
            left -= size;
            // The contents and the stored bytes must end together.
            if (size == 0 ||
                !expand_piece(file_->compressor, rest, {expanded_.data(), expanded_.size()}) ||
                (left == 0) != (is_last && rest.empty())) {
                return not_expanded(entry);
            }
            if (result<void> taken = take(span_of(expanded_), reached - rest.size()); !taken) {
                return taken;
            }
        }
        if (rest.size() != waiting.size()) {
            std::memmove(waiting.data(), rest.data(), rest.size());
            waiting.shorten(rest.size());
        }
        return {};
    };
    return read_stored(entry, expand_more);
}

} // namespace keel::inline KEEL_ABI::detail
