#pragma once

#include <keel/pack/folder.hpp>

#include <keel/core/cold_call.hpp>
#include <keel/core/error.hpp>
#include <keel/format/frame.hpp>
#include <keel/io/os.hpp>
#include <keel/io/os_folders.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/pack/folder_lister.hpp>
#include <keel/pack/key.hpp>
#include <keel/pack/letter_case.hpp>
#include <keel/pack/redirects.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <system_error>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Whether any name on the way to a key's file is a symbolic link.
inline bool passes_through_link(const file_path& root, std::string_view key) {
    std::error_code cause;
    for (std::size_t end = 0; end != std::string_view::npos;) {
        end = key.find('/', end + 1);
        if (os::kind_of(os::path_in(root, key.substr(0, end)), cause) == os::file_kind::link) {
            return true;
        }
    }
    return false;
}

/// The real path of a key's file in `root`. If that file has another key, because this one is a
/// link, `link_target` is set to it. `link_target` may be null.
inline result<file_path> find_in_folder(const file_path& root, std::string_view given_key,
                                        std::string* link_target) {
    const result<std::string> key = normal_key(given_key);
    if (!key) {
        return key.error();
    }
    const file_path path = os::path_in(root, *key);
    const std::error_code missing = std::make_error_code(std::errc::no_such_file_or_directory);
    file_path real = os::real_path(path);
    if (real.empty()) {
        const std::error_code cause = os::last_error();
        return with_file(io_error("open", leads_nowhere(cause) ? missing : cause), path);
    }
    std::string real_key;
    if (!find_key_in(root, real, real_key)) {
        return with_file(link_leads_outside(*key), path);
    }
    // The file system may ignore case, but a pack would not.
    if (real_key != *key && folded_key(real_key) == folded_key(*key) &&
        !passes_through_link(root, *key)) {
        return with_file(
            make_error(errc::file_not_found,
                       {"there is no such file; case counts, and there is \"", real_key, "\""}),
            path);
    }
    if (std::error_code cause; os::kind_of(real, cause) == os::file_kind::folder || cause) {
        return with_file(io_error("open", cause ? cause : missing), path);
    }
    if (link_target != nullptr && real_key != *key) {
        *link_target = std::move(real_key);
    }
    return real;
}

} // namespace detail

result<folder> folder::open(const file_path& path) {
    file_path root = detail::os::real_path(path);
    std::error_code cause = root.empty() ? detail::os::last_error() : std::error_code{};
    if (cause || detail::os::kind_of(root, cause) != detail::os::file_kind::folder) {
        const errc code =
            cause == std::errc::no_such_file_or_directory ? errc::file_not_found : errc::io_failed;
        const std::string reason = cause ? cause.message() : "it is a file";
        return detail::with_file(detail::make_error(code, {"cannot open the folder: ", reason}),
                                 path);
    }
    return folder{std::move(root)};
}

folder::folder(file_path root) noexcept : root_(std::move(root)) {}

result<file_path> folder::find(std::string_view key) const {
    return detail::find_in_folder(root_, key, nullptr);
}

result<byte_buffer> folder::read(std::string_view key) const {
    return read_with(key, {});
}

result<byte_buffer> folder::read_with(std::string_view key, const read_options& options) const {
    const result<file_path> path = detail::find_in_folder(root_, key, options.link_target);
    if (!path) {
        return path.error();
    }
    const auto check_start = [&](std::span<const std::byte> /*start*/, std::uint64_t size) {
        return detail::check_size(size, options.size_limit);
    };
    return detail::hide_cold_calls<byte_buffer>(
        [&] { return detail::naming_file(detail::read_file(*path, {}, check_start), *path); });
}

bool folder::has_redirects() const {
    return may_have(redirects_key);
}

bool folder::may_have(std::string_view key) const {
    std::error_code cause;
    static_cast<void>(detail::os::kind_of(detail::os::path_in(root_, key), cause));
    return cause != std::errc::no_such_file_or_directory;
}

file_path folder::path_to_write(std::string_view key) const {
    const result<std::string> normal = normal_key(key);
    if (!normal || may_have(*normal)) {
        return find(key).value_or(file_path{});
    }
    // No link on the way to a new file may lead outside.
    const std::size_t slash = normal->rfind('/');
    const file_path parent =
        slash == std::string::npos
            ? file_path{}
            : detail::os::real_path(detail::os::path_in(root_, normal->substr(0, slash)));
    std::string unused;
    return parent.empty() || detail::find_key_in(root_, parent, unused)
               ? detail::os::path_in(root_, *normal)
               : file_path{};
}

result<std::vector<std::string>> folder::keys() const {
    return keys_if({});
}

result<std::vector<std::string>>
folder::keys_if(const std::function<bool(std::string_view key)>& is_wanted) const {
    return detail::list_keys(root_,
                             [&](std::string_view key) { return !is_wanted || is_wanted(key); });
}

} // namespace keel::inline KEEL_ABI
