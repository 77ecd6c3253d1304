#pragma once

#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/io/file_path.hpp>

#include <string>
#include <string_view>
#include <system_error>

// The errors of the operating system. A function in namespace `os` that fails returns false, -1,
// null or an empty path, and leaves its reason for `last_error`. No child process inherits a file
// that keel opens.

namespace keel::inline KEEL_ABI::detail {
namespace os {

/// Why the last call failed.
KEEL_COLD KEEL_API std::error_code last_error() noexcept;

/// Shows UTF-8 text in the debugger's output window on Windows. Elsewhere it does nothing.
KEEL_API void tell_debugger(const std::string& text);

} // namespace os

/// The error "cannot <action> the file: <cause>", which does not name the file yet.
KEEL_COLD KEEL_API error io_error(std::string_view action, std::error_code cause);

KEEL_COLD KEEL_API error io_error(std::string_view action, std::errc cause);

/// The `io_error` of a file that could not be created. It says so if the folder is missing.
KEEL_COLD KEEL_API error creation_error(std::error_code cause);

/// The `io_error` of the last call, which failed on the file at `path`.
KEEL_COLD KEEL_API error last_io_error(std::string_view action, const file_path& path);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/io/os.ipp>
#endif
