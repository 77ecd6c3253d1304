#pragma once

#include <keel/io/os.hpp>

#include <keel/io/os_windows.hpp>

#include <cerrno>
#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

std::error_code os::last_error() noexcept {
    return {errno != 0 ? errno : EIO, std::generic_category()};
}

void os::tell_debugger([[maybe_unused]] const std::string& text) {
#if defined(_WIN32)
    constexpr unsigned utf8 = 65001;
    constexpr std::size_t longest = std::size_t{1} << 20U;
    const int size = static_cast<int>(text.size() < longest ? text.size() : longest);
    std::wstring wide(static_cast<std::size_t>(size), L'\0');
    win32::MultiByteToWideChar(utf8, 0, text.data(), size, wide.data(), size);
    win32::OutputDebugStringW(wide.c_str());
#endif
}

error io_error(std::string_view action, std::error_code cause) {
    const bool is_missing = cause == std::errc::no_such_file_or_directory;
    return make_error(is_missing ? errc::file_not_found : errc::io_failed,
                      {"cannot ", action, " the file: ", cause.message()});
}

error io_error(std::string_view action, std::errc cause) {
    return io_error(action, std::make_error_code(cause));
}

error creation_error(std::error_code cause) {
    if (cause == std::errc::no_such_file_or_directory) {
        return make_error(errc::file_not_found,
                          {"cannot write the file: its folder does not exist; create that first"});
    }
    return io_error("write", cause);
}

error last_io_error(std::string_view action, const file_path& path) {
    return with_file(io_error(action, os::last_error()), path);
}

} // namespace keel::inline KEEL_ABI::detail
