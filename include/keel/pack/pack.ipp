#pragma once

#include <keel/pack/pack.hpp>

#include <keel/codec/progress.hpp>
#include <keel/core/box.hpp>
#include <keel/core/error.hpp>
#include <keel/core/span_of.hpp>
#include <keel/format/crc32c.hpp>
#include <keel/format/frame.hpp>
#include <keel/pack/batch.hpp>
#include <keel/pack/file.hpp>
#include <keel/pack/index.hpp>
#include <keel/pack/key.hpp>
#include <keel/pack/pieces.hpp>
#include <keel/pack/redirects.hpp>

#include <algorithm>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

KEEL_COLD inline error no_such_entry(const pack_file& file, std::size_t number) {
    return file.named(make_error(errc::file_not_found, {"there is no entry ", number, " among ",
                                                        file.index.entries.size()}));
}

/// Fails unless the bytes are zeros. They end at offset `end` of the pack.
inline result<void> check_padding(std::span<const std::byte> bytes, std::uint64_t end) {
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        if (bytes[index] != std::byte{0}) {
            return damaged_pack(end - bytes.size() + index, "the padding here is not zeros");
        }
    }
    return {};
}

} // namespace detail

template <class Open>
result<pack> pack::make(const pack_options& options, Open open_file) {
    detail::box<detail::pack_file> file{
        new detail::pack_file{options.name, options.compression, options.size_limit}};
    if (const result<void> opened = open_file(*file); !opened) {
        return file->named(opened.error());
    }
    return pack{file.release()};
}

result<pack> pack::open(const file_path& path, const pack_options& options) {
    return make(options, [&](detail::pack_file& file) { return file.open(path, options.mapped); });
}

result<pack> pack::open_descriptor(int descriptor, std::int64_t offset, std::int64_t length,
                                   const pack_options& options) {
    return make(options, [&](detail::pack_file& file) {
        return file.open(descriptor, offset, length, options.mapped);
    });
}

result<pack> pack::from_bytes(std::span<const std::byte> bytes, const pack_options& options) {
    return from_bytes(byte_buffer{bytes}, options);
}

result<pack> pack::from_bytes(byte_buffer&& bytes, const pack_options& options) {
    const std::span<const std::byte> contents = detail::span_of(bytes);
    return make(options,
                [&](detail::pack_file& file) { return file.open(contents, std::move(bytes)); });
}

result<pack> pack::borrow_bytes(std::span<const std::byte> bytes, const pack_options& options) {
    return make(options, [&](detail::pack_file& file) { return file.open(bytes, byte_buffer{}); });
}

pack::pack(const detail::pack_file* file) : file_(file) {
    file_.pin(detail::this_module);
}

std::span<const pack_entry> pack::entries() const& noexcept {
    return detail::span_of(file_->index.entries);
}

result<std::size_t> pack::find(std::string_view key) const {
    const pack_entry* found = file_->index.find(key);
    if (found == nullptr) {
        const result<std::string> normal = normal_key(key);
        if (!normal) {
            return file_->named(normal.error());
        }
        found = file_->index.find(*normal);
        if (found == nullptr) {
            return file_->named(
                detail::make_error(errc::file_not_found, {"there is no entry \"", *normal, "\""}));
        }
    }
    return static_cast<std::size_t>(found - entries().data());
}

result<byte_buffer> pack::read(std::string_view key) const {
    const result<std::size_t> number = find(key);
    return number ? read(*number) : number.error();
}

result<byte_buffer> pack::read_with(std::string_view key, const read_options& options) const {
    const result<std::size_t> number = find(key);
    if (!number) {
        return number.error();
    }
    const pack_entry& entry = entries()[*number];
    const result<void> fits = detail::check_size(detail::larger_size(entry), options.size_limit);
    return fits ? read(*number) : file_->entry_error(entry, fits.error());
}

bool pack::has_redirects() const {
    return may_have(redirects_key);
}

bool pack::may_have(std::string_view key) const {
    return file_->index.find(key) != nullptr;
}

