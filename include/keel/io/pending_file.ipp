#pragma once

#include <keel/io/pending_file.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/text.hpp>
#include <keel/io/os.hpp>
#include <keel/io/os_folders.hpp>
#include <keel/io/os_replace.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<pending_file> pending_file::begin(const file_path& path) {
    os::target old;
    if (!os::find_target(path, old)) {
        return io_error("write", os::last_error());
    }
    if (old.exists && !old.regular) {
        return make_error(errc::io_failed, {"cannot write the file: this is a folder or a device"});
    }
    // A rename could replace a read-only file, but version control may have locked it this way.
    if (old.exists && !old.writable) {
        return make_error(errc::io_failed, {"cannot write the file: it is read-only"});
    }
    pending_file file;
    file.target_ = old.path;
    if (!file.create_temporary(old)) {
        return creation_error(os::last_error());
    }
    if (old.exists && !os::copy_permissions(file.descriptor_, old)) {
        return file.fail(os::last_error());
    }
    return file;
}

pending_file::pending_file(pending_file&& other) noexcept {
    *this = std::move(other);
}

pending_file& pending_file::operator=(pending_file&& other) noexcept {
    if (this != &other) {
        discard();
        target_ = std::move(other.target_);
        temporary_ = std::move(other.temporary_);
        descriptor_ = detail::exchange(other.descriptor_, -1);
        cause_ = other.cause_;
    }
    return *this;
}

pending_file::~pending_file() {
    discard();
}

result<void> pending_file::write(std::span<const std::byte> bytes) {
    if (descriptor_ == -1) {
        return fail(cause_);
    }
    if (!os::write_all(descriptor_, bytes)) {
        return fail(os::last_error());
    }
    return {};
}

result<void> pending_file::commit() {
    if (descriptor_ == -1) {
        return fail(cause_);
    }
    // Made first, so that running out of memory cannot come after the rename.
    const file_path folder = os::sibling_path(target_, "");
    if (!os::flush_to_disk(descriptor_)) {
        return fail(os::last_error());
    }
    // If somebody removed the temporary file, another save may have taken its name.
    if (os::has_lost_path(descriptor_, temporary_)) {
        return fail(std::make_error_code(std::errc::no_such_file_or_directory));
    }
    // The file stays open until it has its new name, or it would look abandoned.
    if (!os::replace(temporary_, target_)) {
        return fail(os::last_error());
    }
    os::close_descriptor(detail::exchange(descriptor_, -1));
    os::flush_folder(folder);
    return {};
}

file_path pending_file::temporary_path(std::size_t number) const {
    // The target's name is left out, because it may already be as long as a name can be.
    return os::sibling_path(target_, concatenate({".keel-unfinished-", number, ".tmp"}));
}

void pending_file::remove_abandoned() const {
    // Finished saves leave gaps in the numbers, so look some way past the last file.
    constexpr std::size_t longest_gap = 8;
    for (std::size_t number = 0, gap = 0; gap < longest_gap; ++number) {
        gap = os::remove_if_abandoned(temporary_path(number)) ? 0 : gap + 1;
    }
}

bool pending_file::create_temporary(const os::target& old) {
    remove_abandoned();
    // Windows denies access to a name whose file is just being removed, so try a few more.
    int denials_left = 8;
    for (std::size_t number = 0;; ++number) {
        temporary_ = temporary_path(number);
        descriptor_ = os::create_replacement(temporary_, old);
        if (descriptor_ != -1) {
            if (os::claim(descriptor_, temporary_)) {
                return true;
            }
            os::close_descriptor(detail::exchange(descriptor_, -1));
        } else if (const std::error_code cause = os::last_error();
                   cause != std::errc::file_exists &&
                   (cause != std::errc::permission_denied || --denials_left == 0)) {
            return false;
        }
    }
}

error pending_file::fail(std::error_code cause) {
    cause_ = cause;
    discard();
    return io_error("write", cause);
}

void pending_file::discard() noexcept {
    if (descriptor_ == -1) {
        return;
    }
    // Remove the file before closing it. Once it is closed, another save may take its name.
    if (!os::has_lost_path(descriptor_, temporary_)) {
        os::remove_file(temporary_);
    }
    os::close_descriptor(detail::exchange(descriptor_, -1));
}

} // namespace keel::inline KEEL_ABI::detail
