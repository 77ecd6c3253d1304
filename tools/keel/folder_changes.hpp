#pragma once

#include <keel/codec/byte_buffer.hpp>
#include <keel/core/error.hpp>
#include <keel/io/os.hpp>
#include <keel/io/pending_file.hpp>
#include <keel/io/whole_file.hpp>

#include <filesystem>
#include <functional>
#include <ranges>
#include <system_error>
#include <utility>
#include <vector>

namespace tool {

/// Changes to several files, which are all taken back unless `commit` is called.
class folder_changes {
public:
    using path = std::filesystem::path;

    folder_changes() = default;
    folder_changes(const folder_changes&) = delete;
    folder_changes& operator=(const folder_changes&) = delete;
    ~folder_changes() { static_cast<void>(roll_back()); }

    /// Fails if the file could not be replaced. It changes nothing.
    static keel::result<void> check_writable(const path& file) {
        return keel::detail::naming_file(
            keel::detail::pending_file::begin(file).transform([](const auto&) {}), file);
    }

    /// `old` is the file's present contents, or null if it is new. It must outlive this object.
    keel::result<void> write(const path& file, const keel::byte_buffer& bytes,
                             const keel::byte_buffer* old) {
        return then_undo_by(replace(file, bytes), [file, old] {
            std::error_code cause;
            return old != nullptr
                       ? replace(file, *old)
                       : checked("remove", (std::filesystem::remove(file, cause), cause), file);
        });
    }

    /// Makes the folders that `to` needs. It never replaces a file.
    keel::result<void> move(const path& from, const path& to) {
        return make_folder(to.parent_path()).and_then([&] {
            return then_undo_by(rename(from, to), [from, to] { return rename(to, from); });
        });
    }

    void commit() noexcept { undo_.clear(); }

    /// It goes on after a failure, and gives the first.
    keel::result<void> roll_back() {
        keel::result<void> status;
        for (const auto& step : std::views::reverse(undo_)) {
            const keel::result<void> undone = step();
            status = status ? undone : status;
        }
        undo_.clear();
        return status;
    }

private:
    static keel::result<void> checked(const char* action, std::error_code cause, const path& file) {
        return cause ? keel::detail::with_file(keel::detail::io_error(action, cause), file)
                     : keel::result<void>{};
    }

    static keel::result<void> replace(const path& file, const keel::byte_buffer& bytes) {
        return keel::detail::naming_file(keel::detail::write_file(file, bytes, {}), file);
    }

    /// A hard link fails if its name is taken, which a rename would not. Where there are no hard
    /// links, or names ignore case, it looks first.
    static keel::result<void> rename(const path& from, const path& to) {
        std::error_code cause;
        std::error_code ignored;
        std::filesystem::create_hard_link(from, to, cause);
        if (!cause) {
            if (std::filesystem::remove(from, cause); cause) {
                std::filesystem::remove(to, ignored);
            }
        } else if (std::filesystem::exists(std::filesystem::symlink_status(to, ignored)) &&
                   !std::filesystem::equivalent(from, to, ignored)) {
            cause = std::make_error_code(std::errc::file_exists);
        } else {
            std::filesystem::rename(from, to, cause);
        }
        return checked("rename", cause, from);
    }

    keel::result<void> make_folder(const path& folder) {
        std::error_code cause;
        if (folder.empty() || std::filesystem::is_directory(folder, cause)) {
            return {};
        }
        return make_folder(folder.parent_path()).and_then([&] {
            std::filesystem::create_directory(folder, cause);
            return then_undo_by(checked("make the folder", cause, folder), [folder] {
                std::error_code failure;
                std::filesystem::remove(folder, failure);
                return checked("remove", failure, folder);
            });
        });
    }

    /// Returns `done`, and remembers how to take that back if it has succeeded.
    keel::result<void> then_undo_by(keel::result<void> done,
                                    std::function<keel::result<void>()> undo) {
        if (done) {
            undo_.push_back(std::move(undo));
        }
        return done;
    }

    std::vector<std::function<keel::result<void>()>> undo_;
};

} // namespace tool
