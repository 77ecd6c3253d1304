#pragma once

#include "command.hpp"
#include "console.hpp"
#include "folders_above.hpp"
#include "foreign_json.hpp"
#include "merge/files.hpp"
#include "merge_input.hpp"

#include <keel/core/span_of.hpp>
#include <keel/io/os_folders.hpp>
#include <keel/io/whole_file.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <system_error>

namespace tool {

/// `keel merge` merges two versions of a file with the one that both came from.
class merge_command final : public command {
public:
    CLI::App& declare(CLI::App& program) override {
        CLI::App& arguments =
            *program.add_subcommand("merge", "Merge two versions of a file, by object and field");
        arguments.add_option("BASE", paths_[0], "The version that both came from")
            ->required()
            ->type_name("");
        arguments.add_option("OURS", paths_[1], "Our version")->required()->type_name("");
        arguments.add_option("THEIRS", paths_[2], "Their version")->required()->type_name("");
        arguments.add_option("-o,--output", out_, "The file to write. It may be one of the three")
            ->required()
            ->type_name("OUT");
        CLI::Option* const ours =
            arguments.add_flag("--ours", favours_ours_, "Settle each clash for our side");
        arguments.add_flag("--theirs", favours_theirs_, "Settle each clash for their side")
            ->excludes(ours);
        arguments.add_option("--name", name_, "The file's real path, if OUT is a temporary one")
            ->type_name("PATH");
        constexpr std::size_t longest_marker = 1000;
        arguments
            .add_option("--marker-size", marker_size_,
                        "The length of a conflict marker (default: 7)")
            ->type_name("LENGTH")
            ->check(CLI::Range(std::size_t{1}, longest_marker).description(""));
        arguments.add_flag("--auto", is_auto_,
                           "If the files are not keel's, have git merge their lines into OURS");
        arguments.callback([this] {
            if (is_auto_ && out_ != paths_[1]) {
                throw CLI::ValidationError{"--auto", "OUT must be OURS"};
            }
        });
        return arguments;
    }

    [[nodiscard]] status run(const keel::limits& limits) const override {
        if (is_auto_ && are_foreign(paths_, limits)) {
            return merge_with_git(paths_, marker_size_);
        }
        constexpr std::array<std::string_view, 3> sides{" (base)", " (ours)", " (theirs)"};
        std::array<version_file, 3> files;
        for (std::size_t index = 0; index < files.size(); ++index) {
            const std::string name =
                name_.empty() ? paths_[index] : name_ + std::string{sides[index]};
            if (const keel::result<void> read =
                    files[index].read(paths_[index], name, index == 0, limits);
                !read) {
                return report(read);
            }
        }
        merging::merge_options options{.wants_text = wanted_form(files) == form::text,
                                       .marker_size = marker_size_,
                                       .limits = limits,
                                       .folders = folders_above({shown_name(), paths_[1]})};
        if (favours_ours_ || favours_theirs_) {
            options.favoured = favours_ours_ ? merging::favour::ours : merging::favour::theirs;
        }
        const keel::result<merging::merged_file> merged = merging::merge_files(
            {files[0].contents(), files[1].contents(), files[2].contents()}, options);
        return merged ? finish(*merged, options) : report(merged.error());
    }

private:
    [[nodiscard]] const std::string& shown_name() const noexcept {
        return name_.empty() ? out_ : name_;
    }

    /// An input that is replaced keeps its form, whatever its name, unless theirs has changed that.
    [[nodiscard]] form wanted_form(const std::array<version_file, 3>& files) const {
        const bool is_input =
            std::any_of(paths_.begin(), paths_.end(), [&](const std::string& each) {
                return keel::detail::os::is_same_file(path_of(each), path_of(out_));
            });
        if (const std::optional<form> named = form_named(out_); named && !is_input) {
            return *named;
        }
        const bool is_ours_as_before =
            !files[0].contents().bytes.empty() && files[1].kind == files[0].kind;
        return files[is_ours_as_before ? 2 : 1].kind;
    }

    static keel::result<void> write(const std::string& path, const std::string& bytes) {
        return keel::detail::naming_file(
            keel::detail::write_file(path_of(path), std::as_bytes(keel::detail::span_of(bytes)),
                                     {}),
            path_of(path));
    }

    /// A name beside the file that no other has. One from an earlier merge may still be needed.
    [[nodiscard]] std::string name_for_theirs() const {
        std::string name = shown_name() + ".theirs";
        std::error_code ignored;
        for (int number = 2;
             std::filesystem::exists(std::filesystem::symlink_status(path_of(name), ignored));
             ++number) {
            name = shown_name() + ".theirs" + std::to_string(number);
        }
        return name;
    }

    [[nodiscard]] status finish(const merging::merged_file& merged,
                                const merging::merge_options& options) const {
        // OUT may be their file, so their side is written first.
        const std::string other = merged.with_theirs.empty() ? "" : name_for_theirs();
        const keel::result<void> written =
            (other.empty() ? keel::result<void>{} : write(other, merged.with_theirs)).and_then([&] {
                return write(out_, merged.bytes);
            });
        for (const std::string& key : merged.missing_prefabs) {
            complain(keel::detail::concatenate(
                {"warning: ", shown_name(), ": cannot read the prefab ", key,
                 ", so changes inside a member that one side has removed were not seen as "
                 "clashes"}));
        }
        if (!written || merged.clashes.empty()) {
            return report(written);
        }
        for (const std::string& each : merged.clashes) {
            complain(keel::detail::concatenate({shown_name(), ": ", each}));
        }
        if (options.favoured != merging::favour::neither) {
            return status::success;
        }
        const std::size_t count = merged.clashes.size();
        complain(keel::detail::concatenate(
            {shown_name(), ": ", count, count == 1 ? " clash" : " clashes",
             "; all else is merged. ",
             other.empty() ? "Choose between the conflict markers, and then run keel verify"
                           : "The file has our side of each, and " + other + " has theirs"}));
        return status::difference;
    }

    /// The base, ours and theirs.
    std::array<std::string, 3> paths_;
    std::string out_;
    std::string name_;
    std::size_t marker_size_ = merging::merge_options{}.marker_size;
    bool is_auto_ = false;
    bool favours_ours_ = false;
    bool favours_theirs_ = false;
};

} // namespace tool
