#pragma once

#include <keel/pack/builder.hpp>

#include <keel/codec/binary.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/core/error.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/crc32c.hpp>
#include <keel/io/os.hpp>
#include <keel/io/pending_file.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/pack/entry.hpp>
#include <keel/pack/index.hpp>
#include <keel/pack/key.hpp>
#include <keel/pack/taken_keys.hpp>

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <system_error>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

/// What a `pack_builder` that was moved from fails with: it has no file.
KEEL_COLD inline error builder_was_moved() {
    return io_error("write", std::errc::bad_file_descriptor);
}

} // namespace detail

/// The file that is being written, and what will go into its index.
class pack_builder::state {
public:
    /// Sets its argument to the next piece of an entry. A piece shorter than `pack_piece_size` is
    /// the last.
    using piece_source = detail::function_ref<result<void>(std::span<const std::byte>& piece)>;

    state(detail::pending_file file, file_path path, const pack_builder_options& options)
        : file_(std::move(file)), path_(std::move(path)), options_(options) {
        buffer_.append(detail::pack_signature.data(), detail::pack_signature.size());
        detail::store_number(buffer_.extend(sizeof(detail::pack_version)), detail::pack_version);
    }

    result<void> add(std::string_view key, piece_source next) {
        if (!status_) {
            return status_;
        }
        const result<std::string> normal = normal_key(key);
        const result<std::string_view> taken = normal ? keys_.take(*normal) : normal.error();
        if (!taken) {
            return detail::with_file(taken.error(), path_);
        }
        status_ = interrupted_;
        status_ = add_pieces(*taken, next);
        return status_;
    }

    result<void> finish() {
        result<void> done = status_;
        if (done) {
            const byte_buffer index = detail::write_pack_index(entries_);
            done = append(detail::span_of(index));
        }
        if (done) {
            done = flush();
        }
        if (done) {
            done =
                detail::naming_file(detail::hide_cold_calls([&] { return file_.commit(); }), path_);
        }
        status_ = done ? error{errc::io_failed, "the pack is finished already"} : done;
        return done;
    }

    /// Holds one piece of a `byte_source`.
    byte_buffer piece_buffer;

private:
    result<void> add_pieces(std::string_view key, piece_source next) {
        pack_entry entry{key};
        std::span<const std::byte> piece;
        do {
            result<void> added = next(piece);
            if (added) {
                added = add_piece(entry, piece);
            }
            if (!added) {
                return added;
            }
        } while (piece.size() == detail::pack_piece_size);
        entries_.push_back(entry);
        return {};
    }

    /// The first piece decides whether the whole entry is compressed.
    result<void> add_piece(pack_entry& entry, std::span<const std::byte> piece) {
        const compression& compressor = options_.compression;
        const bool is_first = entry.offset == 0;
        compressed_.shorten(0);
        if (compressor.shrink != nullptr && !piece.empty() && (is_first || entry.method != 0)) {
            if (result<void> shrunk = compressor.shrink(piece, compressor.level, compressed_);
                !shrunk) {
                return shrunk;
            }
            if (is_first && compressed_.size() < piece.size() - (piece.size() / 16)) {
                entry.method = compressor.method;
            }
        }
        if (is_first) {
            const auto padding =
                static_cast<std::size_t>(entry.method != 0 ? 0 : (0 - size()) % options_.alignment);
            std::memset(buffer_.extend(padding), 0, padding);
            entry.offset = size();
        }
        const std::span<const std::byte> stored =
            entry.method != 0 ? detail::span_of(compressed_) : piece;
        entry.size += piece.size();
        entry.stored_size += stored.size();
        entry.checksum = detail::crc32c(stored, entry.checksum);
        return append(stored);
    }

    /// The size of the pack so far.
    [[nodiscard]] std::uint64_t size() const noexcept { return written_ + buffer_.size(); }

    /// Collects small entries, so that they take one system call together.
    result<void> append(std::span<const std::byte> bytes) {
        constexpr std::size_t large = detail::pack_piece_size / 4;
        if (bytes.size() >= large) {
            const result<void> flushed = flush();
            return flushed ? write(bytes) : flushed;
        }
        buffer_.append(bytes.data(), bytes.size());
        return buffer_.size() < large ? result<void>{} : flush();
    }

    result<void> flush() {
        result<void> written = write(detail::span_of(buffer_));
        buffer_.shorten(0);
        return written;
    }

    result<void> write(std::span<const std::byte> bytes) {
        written_ += bytes.size();
        return detail::naming_file(file_.write(bytes), path_);
    }

    detail::pending_file file_;
    file_path path_;
    pack_builder_options options_;
    detail::taken_keys keys_;
    /// Their keys point into `keys_`.
    detail::vector<pack_entry> entries_;
    byte_buffer compressed_;
    /// Bytes of the pack that follow the `written_` ones.
    byte_buffer buffer_;
    std::uint64_t written_ = 0;
    /// Once this is an error, every call returns it.
    result<void> status_;
    /// The status while an entry is being added, which stays if the user's code throws.
    const result<void> interrupted_ =
        error{errc::io_failed, "an exception left an entry unfinished"};
};

result<pack_builder> pack_builder::create(const file_path& path,
                                          const pack_builder_options& options) {
    constexpr std::size_t largest_alignment = std::size_t{1} << 16U;
    if (!std::has_single_bit(options.alignment) || options.alignment > largest_alignment) {
        return error{errc::bad_value, "a pack's alignment is a power of two, up to 65,536"};
    }
    result<detail::pending_file> file = detail::hide_cold_calls<detail::pending_file>(
        [&] { return detail::pending_file::begin(path); });
    if (!file) {
        return detail::with_file(file.error(), path);
    }
    return pack_builder{new state{std::move(*file), path, options}};
}

pack_builder::pack_builder(state* made) noexcept : state_(made) {}
pack_builder::pack_builder(pack_builder&& other) noexcept = default;
pack_builder& pack_builder::operator=(pack_builder&& other) noexcept = default;
pack_builder::~pack_builder() = default;

result<void> pack_builder::add(std::string_view key, std::span<const std::byte> contents) {
    if (!state_) {
        return detail::builder_was_moved();
    }
    return state_->add(key, [&](std::span<const std::byte>& piece) {
        piece = contents.first(contents.size() < detail::pack_piece_size ? contents.size()
                                                                         : detail::pack_piece_size);
        contents = contents.subspan(piece.size());
        return result<void>{};
    });
}

result<void> pack_builder::add(std::string_view key, byte_source& contents) {
    if (!state_) {
        return detail::builder_was_moved();
    }
    byte_buffer& buffer = state_->piece_buffer;
    if (!buffer.try_reserve(detail::pack_piece_size)) {
        return error{errc::limit_exceeded, "there is no memory to build the pack"};
    }
    return state_->add(key, [&](std::span<const std::byte>& piece) -> result<void> {
        // Fill whole pieces, so that the pack does not depend on how the source cuts its bytes.
        std::size_t filled = 0;
        for (std::size_t count = 1; count != 0 && filled < detail::pack_piece_size;
             filled += count) {
            const result<std::size_t> received =
                contents.read({buffer.data() + filled, detail::pack_piece_size - filled});
            if (!received) {
                return received.error();
            }
            count = *received;
        }
        piece = {buffer.data(), filled};
        return {};
    });
}

result<void> pack_builder::add_file(std::string_view key, const file_path& path) {
    result<file_source> file = file_source::open(path);
    return file ? add(key, *file) : file.error();
}

result<void> pack_builder::finish() {
    return state_ ? state_->finish() : detail::builder_was_moved();
}

} // namespace keel::inline KEEL_ABI
