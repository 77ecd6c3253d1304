#pragma once

#include <keel/core/config.hpp>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#if defined(_WIN32)
#include <io.h>
#include <process.h>
#else
#include <unistd.h>
#endif

// What keel asks of the operating system beyond the standard library.

namespace keel::inline KEEL_ABI::detail::os {

struct file_closer {
    void operator()(std::FILE* stream) const noexcept { static_cast<void>(std::fclose(stream)); }
};

using file = std::unique_ptr<std::FILE, file_closer>;

/// Why the last call failed.
inline std::error_code last_error() noexcept {
    return {errno != 0 ? errno : EIO, std::generic_category()};
}

inline file open_to_read(const std::filesystem::path& path) noexcept {
#if defined(_WIN32)
    return file{_wfopen(path.c_str(), L"rb")};
#else
    return file{std::fopen(path.c_str(), "rb")};
#endif
}

/// Fails if the file exists.
inline file create(const std::filesystem::path& path) noexcept {
#if defined(_WIN32)
    return file{_wfopen(path.c_str(), L"wbx")};
#else
    return file{std::fopen(path.c_str(), "wbx")};
#endif
}

/// Returns once what was written is on the disk.
inline bool flush_to_disk(std::FILE* stream) noexcept {
#if defined(_WIN32)
    return std::fflush(stream) == 0 && _commit(_fileno(stream)) == 0;
#else
    return std::fflush(stream) == 0 && ::fsync(::fileno(stream)) == 0;
#endif
}

inline long process_id() noexcept {
#if defined(_WIN32)
    return _getpid();
#else
    return ::getpid();
#endif
}

} // namespace keel::inline KEEL_ABI::detail::os
