#pragma once

#include "command.hpp"
#include "console.hpp"
#include "merge/files.hpp"
#include "merge_input.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace tool {

/// `keel diff` prints the changes from one file to another, by object and field.
class diff_command final : public command {
public:
    CLI::App& declare(CLI::App& program) override {
        CLI::App& arguments = *program.add_subcommand(
            "diff", "Print the changes between two files, by object and field");
        arguments.add_option("FILE", files_, "The old file and the new one, binary or text")
            ->required()
            ->type_name("");
        arguments.add_flag("--exit-code", reports_changes_, "Exit with 3 if there are changes");
        arguments.add_flag("--git", is_for_git_, "Take the arguments that git gives a diff driver");
        arguments.callback([this] {
            if (!is_for_git_ && files_.size() != 2) {
                throw CLI::ValidationError{"FILE", "give two files"};
            }
        });
        return arguments;
    }

    [[nodiscard]] status run(const keel::limits& limits) const override {
        if (is_for_git_) {
            return report(print(text_for_git(limits)));
        }
        const keel::result<std::string> lines =
            compare(files_[0], files_[0], files_[1], files_[1], limits);
        const status printed = report(lines.and_then(print));
        return printed == status::success && reports_changes_ && !lines->empty()
                   ? status::difference
                   : printed;
    }

private:
    static keel::result<std::string>
    compare(const std::string& old_path, const std::string& old_name, const std::string& new_path,
            const std::string& new_name, const keel::limits& limits) {
        version_file before;
        version_file after;
        return before.read(old_path, old_name, true, limits)
            .and_then([&] { return after.read(new_path, new_name, true, limits); })
            .and_then(
                [&] { return merging::diff_files(before.contents(), after.contents(), limits); });
    }

    /// Git gives a path; then a file, a hash and a mode for each side; and then a new path if the
    /// file was renamed. For an unmerged file it gives only the path. It would give up on all other
    /// files if this failed, so an error is part of the text.
    [[nodiscard]] std::string text_for_git(const keel::limits& limits) const {
        constexpr std::size_t usual_count = 7;
        if (files_.size() < usual_count) {
            return "* Unmerged path " + escaped(files_[0]) + "\n";
        }
        const std::string old_name = "a/" + files_[0];
        const std::string new_name = "b/" + files_[files_.size() > usual_count ? usual_count : 0];
        const keel::result<std::string> lines =
            compare(files_[1], old_name, files_[4], new_name, limits);
        return keel::detail::concatenate(
            {"keel diff ", escaped(old_name), " ", escaped(new_name), "\n",
             lines ? *lines : escaped(message_for_user(lines.error())) + "\n"});
    }

    std::vector<std::string> files_;
    bool reports_changes_ = false;
    bool is_for_git_ = false;
};

} // namespace tool
