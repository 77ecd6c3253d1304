#pragma once

#include <keel/core/config.hpp>
#include <keel/io/file_path.hpp>

#include <cstddef>
#include <span>

// The steps by which `pending_file` fills a replacement from os_target.hpp and puts it in place.
// os.hpp says how these functions fail.

namespace keel::inline KEEL_ABI::detail::os {

/// Protects a new replacement from `remove_if_abandoned` until it is closed or its process dies.
/// Returns false if `remove_if_abandoned` got to it first.
KEEL_COLD KEEL_API bool claim(int descriptor, const file_path& path) noexcept;

/// Removes a regular file that nobody claims. Returns false if there was nothing at the path.
KEEL_COLD KEEL_API bool remove_if_abandoned(const file_path& path) noexcept;

/// Whether it is certain that the path no longer leads to the open file.
KEEL_COLD KEEL_API bool has_lost_path(int descriptor, const file_path& path) noexcept;

/// Writes all of the bytes.
KEEL_API bool write_all(int descriptor, std::span<const std::byte> bytes) noexcept;

/// Returns once what was written is on the disk.
KEEL_COLD KEEL_API bool flush_to_disk(int descriptor) noexcept;

/// Renames a file in one step, over any file at `to`. The file may be open. After a failure, `to`
/// is unchanged.
KEEL_COLD KEEL_API bool replace(const file_path& from, const file_path& to) noexcept;

/// Puts the names in a folder on the disk, if the system allows. Without this, a power cut could
/// bring back a file that was replaced. An empty path is the working folder.
KEEL_COLD KEEL_API void flush_folder(const file_path& folder) noexcept;

KEEL_API void remove_file(const file_path& path) noexcept;

KEEL_API bool close_descriptor(int descriptor) noexcept;

} // namespace keel::inline KEEL_ABI::detail::os

#if KEEL_INCLUDE_BODIES
#include <keel/io/os_replace.ipp>
#endif
