#pragma once

#include <keel/pack/memory_folder.hpp>

#include <keel/core/error.hpp>
#include <keel/core/sort.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/frame.hpp>
#include <keel/pack/key.hpp>
#include <keel/pack/redirects.hpp>

#include <mutex>
#include <utility>

namespace keel::inline KEEL_ABI {

/// A `name_table` cannot erase. So a removed file keeps its place, without its contents, until
/// half of the files are removed ones.
struct memory_folder::state {
    struct file {
        std::string key;
        byte_buffer contents = {};
        bool exists = false;
    };

    /// Null if no file has this key, which is in its normal spelling.
    [[nodiscard]] file* find(std::string_view key) const noexcept {
        const detail::name_table::entry* const found = places.find(key);
        return found != nullptr && files[found->second].get()->exists ? files[found->second].get()
                                                                      : nullptr;
    }

    file& find_or_add(std::string_view key) {
        if (!places.contains(key)) {
            files.push_back(detail::box<file>{new file{std::string{key}}});
            places.insert({files.back().get()->key, files.size() - 1});
        }
        file& found = *files[places.find(key)->second].get();
        count += found.exists ? 0 : 1;
        found.exists = true;
        return found;
    }

    void drop_removed() {
        detail::vector<detail::box<file>> kept;
        detail::name_table kept_places;
        kept.reserve(count);
        kept_places.reserve(count);
        for (detail::box<file>& each : files) {
            if (each.get()->exists) {
                kept_places.insert({each.get()->key, kept.size()});
                kept.push_back(std::move(each));
            }
        }
        files = std::move(kept);
        places.swap(kept_places);
    }

    std::mutex mutex;
    detail::vector<detail::box<file>> files;
    /// The index in `files` of each key.
    detail::name_table places;
    /// How many of the files exist.
    std::size_t count = 0;
};

memory_folder::memory_folder() : state_(new state) {}
memory_folder::memory_folder(memory_folder&& other) noexcept = default;
memory_folder& memory_folder::operator=(memory_folder&& other) noexcept = default;
memory_folder::~memory_folder() = default;

result<void> memory_folder::write(std::string_view key, std::span<const std::byte> contents) {
    return write(key, byte_buffer{contents});
}

result<void> memory_folder::write(std::string_view key, byte_buffer&& contents) {
    const result<std::string> normal = normal_key(key);
    if (!normal) {
        return normal.error();
    }
    if (!state_) {
        *this = memory_folder{};
    }
    const std::lock_guard<std::mutex> lock{state_->mutex};
    state_->find_or_add(*normal).contents = std::move(contents);
    return {};
}

bool memory_folder::remove(std::string_view key) {
    if (!state_) {
        return false;
    }
    const std::string normal = detail::normal_key_or_given(key);
    const std::lock_guard<std::mutex> lock{state_->mutex};
    state::file* const found = state_->find(normal);
    if (found == nullptr) {
        return false;
    }
    found->exists = false;
    found->contents = {};
    if (--state_->count < state_->files.size() / 2) {
        state_->drop_removed();
    }
    return true;
}

result<byte_buffer> memory_folder::read(std::string_view key) const {
    return read_with(key, {});
}

result<byte_buffer> memory_folder::read_with(std::string_view key,
                                             const read_options& options) const {
    const result<std::string> normal = normal_key(key);
    if (!normal) {
        return normal.error();
    }
    if (state_) {
        const std::lock_guard<std::mutex> lock{state_->mutex};
        if (const state::file* const found = state_->find(*normal)) {
            const result<void> fits =
                detail::check_size(found->contents.size(), options.size_limit);
            return fits ? result<byte_buffer>{found->contents} : fits.error();
        }
    }
    return detail::make_error(errc::file_not_found,
                              {"there is no file \"", *normal, "\" in memory"});
}

bool memory_folder::may_have(std::string_view key) const {
    if (!state_) {
        return false;
    }
    const std::lock_guard<std::mutex> lock{state_->mutex};
    return state_->find(key) != nullptr;
}

bool memory_folder::has_redirects() const {
    return may_have(redirects_key);
}

result<std::vector<std::string>> memory_folder::keys() const {
    std::vector<std::string> all;
    if (state_) {
        const std::lock_guard<std::mutex> lock{state_->mutex};
        const auto& files = state_->files;
        const auto is_before = [&](std::size_t left, std::size_t right) {
            return files[left].get()->key < files[right].get()->key;
        };
        for (const std::size_t index : detail::sorted_indices(files.size(), is_before)) {
            if (const state::file& each = *files[index].get(); each.exists) {
                all.push_back(each.key);
            }
        }
    }
    return all;
}

} // namespace keel::inline KEEL_ABI
