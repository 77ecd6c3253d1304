#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/text.hpp>
#include <keel/stream/frame.hpp>
#include <keel/stream/loader.hpp>
#include <keel/stream/options.hpp>
#include <keel/stream/os.hpp>
#include <keel/stream/saver.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

KEEL_COLD inline error io_error(std::string_view action, std::error_code cause) {
    return {cause == std::errc::no_such_file_or_directory ? errc::file_not_found : errc::io_failed,
            concatenate("cannot ", action, " the file: ", cause.message())};
}

template <class T>
result<T> naming_file(result<T> outcome, const std::filesystem::path& path) {
    if (outcome) {
        return outcome;
    }
    error failure = outcome.error();
    const std::u8string name = path.u8string();
    failure.set_file({name.begin(), name.end()});
    return failure;
}

/// Reads the header first, so that a large file of another kind costs nothing.
KEEL_NOINLINE inline result<byte_buffer> read_keel_file(const std::filesystem::path& path) {
    std::error_code cause;
    const std::uintmax_t size = std::filesystem::file_size(path, cause);
    const os::file stream = cause ? nullptr : os::open_to_read(path);
    if (!stream) {
        return io_error("open", cause ? cause : os::last_error());
    }
    byte_buffer bytes;
    const auto read_up_to = [&](std::uintmax_t end) -> result<void> {
        if (end != static_cast<std::size_t>(end) ||
            !bytes.try_reserve(static_cast<std::size_t>(end))) {
            return io_error("read", std::make_error_code(std::errc::not_enough_memory));
        }
        const std::size_t count = static_cast<std::size_t>(end) - bytes.size();
        if (count != 0 && std::fread(bytes.extend(count), 1, count, stream.get()) != count) {
            return io_error("read", os::last_error());
        }
        return {};
    };
    return read_up_to(size < header_size ? size : header_size)
        .and_then([&] { return read_header(bytes, size); })
        .and_then([&](const frame_header&) { return read_up_to(size); })
        .transform([&] { return std::move(bytes); });
}

/// The file that `path` finally names, whether or not it exists.
inline std::filesystem::path follow_links(std::filesystem::path path, std::error_code& cause) {
    constexpr int most_links = 40;
    std::error_code absent;
    for (int links = 0; !cause && std::filesystem::is_symlink(path, absent); ++links) {
        path = path.parent_path() / std::filesystem::read_symlink(path, cause);
        if (links == most_links) {
            cause = std::make_error_code(std::errc::too_many_symbolic_link_levels);
        }
    }
    return path;
}

/// Writes beside the target and then renames, so that a failure leaves the old file whole.
KEEL_NOINLINE inline result<void> replace_file(const std::filesystem::path& path,
                                               std::span<const std::byte> bytes) {
    namespace fs = std::filesystem;
    std::error_code cause;
    std::error_code ignored;
    const fs::path target = follow_links(path, cause);
    const fs::file_status old = fs::status(target, ignored);
    if (!cause && fs::exists(old) && !fs::is_regular_file(old)) {
        return error{errc::io_failed, "cannot write the file: this is a folder or a device"};
    }
    // A rename would replace it, though version control may have locked it this way.
    if (fs::exists(old) && (old.permissions() & fs::perms::owner_write) == fs::perms::none) {
        return error{errc::io_failed, "cannot write the file: it is read-only"};
    }
    fs::path temporary;
    os::file stream;
    for (int attempt = 0; !cause && !stream; ++attempt) {
        temporary =
            target.parent_path() / concatenate(".keel-", os::process_id(), "-", attempt, ".tmp");
        stream = os::create(temporary);
        if (!stream && os::last_error() != std::errc::file_exists) {
            cause = os::last_error();
        }
    }
    if (cause) {
        return io_error("write", cause);
    }
    if (fs::exists(old)) {
        // Some file systems have no permissions, and the save matters more.
        fs::permissions(temporary, old.permissions(), ignored);
    }
    if (std::fwrite(bytes.data(), 1, bytes.size(), stream.get()) != bytes.size() ||
        !os::flush_to_disk(stream.get()) || std::fclose(stream.release()) != 0) {
        cause = os::last_error();
        stream.reset();
    } else {
        fs::rename(temporary, target, cause);
    }
    if (cause) {
        fs::remove(temporary, ignored);
        return io_error("write", cause);
    }
    return {};
}

} // namespace detail

/// Writes what `to_bytes` gives to a file. If it fails, a file that was there is unchanged.
template <class T>
result<void> save(const catalog& types, const T& value, const std::filesystem::path& path,
                  const save_options& options = {}) {
    const auto write = [&](const byte_buffer& bytes) { return detail::replace_file(path, bytes); };
    return detail::naming_file(keel::to_bytes(types, value, options).and_then(write), path);
}

/// `from_bytes` on a file.
///
///     keel::result<keel::ref<Node>> level = keel::load<keel::ref<Node>>(types, "level.keel");
template <class T>
result<T> load(const catalog& types, const std::filesystem::path& path,
               const load_options& options = {}) {
    const auto read = [&](const byte_buffer& bytes) {
        return keel::from_bytes<T>(types, bytes, options);
    };
    return detail::naming_file(detail::read_keel_file(path).and_then(read), path);
}

} // namespace keel::inline KEEL_ABI
