#pragma once

#include <keel/format/frame.hpp>

#include <keel/codec/binary.hpp>
#include <keel/core/span_of.hpp>
#include <keel/format/crc32c.hpp>

#include <cstring>

namespace keel::inline KEEL_ABI::detail {

stream_position seal_frame(byte_buffer& message, std::size_t tables_start, stream_position at) {
    std::byte* const header = message.data();
    if (at.preamble() != 0) {
        std::memcpy(header, file_signature.data(), file_signature.size());
        store_number(header + file_signature.size(), format_version);
    }
    store_number<std::uint64_t>(header + at.preamble(), tables_start - at.header());
    store_number<std::uint64_t>(header + at.preamble() + 8, message.size() - tables_start);
    const std::size_t covered = at.header() - checksum_size;
    const std::span<const std::byte> all = span_of(message);
    const std::uint32_t of_header = crc32c(all.first(covered), at.checksum);
    store_number(header + covered, of_header);
    const std::uint32_t of_all = crc32c(all.subspan(at.header()), of_header);
    store_number(message.extend(checksum_size), of_all);
    return {at.offset + message.size(), of_all};
}

error damaged_at(std::uint64_t offset, text_part reason) {
    error failure = make_error(errc::damaged, {"the file is damaged: ", reason});
    failure.set_offset(offset);
    return failure;
}

error too_large(std::uint64_t size, std::uint64_t limit) {
    return make_error(errc::limit_exceeded,
                      {"it takes ", size, " bytes, which is more than ",
                       size > limit ? "limits.size allows" : "this machine can hold"});
}

result<void> check_signature(std::span<const std::byte> start) {
    const std::string_view text{reinterpret_cast<const char*>(start.data()), start.size()};
    if (text.starts_with(file_signature) || file_signature.starts_with(text)) {
        return {};
    }
    constexpr std::size_t before_line_end = 5;
    if (text.starts_with(file_signature.substr(0, before_line_end))) {
        return damaged_at(before_line_end, "its line ends were changed as if it were text; "
                                           "copy it, and mark it in git, as binary");
    }
    return make_error(
        errc::foreign_file,
        {"this is not a keel file: it lacks keel's signature",
         text.starts_with('{') ? "; if it is keel's text form, load it with keel::load_json" : ""});
}

/// The error for a header with a wrong checksum or, if that is right, with another version.
KEEL_COLD inline result<frame_header> refuse_header(std::span<const std::byte> start,
                                                    stream_position at, bool is_damaged) {
    if (is_damaged) {
        return damaged_at(at.offset + at.header() - checksum_size,
                          at.offset == 0 ? "its header does not match its checksum"
                                         : "a message's header does not match its checksum; it was "
                                           "changed, or one before it was lost");
    }
    return make_error(errc::newer_format,
                      {"the file has format version ",
                       load_number<std::uint32_t>(&start[file_signature.size()]),
                       " and this keel reads ", format_version, "; update the program"});
}

result<frame_header> read_header(std::span<const std::byte> start, stream_position at) {
    const std::size_t covered = at.header() - checksum_size;
    const auto checksum = load_number<std::uint32_t>(&start[covered]);
    const bool is_damaged = checksum != crc32c(start.first(covered), at.checksum);
    if (is_damaged || (at.offset == 0 && load_number<std::uint32_t>(
                                             &start[file_signature.size()]) != format_version)) {
        return refuse_header(start, at, is_damaged);
    }
    constexpr std::uint64_t most = std::uint64_t{1} << 62U; // so that the sum cannot wrap
    const auto body_size = load_number<std::uint64_t>(&start[at.preamble()]);
    const auto tables_size = load_number<std::uint64_t>(&start[at.preamble() + 8]);
    const std::uint64_t contents =
        body_size < most && tables_size < most ? body_size + tables_size : most;
    return frame_header{at.header() + contents + checksum_size, body_size, checksum};
}

result<frame> open_message(std::span<const std::byte> message, const frame_header& header,
                           stream_position at) {
    const std::size_t end = message.size() - checksum_size;
    const std::span<const std::byte> contents = message.first(end).subspan(at.header());
    const auto checksum = load_number<std::uint32_t>(&message[end]);
    if (checksum != crc32c(contents, header.checksum)) {
        return damaged_at(at.offset + end, "its contents do not match its checksum");
    }
    const auto body_size = static_cast<std::size_t>(header.body_size);
    return frame{contents.first(body_size),
                 contents.subspan(body_size),
                 at.offset + at.header(),
                 {at.offset + message.size(), checksum}};
}

/// Whether there is a whole header with keel's signature.
inline bool has_header(std::span<const std::byte> start) noexcept {
    return start.size() >= header_size &&
           std::memcmp(start.data(), file_signature.data(), file_signature.size()) == 0;
}

/// The error for a file that has none.
KEEL_COLD KEEL_NOINLINE inline result<frame_header>
missing_header(std::span<const std::byte> start) {
    if (start.empty()) {
        return make_error(errc::foreign_file, {"this is not a keel file: it is empty"});
    }
    const result<void> is_ours = check_signature(start);
    return is_ours ? damaged_at(start.size(), "it is cut short inside its header")
                   : is_ours.error();
}

/// The error for a file that is not as long as its header says, or else is over the limit.
KEEL_COLD KEEL_NOINLINE inline error wrong_size(std::uint64_t stated, std::uint64_t size,
                                                std::uint64_t limit) {
    if (stated > size) {
        return damaged_at(size, "it is cut short");
    }
    if (stated < size) {
        return damaged_at(
            stated,
            concatenate({size - stated,
                         " bytes follow its end; if they are more messages, use a keel::reader"}));
    }
    return too_large(size, limit);
}

result<frame_header> read_file_header(std::span<const std::byte> start, std::uint64_t file_size,
                                      std::uint64_t size_limit) {
    result<frame_header> header =
        has_header(start) ? read_header(start, {}) : missing_header(start);
    if (header && (header->size != file_size || !is_allowed_size(file_size, size_limit))) {
        header = wrong_size(header->size, file_size, size_limit);
    }
    return header;
}

result<frame> open_frame(std::span<const std::byte> file, std::uint64_t size_limit) {
    const result<frame_header> header = read_file_header(file, file.size(), size_limit);
    if (!header) {
        return header.error();
    }
    return open_message(file, *header, {});
}

} // namespace keel::inline KEEL_ABI::detail
