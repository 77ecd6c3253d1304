#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/io/file_path.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace keel::inline KEEL_ABI {
namespace detail {

/// What a `folder_watcher` saw of one file.
struct file_stamp {
    std::string key;
    std::uint64_t size = 0;
    /// In nanoseconds. It is only compared, so it may wrap around.
    std::uint64_t time = 0;
    /// Whether the file was so new that another write could still leave `time` as it is. Only such
    /// a file has a `hash` of its contents.
    bool is_recent = false;
    std::uint64_t hash = 0;
};

} // namespace detail

/// Tells which files of a folder have changed, for hot reload. It starts no thread: `poll` looks
/// at the size and the time of each file, so call that a few times a second.
///
///     keel::folder_watcher watcher{"data"};
///     for (const std::string& key : watcher.poll()) {
///         assets.request_reload(key);
///     }
///
/// It passes over symbolic links, names that begin with a dot, and files that no key could name.
class folder_watcher {
public:
    /// Starts from the files as they are now. A folder that is not there counts as empty.
    KEEL_API explicit folder_watcher(const file_path& path);

    /// The sorted keys of the files that were written, added or removed since the last call.
    [[nodiscard]] KEEL_API std::vector<std::string> poll();

    /// An error if a file or a folder could not be looked at by the last `poll`, or else by the
    /// constructor. Such files count as unchanged until they can be seen again.
    [[nodiscard]] result<void> status() const { return status_; }

    /// Makes `poll` pass over what has happened to one file so far. Call it after saving that file.
    KEEL_API void mark_seen(std::string_view key);

private:
    file_path root_;
    result<void> status_;
    /// Sorted by key.
    detail::vector<detail::file_stamp> seen_;
};

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/pack/folder_watcher.ipp>
#endif
