#pragma once

#include <keel/io/stdio_file.hpp>

#include <keel/core/exchange.hpp>
#include <keel/io/os.hpp>
#include <keel/io/os_posix.hpp>
#include <keel/io/os_windows.hpp>

#include <system_error>
#include <utility>

#if defined(_WIN32)
#include <filesystem>

#include <io.h>
#include <share.h>
#endif

namespace keel::inline KEEL_ABI::detail {
namespace os {

#if defined(_WIN32)

inline std::FILE* open_stream(const file_path& path, bool to_write) noexcept {
    std::FILE* stream = nullptr;
    win32::retry_while_denied([&] {
        // The same as _wfopen, which MSVC refuses as deprecated under /sdl.
        stream = ::_wfsopen(path.c_str(), to_write ? L"wbN" : L"rbN", _SH_DENYNO);
        return stream != nullptr;
    });
    return stream;
}

inline std::error_code check_regular(const file_path& path) {
    std::error_code cause;
    static_cast<void>(std::filesystem::file_size(path.native(), cause));
    return cause;
}

inline long long size_of(std::FILE* stream) noexcept {
    return ::_filelengthi64(::_fileno(stream));
}

#else

inline std::FILE* open_stream(const file_path& path, bool to_write) noexcept {
    const int descriptor =
        posix::open_descriptor(path.c_str(), to_write ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY);
    if (descriptor == -1) {
        return nullptr;
    }
    std::FILE* const stream = ::fdopen(descriptor, to_write ? "wb" : "rb");
    if (stream == nullptr) {
        posix::close_descriptor(descriptor);
    }
    return stream;
}

/// Why there is no regular file at the path, or else no error.
inline std::error_code check_regular(const file_path& path) noexcept {
    posix::file_status status = {};
    if (!posix::read_status(path.c_str(), status)) {
        return last_error();
    }
    if (S_ISREG(status.st_mode)) {
        return {};
    }
    return std::make_error_code(S_ISDIR(status.st_mode) ? std::errc::is_a_directory
                                                        : std::errc::not_supported);
}

inline long long size_of(std::FILE* stream) noexcept {
    posix::file_status status = {};
    return posix::read_status(::fileno(stream), status) ? status.st_size : -1;
}

#endif

} // namespace os

result<stdio_file> stdio_file::create(const file_path& path) {
    stdio_file file{path, true};
    if (file.stream_ == nullptr) {
        return with_file(creation_error(os::last_error()), path);
    }
    return file;
}

result<stdio_file> stdio_file::open(const file_path& path) {
    stdio_file file{path, false};
    if (file.stream_ == nullptr) {
        return last_io_error("open", path);
    }
    return file;
}

result<stdio_file> stdio_file::open_regular(const file_path& path, std::uint64_t& size) {
    // This comes first, because opening a pipe would wait for a writer.
    if (const std::error_code cause = os::check_regular(path)) {
        return with_file(io_error("open", cause), path);
    }
    stdio_file file{path, false};
    // Ask the open file for its size. A save may have put another file at the path by now.
    const long long found = file.stream_ != nullptr ? os::size_of(file.stream_) : -1;
    if (found < 0) {
        return last_io_error("open", path);
    }
    size = static_cast<std::uint64_t>(found);
    return file;
}

stdio_file::stdio_file(file_path path, bool to_write) noexcept
    : path_(std::move(path)), stream_(os::open_stream(path_, to_write)) {}

stdio_file::stdio_file(stdio_file&& other) noexcept
    : path_(std::move(other.path_)), stream_(detail::exchange(other.stream_, nullptr)) {}

stdio_file& stdio_file::operator=(stdio_file&& other) noexcept {
    stdio_file taken{std::move(other)};
    path_ = std::move(taken.path_);
    detail::swap_values(stream_, taken.stream_);
    return *this;
}

stdio_file::~stdio_file() {
    if (stream_ != nullptr) {
        static_cast<void>(std::fclose(stream_));
    }
}

result<void> stdio_file::write(const void* bytes, std::size_t count) {
    if (std::fwrite(bytes, 1, count, stream_) != count || std::fflush(stream_) != 0) {
        return last_io_error("write", path_);
    }
    return {};
}

result<std::size_t> stdio_file::read_some(void* into, std::size_t count) {
    std::clearerr(stream_);
    const std::size_t received = std::fread(into, 1, count, stream_);
    if (received == 0 && std::ferror(stream_) != 0) {
        return last_io_error("read", path_);
    }
    return received;
}

result<void> stdio_file::read_exactly(void* into, std::size_t count) {
    if (count != 0 && std::fread(into, 1, count, stream_) != count) {
        return last_io_error("read", path_);
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
