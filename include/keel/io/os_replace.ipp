#pragma once

#include <keel/io/os_replace.hpp>

#include <keel/io/os_posix.hpp>
#include <keel/io/os_windows.hpp>

#include <cerrno>
#include <cstdio>

#if defined(_WIN32)
#include <io.h>
#else
#include <sys/file.h>
#endif

namespace keel::inline KEEL_ABI::detail::os {

#if defined(_WIN32)

bool claim(int /*descriptor*/, const file_path& /*path*/) noexcept {
    return true; // having the file open is enough
}

bool remove_if_abandoned(const file_path& path) noexcept {
    const win32::dword attributes = win32::GetFileAttributesW(path.c_str());
    if ((attributes & (win32::attribute_directory | win32::attribute_reparse_point)) == 0) {
        // Ask to share the file with nobody, which fails while a writer has it open.
        void* const handle =
            win32::CreateFileW(path.c_str(), win32::generic_write, 0, nullptr, win32::open_existing,
                               win32::flag_delete_on_close, nullptr);
        if (win32::is_valid(handle)) {
            win32::CloseHandle(handle);
        }
    }
    return attributes != win32::invalid_attributes;
}

bool has_lost_path(int /*descriptor*/, const file_path& /*path*/) noexcept {
    return false;
}

inline std::ptrdiff_t write_some(int descriptor, const std::byte* bytes,
                                 std::size_t count) noexcept {
    return ::_write(descriptor, bytes, static_cast<unsigned>(count));
}

bool flush_to_disk(int descriptor) noexcept {
    return ::_commit(descriptor) == 0;
}

// ReplaceFileW would take several steps, may fail with no file left at `to`, and cannot write
// through to the disk.
bool replace(const file_path& from, const file_path& to) noexcept {
    return win32::retry_while_denied([&] {
        const int moved = win32::MoveFileExW(
            from.c_str(), to.c_str(), win32::move_replace_existing | win32::move_write_through);
        win32::set_errno();
        return moved != 0;
    });
}

void flush_folder(const file_path& /*folder*/) noexcept {}

void remove_file(const file_path& path) noexcept {
    win32::DeleteFileW(path.c_str());
}

bool close_descriptor(int descriptor) noexcept {
    return ::_close(descriptor) == 0;
}

#else

/// Locks a file until it is closed, without waiting. Unlike a lock of `fcntl`, this one also keeps
/// out the other threads of the process.
inline bool try_lock([[maybe_unused]] int descriptor) noexcept {
#if defined(__EMSCRIPTEN__) // its flock always succeeds
    errno = ENOSYS;
    return false;
#else
    return posix::uninterrupted([&] { return ::flock(descriptor, LOCK_EX | LOCK_NB); }) == 0;
#endif
}

/// Whether a path still names a file that is open. It is `other_file` if nothing is there.
enum class path_leads_to { same_file, other_file, unknown };

KEEL_COLD inline path_leads_to compare_files(int descriptor, const file_path& path) noexcept {
    posix::file_status opened = {};
    posix::file_status named = {};
    if (!posix::read_status(descriptor, opened) || !posix::read_link_status(path.c_str(), named)) {
        return errno == ENOENT ? path_leads_to::other_file : path_leads_to::unknown;
    }
    return posix::is_same_file(opened, named) ? path_leads_to::same_file
                                              : path_leads_to::other_file;
}

bool claim(int descriptor, const file_path& path) noexcept {
    return (try_lock(descriptor) || errno != EWOULDBLOCK) && !has_lost_path(descriptor, path);
}

bool remove_if_abandoned(const file_path& path) noexcept {
    posix::file_status status = {};
    if (!posix::read_link_status(path.c_str(), status)) {
        return false;
    }
    // Over NFS, only a file that is open to write can be locked.
    const int descriptor =
        S_ISREG(status.st_mode)
            ? posix::open_descriptor(path.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK)
            : -1;
    if (descriptor != -1) {
        // Its writer may have renamed it since, and another writer may have taken the name.
        if (try_lock(descriptor) && compare_files(descriptor, path) == path_leads_to::same_file) {
            remove_file(path);
        }
        close_descriptor(descriptor);
    }
    return true;
}

bool has_lost_path(int descriptor, const file_path& path) noexcept {
    return compare_files(descriptor, path) == path_leads_to::other_file;
}

inline std::ptrdiff_t write_some(int descriptor, const std::byte* bytes,
                                 std::size_t count) noexcept {
    return posix::uninterrupted([&] { return ::write(descriptor, bytes, count); });
}

bool flush_to_disk(int descriptor) noexcept {
#if defined(F_FULLFSYNC)
    // Apple's fsync leaves the data in the drive's cache, but is all that some file systems have.
    const bool flushed =
        posix::uninterrupted([&] { return ::fcntl(descriptor, F_FULLFSYNC); }) != -1;
    if (flushed || !posix::is_unavailable()) {
        return flushed;
    }
#endif
    return posix::uninterrupted([&] { return ::fsync(descriptor); }) == 0;
}

bool replace(const file_path& from, const file_path& to) noexcept {
    return posix::uninterrupted([&] { return std::rename(from.c_str(), to.c_str()); }) == 0;
}

void flush_folder(const file_path& folder) noexcept {
    const int descriptor =
        posix::open_descriptor(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_DIRECTORY);
    if (descriptor != -1) {
        flush_to_disk(descriptor);
        close_descriptor(descriptor);
    }
}

void remove_file(const file_path& path) noexcept {
    posix::uninterrupted([&] { return ::unlink(path.c_str()); });
}

bool close_descriptor(int descriptor) noexcept {
    return posix::close_descriptor(descriptor);
}

#endif

bool write_all(int descriptor, std::span<const std::byte> bytes) noexcept {
    constexpr std::size_t longest_write = std::size_t{1} << 30U; // macOS refuses 2 GiB
    for (std::size_t done = 0; done != bytes.size();) {
        const std::size_t left = bytes.size() - done;
        const std::ptrdiff_t count = write_some(descriptor, bytes.data() + done,
                                                left < longest_write ? left : longest_write);
        if (count <= 0) {
            errno = count == 0 ? ENOSPC : errno;
            return false;
        }
        done += static_cast<std::size_t>(count);
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail::os
