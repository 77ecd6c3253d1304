#pragma once

#include "command.hpp"
#include "folder_keys.hpp"
#include "input.hpp"

#include <keel/codec/progress.hpp>
#include <keel/format/frame.hpp>
#include <keel/pack/redirects.hpp>
#include <keel/resource.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace tool {

inline bool is_folder(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored);
}

/// The files of a folder or a pack, with any further sources that their keys may lead to.
class file_set {
public:
    /// The bytes of a file that may be keel's.
    struct candidate {
        form kind;
        keel::byte_buffer bytes;
    };

    explicit file_set(const keel::limits& limits) : limits_(limits) {}

    /// Adds folders or packs whose files are only looked up. Call it before `open`.
    keel::result<void> add_others(const std::vector<std::string>& paths) {
        for (const std::string& each : paths) {
            file_set other{limits_};
            if (keel::result<void> opened = other.open(path_of(each)); !opened) {
                return opened;
            }
            sources.mount(other.own_source());
        }
        return {};
    }

    /// With `takes_all`, a folder's keys include the files of version control and the like.
    keel::result<void> open(const std::filesystem::path& path, bool takes_all = false) {
        path_ = path;
        const keel::result<std::vector<std::string>> listed =
            is_folder(path) ? keel::folder::open(path).and_then([&](keel::folder opened) {
                folder_ = std::make_shared<keel::folder>(std::move(opened));
                return keys_to_pack(*folder_, takes_all);
            })
                            : open_pack(path, limits_).transform([&](keel::pack opened) {
                                  pack_ = std::make_shared<keel::pack>(std::move(opened));
                                  return keys_in_order(*pack_);
                              });
        if (!listed) {
            return listed.error();
        }
        keys = *listed;
        sources.mount(own_source());
        return keel::detail::naming_file(sources.read_redirects(), path);
    }

    /// Whether any source has the key, after any renames.
    [[nodiscard]] bool has(std::string_view key) const {
        const keel::result<keel::byte_buffer> bytes = sources.read_with(key, {.size_limit = 0});
        return bytes || bytes.error().code() == keel::errc::limit_exceeded;
    }

    /// One of its own files. It gives nothing for a stream, or for a file of another program, of
    /// which it reads only the start unless that looks like JSON.
    [[nodiscard]] keel::result<std::optional<candidate>> read(const std::string& key) const {
        const keel::result<file_start> start =
            folder_ ? folder_->find(key).and_then(read_start) : start_in_pack(key);
        if (!start) {
            return start.error();
        }
        const bool is_binary = start->bytes.starts_with(keel::detail::file_signature);
        if (is_binary ? start->is_stream()
                      : form_of(start->bytes).value_or(form::binary) != form::text) {
            return std::optional<candidate>{};
        }
        return own_source()
            ->read_with(key, {.size_limit = limits_.size})
            .transform([&](keel::byte_buffer bytes) {
                return std::optional{
                    candidate{is_binary ? form::binary : form::text, std::move(bytes)}};
            });
    }

    /// The same as a document. JSON that does not load counts as another program's, unless it
    /// `has_version`.
    [[nodiscard]] keel::result<std::optional<keel::document>> load(const std::string& key) const {
        using answer = keel::result<std::optional<keel::document>>;
        return read(key).and_then([&](const std::optional<candidate>& file) -> answer {
            if (!file) {
                return std::optional<keel::document>{};
            }
            keel::result<keel::document> contents = document_of(file->kind, file->bytes, limits_);
            if (contents) {
                return std::optional{std::move(*contents)};
            }
            return file->kind == form::binary || has_version(as_text(file->bytes))
                       ? answer{contents.error()}
                       : std::optional<keel::document>{};
        });
    }

    /// The error, with the place of one of its own files.
    [[nodiscard]] keel::error about(const std::string& key, const keel::error& failure) const {
        return pack_ ? in_entry(path_, key, failure)
                     : keel::detail::with_file(failure, path_ / path_of(key));
    }

    /// Null for a pack.
    [[nodiscard]] const keel::folder* folder() const noexcept { return folder_.get(); }
    [[nodiscard]] const keel::limits& limits() const noexcept { return limits_; }

    /// Its own keys.
    std::vector<std::string> keys;
    keel::mounts sources;

private:
    static std::vector<std::string> keys_in_order(const keel::pack& source) {
        std::vector<std::string> all;
        for (const keel::pack_entry& each : source.entries()) {
            all.emplace_back(each.key);
        }
        return all;
    }

    [[nodiscard]] std::shared_ptr<const keel::asset_source> own_source() const {
        return pack_ ? std::shared_ptr<const keel::asset_source>{pack_} : folder_;
    }

    [[nodiscard]] keel::result<file_start> start_in_pack(const std::string& key) const {
        file_start start;
        const keel::result<std::size_t> number = pack_->find(key);
        const keel::result<void> begun = number.and_then([&](std::size_t found) {
            start.size = pack_->entries()[found].size;
            return pack_->read_pieces(found,
                                      [&](std::span<const std::byte> piece) -> keel::result<void> {
                                          start.bytes = as_text(piece).substr(0, file_start::most);
                                          return keel::detail::cancellation();
                                      });
        });
        if (!begun && begun.error().code() != keel::errc::cancelled) {
            return begun.error();
        }
        return start;
    }

    keel::limits limits_;
    std::filesystem::path path_;
    std::shared_ptr<const keel::folder> folder_;
    std::shared_ptr<const keel::pack> pack_;
};

/// Adds the option `--with`, whose paths are for `file_set::add_others`.
inline void declare_others(CLI::App& arguments, std::vector<std::string>& paths) {
    arguments
        .add_option("--with", paths,
                    "Another folder or pack that keys may lead to; repeat for more")
        ->type_name("SOURCE")
        ->allow_extra_args(false);
}

} // namespace tool
