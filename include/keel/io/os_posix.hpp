#pragma once

// Thin wrappers of the POSIX calls that several files of this folder use.

#include <keel/core/config.hpp>

#if !defined(_WIN32)

#include <cerrno>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace keel::inline KEEL_ABI::detail::os::posix {

/// Repeats a call for as long as signals interrupt it.
template <class Call>
auto uninterrupted(Call call) noexcept {
    for (;;) {
        if (const auto returned = call(); returned != -1 || errno != EINTR) {
            return returned;
        }
    }
}

/// Whether the last call failed because this user or this file system cannot do such a thing.
inline bool is_unavailable() noexcept {
    return errno == EPERM || errno == EINVAL || errno == ENOTSUP || errno == ENOSYS ||
           errno == ENOTTY;
}

// On a 32-bit system, only glibc's calls that end in 64 can handle files over 2 GiB.
#if defined(__GLIBC__)
using file_status = struct ::stat64;
inline constexpr int large_file = O_LARGEFILE;

inline bool read_status(int descriptor, file_status& status) noexcept {
    return uninterrupted([&] { return ::fstat64(descriptor, &status); }) == 0;
}

inline bool read_status(const char* path, file_status& status) noexcept {
    return uninterrupted([&] { return ::stat64(path, &status); }) == 0;
}

inline bool read_link_status(const char* path, file_status& status) noexcept {
    return uninterrupted([&] { return ::lstat64(path, &status); }) == 0;
}
#else
using file_status = struct ::stat;
inline constexpr int large_file = 0;

inline bool read_status(int descriptor, file_status& status) noexcept {
    return uninterrupted([&] { return ::fstat(descriptor, &status); }) == 0;
}

inline bool read_status(const char* path, file_status& status) noexcept {
    return uninterrupted([&] { return ::stat(path, &status); }) == 0;
}

inline bool read_link_status(const char* path, file_status& status) noexcept {
    return uninterrupted([&] { return ::lstat(path, &status); }) == 0;
}
#endif

inline bool is_same_file(const file_status& one, const file_status& other) noexcept {
    return one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

inline int open_descriptor(const char* path, int flags, ::mode_t mode = 0666) noexcept {
    return uninterrupted([&] { return ::open(path, flags | large_file | O_CLOEXEC, mode); });
}

/// The call is never repeated: the descriptor is gone even if it fails, and another thread may
/// already have been given its number.
inline bool close_descriptor(int descriptor) noexcept {
    return ::close(descriptor) == 0 || errno == EINTR;
}

} // namespace keel::inline KEEL_ABI::detail::os::posix

#endif
