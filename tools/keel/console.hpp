#pragma once

#include "advice.hpp"
#include "escaping.hpp"

#include <keel/core/result.hpp>
#include <keel/io/os.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

#if defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#endif

// Standard output, standard error and the exit code.

namespace tool {

/// The program's exit code. `difference` is for a merge with clashes, and for `diff --exit-code`.
enum class status { success = 0, failure = 1, bad_usage = 2, difference = 3 };

/// Stops Windows from writing CRLF, so that a dump has the same bytes as a saved text.
inline void make_output_binary() noexcept {
#if defined(_WIN32)
    static_cast<void>(_setmode(_fileno(stdout), _O_BINARY));
#endif
}

/// Writes to standard output at once, so that a full disk is noticed. Names must be `escaped`.
inline keel::result<void> print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
        std::fflush(stdout) != 0) {
        const std::string cause = keel::detail::os::last_error().message();
        return keel::error{keel::errc::io_failed, "cannot write to standard output: " + cause};
    }
    return {};
}

/// The text, aligned to the right in a column of this width.
inline std::string column(std::string_view text, std::size_t width) {
    return std::string(width - std::min(width, text.size()), ' ').append(text);
}

/// Writes one line to standard error.
inline void complain(std::string_view message) {
    std::fprintf(stderr, "keel: %s\n", escaped(message).c_str());
}

/// Prints the error, if there is one, and returns the exit code for the result.
inline status report(const keel::result<void>& done) {
    if (done) {
        return status::success;
    }
    complain(message_for_user(done.error()));
    return status::failure;
}

} // namespace tool
