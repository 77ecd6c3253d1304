#pragma once

#include <keel/pack/folder_watcher.hpp>

#include <keel/core/error.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/sort.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/text.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/io/os_folders.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/pack/key.hpp>
#include <keel/pack/key_rules.hpp>

#include <cstddef>
#include <ctime>
#include <span>
#include <system_error>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

/// The hash of a file's contents, or zero if it cannot be read.
inline std::uint64_t hash_of_file(const file_path& path) {
    const auto accept = [](std::span<const std::byte>, std::uint64_t) { return result<void>{}; };
    const result<byte_buffer> bytes = read_file(path, {}, accept);
    return bytes ? hash_name({reinterpret_cast<const char*>(bytes->data()), bytes->size()}) : 0;
}

/// Whether the file could be written again and keep its time.
inline bool has_recent_time(const os::file_facts& file) {
    // FAT has the coarsest times, in steps of two seconds.
    constexpr std::int64_t coarsest_seconds = 3;
    const std::int64_t now = std::time(nullptr);
    return file.seconds >= now - coarsest_seconds && file.seconds <= now + coarsest_seconds;
}

/// The files and folders that exist, or may exist, and that could not be looked at.
class unseen_files {
public:
    /// Notes the result of asking the system about a key, which is empty for the root folder.
    void note(const file_path& path, std::string_view key, const std::error_code& cause) {
        if (!cause || cause == std::errc::no_such_file_or_directory ||
            cause == std::errc::not_a_directory) {
            return;
        }
        hashes_[hash_text(key)] = 1;
        if (status) {
            error made = make_error(errc::io_failed, {"cannot look at it: ", cause.message()});
            made.set_file(path.text());
            status = made;
        }
    }

    /// Whether it is one of them, or lies inside one.
    [[nodiscard]] bool covers(std::string_view key) const {
        while (!hashes_.contains(hash_text(key))) {
            if (key.empty()) {
                return false;
            }
            const std::size_t slash = key.rfind('/');
            key = key.substr(0, slash != std::string_view::npos ? slash : 0);
        }
        return true;
    }

    /// The first failure.
    result<void> status;

private:
    number_table hashes_;
};

/// Adds the stamp of a key's file to `stamps`, if that is a regular file. Returns its kind, which
/// is `unknown` for a key that is not watched.
inline os::file_kind add_stamp(const file_path& root, const std::string& key,
                               vector<file_stamp>& stamps, unseen_files& unseen) {
    // A larger file would stall each poll, and takes longer to write than most clocks take to tick.
    constexpr std::uint64_t most_to_hash = std::uint64_t{4} << 20U;

    if (key.starts_with('.') || key.find("/.") != std::string::npos || !fault_of_key(key).empty()) {
        return os::file_kind::unknown;
    }
    const file_path path = os::path_in(root, key);
    std::error_code cause;
    const os::file_facts file = os::facts_of(path, cause);
    unseen.note(path, key, cause);
    if (file.kind == os::file_kind::regular) {
        const std::uint64_t time =
            (static_cast<std::uint64_t>(file.seconds) * 1'000'000'000) + file.nanoseconds;
        const bool is_recent = file.size <= most_to_hash && has_recent_time(file);
        stamps.push_back({key, file.size, time, is_recent, is_recent ? hash_of_file(path) : 0});
    }
    return file.kind;
}

inline void sort_by_key(vector<file_stamp>& stamps) {
    detail::sort(stamps, [](const file_stamp& left, const file_stamp& right) {
        return left.key < right.key;
    });
}

/// The sorted stamps of the files below `root`. Those that cannot be looked at keep their `earlier`
/// stamps, and `status` gets the cause.
inline vector<file_stamp> stamp_folder(const file_path& root, const vector<file_stamp>& earlier,
                                       result<void>& status) {
    vector<file_stamp> stamps;
    unseen_files unseen;
    vector<std::string> folders;
    folders.push_back("");
    while (!folders.empty()) {
        const std::string folder = std::move(folders.back());
        folders.pop_back();
        const file_path path = os::path_in(root, folder);
        vector<std::string> names;
        if (const std::error_code cause = os::list_folder(path, names)) {
            unseen.note(path, folder, cause);
            continue;
        }
        for (const std::string& name : names) {
            const std::string key = concatenate({folder, folder.empty() ? "" : "/", name});
            if (add_stamp(root, key, stamps, unseen) == os::file_kind::folder) {
                folders.push_back(key);
            }
        }
    }
    status = unseen.status;
    for (const file_stamp& each : earlier) {
        if (!status && unseen.covers(each.key)) {
            stamps.push_back(each);
        }
    }
    sort_by_key(stamps);
    return stamps;
}

inline bool has_changed(const file_path& root, const file_stamp& before, const file_stamp& now) {
    if (before.size != now.size || before.time != now.time) {
        return true;
    }
    return before.is_recent &&
           before.hash != (now.is_recent ? now.hash : hash_of_file(os::path_in(root, now.key)));
}

} // namespace detail

folder_watcher::folder_watcher(const file_path& path)
    : root_(detail::os::absolute_path(path)), seen_(detail::stamp_folder(root_, {}, status_)) {}

std::vector<std::string> folder_watcher::poll() {
    detail::vector<detail::file_stamp> stamps = detail::stamp_folder(root_, seen_, status_);
    std::vector<std::string> changed;
    std::size_t old = 0;
    for (const detail::file_stamp& now : stamps) {
        for (; old != seen_.size() && seen_[old].key < now.key; ++old) {
            changed.push_back(seen_[old].key);
        }
        const bool was_there = old != seen_.size() && seen_[old].key == now.key;
        if (!was_there || detail::has_changed(root_, seen_[old], now)) {
            changed.push_back(now.key);
        }
        old += was_there ? 1 : 0;
    }
    for (; old != seen_.size(); ++old) {
        changed.push_back(seen_[old].key);
    }
    seen_ = std::move(stamps);
    return changed;
}

void folder_watcher::mark_seen(std::string_view key) {
    const std::string normal = detail::normal_key_or_given(key);
    detail::vector<detail::file_stamp> stamps;
    detail::unseen_files unseen;
    detail::add_stamp(root_, normal, stamps, unseen);
    for (const detail::file_stamp& other : seen_) {
        if (other.key != normal) {
            stamps.push_back(other);
        }
    }
    detail::sort_by_key(stamps);
    seen_ = std::move(stamps);
}

} // namespace keel::inline KEEL_ABI
