#pragma once

#include <keel/pack/batch.hpp>

#include <keel/codec/byte_buffer.hpp>
#include <keel/core/error.hpp>
#include <keel/core/span_of.hpp>
#include <keel/pack/entry.hpp>
#include <keel/pack/pieces.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Reads a batch in runs. A run is neighbouring entries that are read together, with the small gaps
/// between them. The two buffers together stay within the limit.
class batch_reader {
public:
    batch_reader(const pack_file& file, std::size_t byte_limit) noexcept
        : file_(file), entries_(file.index.entries.data()), byte_limit_(byte_limit) {}

    /// Fails if the entry could not be read even by itself.
    result<void> check_fits(const pack_entry& entry) const {
        result<void> readable = file_.check_readable(entry);
        if (const std::uint64_t size = entry.stored_size + expanded_size(entry);
            readable && size > byte_limit_) {
            return make_error(errc::limit_exceeded,
                              {"it takes ", size, " bytes, and the batch may use ", byte_limit_});
        }
        return readable;
    }

    /// Returns how many of the entries form the next run, and makes the buffers ready for it.
    std::size_t plan_run(slice<const std::size_t> numbers) {
        constexpr std::uint64_t widest_gap = 16U << 10U; // cheaper to read than to skip
        const std::uint64_t start = entries_[numbers[0]].offset;
        std::uint64_t stored = 0;
        std::uint64_t expanded = 0;
        std::size_t count = 0;
        for (; count < numbers.size(); ++count) {
            const pack_entry& next = entries_[numbers[count]];
            const std::uint64_t size = next.offset + next.stored_size - start;
            const std::uint64_t largest =
                expanded_size(next) > expanded ? expanded_size(next) : expanded;
            if (count != 0 && (next.offset - (start + stored) > widest_gap || size > longest_read ||
                               size + largest > byte_limit_)) {
                break;
            }
            stored = size;
            expanded = largest;
        }
        if (stored > stored_capacity_ || expanded > expanded_capacity_) {
            replace_buffers(stored, expanded);
        }
        return count;
    }

    result<void> read_run(slice<const std::size_t> run, batch_visitor visit) {
        const pack_entry& first = entries_[run.front()];
        const pack_entry& last = entries_[run.back()];
        if (const result<void> read =
                file_.read(first.offset, last.offset + last.stored_size - first.offset, stored_);
            !read) {
            return file_.entry_error(first, read.error());
        }
        for (const std::size_t number : run) {
            const pack_entry& entry = entries_[number];
            const std::span<const std::byte> stored{stored_.data() + (entry.offset - first.offset),
                                                    static_cast<std::size_t>(entry.stored_size)};
            if (const result<void> checked =
                    check_and_expand(entry, file_.compressor, stored, expanded_);
                !checked) {
                return file_.entry_error(entry, checked.error());
            }
            visit(number, entry.method == 0 ? stored : span_of(expanded_));
        }
        return {};
    }

private:
    /// The memory that an entry needs besides its stored bytes.
    static std::uint64_t expanded_size(const pack_entry& entry) noexcept {
        return entry.method == 0 ? 0 : entry.size;
    }

    /// Growing a buffer could hold its old and its new memory at once, so both are freed first. If
    /// there is no memory for the new ones, the next read reports that.
    void replace_buffers(std::uint64_t stored, std::uint64_t expanded) {
        const std::uint64_t usual = no_more_than(byte_limit_ - expanded, longest_read);
        stored_ = {};
        expanded_ = {};
        stored_capacity_ = stored > usual ? stored : usual;
        expanded_capacity_ = expanded;
        static_cast<void>(stored_.try_reserve(static_cast<std::size_t>(stored_capacity_)) &&
                          expanded_.try_reserve(static_cast<std::size_t>(expanded)));
    }

    const pack_file& file_;
    const pack_entry* entries_;
    std::size_t byte_limit_;
    byte_buffer stored_;
    byte_buffer expanded_;
    std::uint64_t stored_capacity_ = 0;
    std::uint64_t expanded_capacity_ = 0;
};

result<void> read_pack_batch(const pack_file& file, slice<const std::size_t> numbers,
                             std::size_t byte_limit, batch_visitor visit) {
    batch_reader reader{file, byte_limit};
    for (const std::size_t number : numbers) {
        const pack_entry& entry = file.index.entries[number];
        if (const result<void> fits = reader.check_fits(entry); !fits) {
            return file.entry_error(entry, fits.error());
        }
    }
    while (!numbers.empty()) {
        const std::size_t count = reader.plan_run(numbers);
        if (result<void> visited = reader.read_run(numbers.first(count), visit); !visited) {
            return visited;
        }
        numbers = numbers.subspan(count);
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
