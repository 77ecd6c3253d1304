#pragma once

#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/io/file_path.hpp>
#include <keel/io/os_target.hpp>

#include <cstddef>
#include <span>
#include <system_error>

namespace keel::inline KEEL_ABI::detail {

/// A file that appears at its path only when it is complete. Until then it is a temporary file in
/// the same folder, which this object owns and removes. If several have the same path, the last to
/// commit wins. Errors do not name the file.
///
/// The temporary files of a folder are numbered from 0, and each takes the lowest free number. So
/// those that killed processes left behind are found by trying a few names, without listing the
/// folder.
///
/// After a failure, `write` and `commit` repeat the error, so a file with a gap is never committed.
class pending_file {
public:
    /// Follows symbolic links, and takes the permissions of the file that is there. If `path` is
    /// relative, the working folder must not change while this object lives.
    KEEL_COLD KEEL_API static result<pending_file> begin(const file_path& path);

    KEEL_COLD KEEL_API pending_file(pending_file&& other) noexcept;
    KEEL_API pending_file& operator=(pending_file&& other) noexcept;
    KEEL_API ~pending_file();

    /// Appends. Nothing is buffered, so pass large pieces.
    KEEL_API result<void> write(std::span<const std::byte> bytes);

    /// Flushes the file and puts it in place. If that fails, the file that was there is unchanged.
    KEEL_COLD KEEL_API result<void> commit();

private:
    pending_file() = default;

    [[nodiscard]] KEEL_COLD KEEL_API file_path temporary_path(std::size_t number) const;

    /// Removes the temporary files of processes that died.
    KEEL_COLD KEEL_API void remove_abandoned() const;

    KEEL_COLD KEEL_API bool create_temporary(const os::target& old);

    /// Discards the file, and remembers the cause for later calls.
    KEEL_COLD KEEL_API error fail(std::error_code cause);

    KEEL_NOINLINE KEEL_API void discard() noexcept;

    file_path target_;
    file_path temporary_;
    int descriptor_ = -1;
    /// What a call fails with once the file is closed.
    std::error_code cause_ = std::make_error_code(std::errc::bad_file_descriptor);
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/io/pending_file.ipp>
#endif
