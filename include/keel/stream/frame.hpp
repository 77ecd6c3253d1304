#pragma once

#include <keel/codec/binary.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/text.hpp>
#include <keel/stream/crc32c.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

// The outside of a file: its signature, sizes and checksums. See docs/format.md.

namespace keel::inline KEEL_ABI::detail {

inline constexpr std::string_view file_signature{"\x89KEEL\r\n\x1A"};
inline constexpr std::uint32_t format_version = 1;

/// Where each part of the header starts.
struct header_offset {
    static constexpr std::size_t version = 8;
    static constexpr std::size_t body_size = 12;
    static constexpr std::size_t tables_size = 20;
    static constexpr std::size_t checksum = 28;
};

inline constexpr std::size_t header_size = 32;
inline constexpr std::size_t checksum_size = 4;

struct frame_header {
    std::uint64_t body_size;
    std::uint64_t tables_size;
    std::uint32_t checksum;
};

struct frame {
    std::span<const std::byte> body;
    std::span<const std::byte> tables;
};

/// Fills in the header, for which `file` has room at its start, and adds the last checksum.
inline void seal_frame(byte_buffer& file, std::size_t tables_start) {
    std::byte* const header = file.data();
    std::memcpy(header, file_signature.data(), file_signature.size());
    store_number(header + header_offset::version, format_version);
    store_number<std::uint64_t>(header + header_offset::body_size, tables_start - header_size);
    store_number<std::uint64_t>(header + header_offset::tables_size, file.size() - tables_start);
    const std::uint32_t of_header = crc32c({header, header_offset::checksum});
    store_number(header + header_offset::checksum, of_header);
    const std::uint32_t of_all =
        crc32c({header + header_size, file.size() - header_size}, of_header);
    store_number(file.extend(checksum_size), of_all);
}

KEEL_COLD inline error damaged_at(std::uint64_t offset, const std::string& reason) {
    error failure{errc::damaged, "the file is damaged: " + reason};
    failure.set_offset(offset);
    return failure;
}

/// Checks the first bytes of a file against its whole size, so that a wrong one is refused unread.
inline result<frame_header> read_header(std::span<const std::byte> start, std::uint64_t file_size) {
    const std::string_view text{reinterpret_cast<const char*>(start.data()), start.size()};
    if (text.empty()) {
        return error{errc::foreign_file, "this is not a keel file: it is empty"};
    }
    if (!text.starts_with(file_signature) && !file_signature.starts_with(text)) {
        constexpr std::size_t before_line_end = 5;
        if (text.starts_with(file_signature.substr(0, before_line_end))) {
            return damaged_at(before_line_end, "its line ends were changed as if it were text; "
                                               "copy it, and mark it in git, as binary");
        }
        return error{errc::foreign_file, "this is not a keel file: it lacks keel's signature"};
    }
    if (start.size() < header_size) {
        return damaged_at(start.size(), "it is cut short inside its header");
    }
    const frame_header header{load_number<std::uint64_t>(&start[header_offset::body_size]),
                              load_number<std::uint64_t>(&start[header_offset::tables_size]),
                              load_number<std::uint32_t>(&start[header_offset::checksum])};
    if (header.checksum != crc32c(start.first(header_offset::checksum))) {
        return damaged_at(header_offset::checksum, "its header does not match its checksum");
    }
    if (const auto version = load_number<std::uint32_t>(&start[header_offset::version]);
        version != format_version) {
        return error{errc::newer_format,
                     concatenate("the file has format version ", version, " and this keel reads ",
                                 format_version, "; update the program")};
    }
    const std::uint64_t size = header_size + header.body_size + header.tables_size + checksum_size;
    if (header.body_size > file_size || header.tables_size > file_size || size > file_size) {
        return damaged_at(file_size, "it is cut short");
    }
    if (size < file_size) {
        return damaged_at(size, concatenate(file_size - size, " bytes follow its end"));
    }
    return header;
}

/// The parts of a whole file, once its checksums hold.
inline result<frame> open_frame(std::span<const std::byte> file) {
    return read_header(file, file.size()).and_then([file](frame_header header) -> result<frame> {
        const std::size_t end = file.size() - checksum_size;
        const std::span<const std::byte> contents = file.first(end).subspan(header_size);
        if (load_number<std::uint32_t>(&file[end]) != crc32c(contents, header.checksum)) {
            return damaged_at(end, "its contents do not match its checksum");
        }
        const auto body_size = static_cast<std::size_t>(header.body_size);
        return frame{contents.first(body_size), contents.subspan(body_size)};
    });
}

} // namespace keel::inline KEEL_ABI::detail
