#pragma once

#include "command.hpp"
#include "console.hpp"
#include "file_set.hpp"
#include "folder_keys.hpp"
#include "input.hpp"
#include "progress_bar.hpp"
#include "reference_checker.hpp"

#include <keel/io/os.hpp>
#include <keel/io/os_folders.hpp>
#include <keel/resource.hpp>
#include <keel/zstd.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace tool {

/// `keel pack` puts a folder's files into a new pack.
class pack_command final : public command {
public:
    CLI::App& declare(CLI::App& program) override {
        CLI::App& arguments = *program.add_subcommand("pack", "Put a folder's files in a pack");
        arguments.add_option("OUT", out_, "The pack to write")->required()->type_name("");
        arguments.add_option("FOLDER", folder_, "Each key is a file's path below this")
            ->required()
            ->type_name("");
        CLI::Option* const zstd = arguments.add_flag("--zstd", compresses_, "Compress the entries");
        arguments.add_option("--level", level_, "zstd's level, from 1 to 22 (default: 9)")
            ->type_name("LEVEL")
            ->check(CLI::Range(1, 22).description(""))
            ->needs(zstd);
        arguments
            .add_option("--align", alignment_, "Where uncompressed entries start (default: 16)")
            ->type_name("BYTES");
        arguments.add_flag("--all", takes_all_, "Also pack .git, .DS_Store and the like");
        declare_others(arguments, others_);
        arguments.add_flag("--strict", is_strict_,
                           "Write no pack if a link or an instance is broken");
        arguments.callback([this] {
            if (!std::has_single_bit(alignment_) || alignment_ > 65'536) {
                throw CLI::ValidationError{"--align", "it is a power of two, up to 65536"};
            }
        });
        return arguments;
    }

    [[nodiscard]] status run(const keel::limits& limits) const override {
        return report(keel::folder::open(path_of(folder_))
                          .and_then([&](const keel::folder& files) { return list(files, limits); })
                          .and_then([&](const listing& files) {
                              return check_references(limits).and_then(
                                  [&] { return build(files); });
                          }));
    }

private:
    /// The key and the path of each file to pack, and the sum of their sizes.
    struct listing {
        std::vector<std::pair<std::string, keel::file_path>> files;
        std::uint64_t size = 0;
    };

    /// Reads from `file`, and shows the progress over all the files so far.
    class watched_source final : public keel::byte_source {
    public:
        explicit watched_source(std::uint64_t total) noexcept : total_(total) {}

        keel::file_source* file = nullptr;

        keel::result<std::size_t> read(std::span<std::byte> room) override {
            keel::result<std::size_t> count = file->read(room);
            done_ += count.value_or(0U);
            bar_.show(done_, total_);
            return count;
        }

    private:
        progress_bar bar_{"packing"};
        std::uint64_t done_ = 0;
        std::uint64_t total_;
    };

    [[nodiscard]] keel::result<listing> list(const keel::folder& source,
                                             const keel::limits& limits) const {
        const keel::result<std::vector<std::string>> keys = keys_to_pack(source, takes_all_);
        if (!keys) {
            return keys.error();
        }
        // An earlier pack at OUT may be inside FOLDER.
        const keel::file_path old = keel::detail::os::real_path(path_of(out_));
        listing found;
        for (const std::string& key : *keys) {
            const keel::result<keel::file_path> path = source.find(key);
            if (!path) {
                return path.error();
            }
            if (*path == old) {
                continue;
            }
            std::error_code cause;
            const std::uint64_t size = std::filesystem::file_size(path->native(), cause);
            if (const keel::result<void> fits =
                    cause ? keel::detail::io_error("open", cause) : check_entry_size(size, limits);
                !fits) {
                return keel::detail::with_file(fits.error(), *path);
            }
            found.files.emplace_back(key, *path);
            found.size += size;
        }
        return found;
    }

    /// A patch may name files that only its base has, so a problem is a warning unless --strict.
    [[nodiscard]] keel::result<void> check_references(const keel::limits& limits) const {
        file_set files{limits};
        if (keel::result<void> opened = files.add_others(others_).and_then(
                [&] { return files.open(path_of(folder_), takes_all_); });
            !opened) {
            return opened;
        }
        const std::vector<keel::error> problems = reference_checker{files}.check_all();
        for (const keel::error& each : problems) {
            complain((is_strict_ ? "" : "warning: ") + message_for_user(each));
        }
        if (is_strict_ && !problems.empty()) {
            return keel::error{keel::errc::bad_value, "no pack was written"};
        }
        return {};
    }

    [[nodiscard]] keel::result<void> build(const listing& found) const {
        keel::result<keel::pack_builder> out = keel::pack_builder::create(
            path_of(out_), {alignment_, compresses_ ? keel::zstd(level_) : keel::compression{}});
        if (!out) {
            return out.error();
        }
        watched_source source{found.size};
        for (const auto& [key, path] : found.files) {
            keel::result<keel::file_source> file = keel::file_source::open(path);
            if (!file) {
                return file.error();
            }
            source.file = &*file;
            if (keel::result<void> added = out->add(key, source); !added) {
                return added;
            }
        }
        return out->finish();
    }

    std::string out_;
    std::string folder_;
    std::vector<std::string> others_;
    bool takes_all_ = false;
    bool is_strict_ = false;
    bool compresses_ = false;
    int level_ = keel::zstd().level;
    std::size_t alignment_ = keel::pack_builder_options{}.alignment;
};

} // namespace tool