result<byte_buffer> pack::read(std::size_t number) const {
    if (number >= entries().size()) {
        return detail::no_such_entry(*file_, number);
    }
    const pack_entry& entry = entries()[number];
    if (const result<void> readable = file_->check_readable(entry); !readable) {
        return file_->entry_error(entry, readable.error());
    }
    byte_buffer stored;
    if (const result<void> read = file_->read(entry.offset, entry.stored_size, stored); !read) {
        return file_->entry_error(entry, read.error());
    }
    byte_buffer expanded;
    if (const result<void> checked =
            detail::check_and_expand(entry, file_->compressor, detail::span_of(stored), expanded);
        !checked) {
        return file_->entry_error(entry, checked.error());
    }
    return std::move(entry.method == 0 ? stored : expanded);
}

result<void> pack::read_pieces(std::size_t number, const piece_visitor& visit) const {
    if (number >= entries().size()) {
        return detail::no_such_entry(*file_, number);
    }
    const pack_entry& entry = entries()[number];
    result<void> visited;
    const auto take = [&](std::span<const std::byte> piece, std::uint64_t /*reached*/) {
        visited = visit(piece);
        return visited;
    };
    result<void> status = file_->check_method(entry);
    if (status) {
        status = detail::piece_reader{*file_}.read_entry(entry, take);
    }
    // The visitor's own error is passed on unchanged.
    return status || !visited ? visited : file_->entry_error(entry, status.error());
}

result<std::span<const std::byte>> pack::view(std::size_t number) const& {
    if (number >= entries().size()) {
        return detail::no_such_entry(*file_, number);
    }
    const pack_entry& entry = entries()[number];
    if (entry.method != 0) {
        return file_->entry_error(
            entry, {errc::wrong_type, "it is compressed, so it can be read but not viewed"});
    }
    result<std::span<const std::byte>> stored = file_->view(number);
    const result<void> checked =
        stored ? detail::check_entry(entry, detail::crc32c(*stored)) : stored.error();
    return checked ? stored : file_->entry_error(entry, checked.error());
}

result<std::span<const std::byte>> pack::view(std::string_view key) const& {
    const result<std::size_t> number = find(key);
    return number ? view(*number) : number.error();
}

result<void> pack::read_batch(std::vector<std::size_t> numbers, const visitor& visit,
                              std::size_t byte_limit) const {
    std::size_t* const first = numbers.data();
    std::sort(first, first + numbers.size());
    const auto count = static_cast<std::size_t>(std::unique(first, first + numbers.size()) - first);
    if (count != 0 && first[count - 1] >= entries().size()) {
        return detail::no_such_entry(*file_, first[count - 1]);
    }
    return detail::read_pack_batch(*file_, {first, count}, byte_limit, visit);
}

result<void> pack::validate(const progress_function& listener) const {
    const auto report = [&](std::span<const std::byte> /*piece*/, std::uint64_t reached) {
        return !listener || listener({progress::stage::reading, reached, file_->index_offset})
                   ? result<void>{}
                   : detail::cancellation();
    };
    const auto check_gap = [&](std::span<const std::byte> piece, std::uint64_t reached) {
        const result<void> checked = detail::check_padding(piece, reached);
        return checked ? report(piece, reached) : checked;
    };
    detail::piece_reader in{*file_, file_->index_offset};
    std::uint64_t end = detail::preamble_size;
    for (const pack_entry& entry : entries()) {
        result<void> status = in.read_range(end, entry.offset, check_gap);
        if (status) {
            status = in.read_entry(entry, report);
        }
        if (!status) {
            return file_->entry_error(entry, status.error());
        }
        end = entry.offset + entry.stored_size;
    }
    const result<void> last_gap = in.read_range(end, file_->index_offset, check_gap);
    return last_gap ? last_gap : file_->named(last_gap.error());
}

result<std::vector<std::string>> pack::keys() const {
    std::vector<std::string> all;
    for (const std::size_t number : file_->index.order) {
        all.push_back(std::string{entries()[number].key});
    }
    return all;
}

} // namespace keel::inline KEEL_ABI
