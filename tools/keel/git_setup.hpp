#pragma once

#include "command.hpp"
#include "console.hpp"
#include "input.hpp"
#include "subprocess.hpp"

#include <keel/core/span_of.hpp>
#include <keel/io/whole_file.hpp>

#include <algorithm>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace tool {

/// `keel git-setup` makes git merge and compare keel's files with this program.
class git_setup_command final : public command {
public:
    /// `program` is the name that this program was started by.
    explicit git_setup_command(std::string program) : program_(std::move(program)) {}

    CLI::App& declare(CLI::App& program) override {
        CLI::App& arguments = *program.add_subcommand(
            "git-setup", "Make git use keel merge and keel diff in this folder");
        const auto is_one_line = [](const std::string& pattern) {
            return std::string{escaped(pattern) == pattern && !pattern.empty() && pattern[0] != '!'
                                   ? ""
                                   : "a pattern must be printable, and cannot start with !"};
        };
        arguments
            .add_option("PATTERN", patterns_,
                        "The files, as in .gitattributes (default: all of keel's files)")
            ->type_name("")
            ->check(CLI::Validator{is_one_line, ""});
        arguments.add_flag("--global", is_global_, "Define the drivers for all your repositories");
        return arguments;
    }

    [[nodiscard]] status run(const keel::limits& limits) const override {
        return report(define_drivers().and_then([&] { return add_attributes(limits); }));
    }

private:
    /// How a shell can start this program, from any folder.
    [[nodiscard]] std::string shell_name() const {
        std::error_code ignored;
        const std::filesystem::path path = path_of(program_);
        const std::u8string full =
            (path.has_parent_path() ? std::filesystem::absolute(path, ignored) : path)
                .generic_u8string();
        std::string quoted = "'";
        for (const char8_t each : full) {
            quoted +=
                each == u8'\'' ? std::string{"'\\''"} : std::string(1, static_cast<char>(each));
        }
        return full == u8"keel" ? "keel" : quoted + "'";
    }

    [[nodiscard]] keel::result<void> define_drivers() const {
        const std::string self = shell_name();
        std::string in_driver;
        for (const char each : self) {
            in_driver.append(each == '%' ? 2 : 1, each);
        }
        // Git quotes %P itself.
        const std::string driver = in_driver + " merge %O %A %B -o %A --marker-size %L --name=%P";
        // When git merges several bases into one, a clash must not leave
        // conflict markers there, so that step takes one of them whole.
        const std::vector<std::pair<std::string, std::string>> settings{
            {"merge.keel.name", "keel's merge by object and field"},
            {"merge.keel.driver", driver},
            {"merge.keel.recursive", "binary"},
            {"merge.keel-auto.name", "keel's merge for keel's files, and git's for others"},
            {"merge.keel-auto.driver", driver + " --auto"},
            {"merge.keel-auto.recursive", "binary"},
            {"diff.keel.command", self + " diff --git --"},
            {"diff.keel.textconv", self + " dump --git --"}};
        for (const auto& [key, setting] : settings) {
            const int code =
                run_program({"git", "config", is_global_ ? "--global" : "--local", key, setting});
            if (code != 0) {
                return keel::error{keel::errc::io_failed,
                                   code < 0 ? "cannot run git; install it, or add it to the PATH"
                                            : "git config has failed; run this in a repository"};
            }
        }
        return {};
    }

    /// Git's own diff suits text, and shows its comments.
    static std::string line_for(const std::string& pattern) {
        std::string line = pattern;
        if (pattern.find_first_of(" \"") != std::string::npos || pattern[0] == '#') {
            line = "\"";
            for (const char each : pattern) {
                line.append(each == '"' || each == '\\' ? 1 : 0, '\\') += each;
            }
            line += '"';
        }
        return line + (form_named(pattern) == form::text ? " merge=keel" : " merge=keel diff=keel");
    }

    /// Without patterns, a file that names the driver already is left alone: it came with a clone.
    [[nodiscard]] keel::result<void> add_attributes(const keel::limits& limits) const {
        const std::filesystem::path path = ".gitattributes";
        std::string text;
        if (std::error_code ignored; std::filesystem::exists(path, ignored)) {
            const keel::result<keel::byte_buffer> old = read_any_file(path, limits);
            if (!old) {
                return old.error();
            }
            text = as_text(*old);
        }
        const std::string line_end = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
        std::string added;
        const auto add = [&](const std::string& line, std::size_t position) {
            if (("\n" + text).find("\n" + line + line_end) == std::string::npos) {
                text.insert(position, line + line_end);
                added += "Added to .gitattributes, which you should commit: " + line + "\n";
            }
        };
        text += text.empty() || text.ends_with('\n') ? "" : line_end;
        if (patterns_.empty() && !is_global_ && text.find(" merge=keel") == std::string::npos) {
            // A later line wins, so any driver that some JSON files have already stays theirs.
            add("*.json merge=keel-auto", keel::detail::json_tape::start_of(text));
            add(line_for("*.keel"), text.size());
        }
        for (const std::string& each : patterns_) {
            add(line_for(each), text.size());
        }
        const keel::result<void> written =
            added.empty()
                ? keel::result<void>{}
                : keel::detail::write_file(path, std::as_bytes(keel::detail::span_of(text)), {});
        return keel::detail::naming_file(written, path).and_then([&] {
            return print(
                added +
                "Git now merges and compares the files that .gitattributes names with keel.\n");
        });
    }

    std::string program_;
    std::vector<std::string> patterns_;
    bool is_global_ = false;
};

} // namespace tool
