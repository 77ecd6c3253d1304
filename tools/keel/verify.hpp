#pragma once

#include "command.hpp"
#include "console.hpp"
#include "escaping.hpp"
#include "file_set.hpp"
#include "input.hpp"
#include "link_map.hpp"
#include "progress_bar.hpp"
#include "reference_checker.hpp"

#include <keel/core/text.hpp>
#include <keel/format/frame.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tool {

/// `keel verify` reads all of each file, stream, folder or pack, and says whether it is sound and
/// whether its links and instances lead anywhere.
class verify_command final : public command {
public:
    CLI::App& declare(CLI::App& program) override {
        CLI::App& arguments = *program.add_subcommand(
            "verify", "Check that files are sound, with their links and prefabs");
        arguments
            .add_option("FILE", files_,
                        "Binary files, text files, message streams, folders or packs")
            ->required()
            ->type_name("");
        declare_others(arguments, others_);
        return arguments;
    }

    /// A bad file does not stop the rest from being checked.
    [[nodiscard]] status run(const keel::limits& limits) const override {
        status worst = status::success;
        for (const std::string& file : files_) {
            const std::filesystem::path path = path_of(file);
            std::vector<keel::error> problems;
            const keel::result<std::string> summary =
                keel::detail::naming_file(check(path, limits, problems), path);
            if (!summary) {
                problems.push_back(summary.error());
            }
            if (!problems.empty()) {
                for (const keel::error& each : problems) {
                    worst = report(each);
                }
            } else if (const auto printed = print(escaped(file) + ": ok, " + *summary + "\n");
                       !printed) {
                return report(printed);
            }
        }
        return worst;
    }

private:
    // Each check gives a summary, such as "text, 3 objects".

    keel::result<std::string> check(const std::filesystem::path& path, const keel::limits& limits,
                                    std::vector<keel::error>& problems) const {
        file_set files{limits};
        if (const keel::result<void> added = files.add_others(others_); !added) {
            return added.error();
        }
        if (const file_start start = peek(path); !is_folder(path) && !start.is_pack()) {
            return start.is_stream() ? check_stream(path, limits)
                                     : check_file(path, files, problems);
        }
        const keel::result<std::string> summary =
            is_folder(path) ? std::string{} : check_pack(path, limits);
        return summary.and_then([&](const std::string&) { return files.open(path); })
            .transform([&] {
                problems = reference_checker{files}.check_all();
                return files.folder() != nullptr ? "folder, " + counted(files.keys.size(), "file")
                                                 : *summary;
            });
    }

    static std::string counted(std::size_t count, std::string_view noun) {
        return keel::detail::concatenate({count, " ", noun, count == 1 ? "" : "s"});
    }

    /// Its links and instances are checked only if there are sources to look them up in.
    keel::result<std::string> check_file(const std::filesystem::path& path, const file_set& files,
                                         std::vector<keel::error>& problems) const {
        return read_input(path, files.limits()).transform([&](const input& file) {
            for (std::string& each : others_.empty()
                                         ? std::vector<std::string>{}
                                         : reference_checker{files}.check(file.contents, {})) {
                problems.push_back(
                    keel::detail::with_file({keel::errc::bad_value, std::move(each)}, path));
            }
            std::size_t instances = 0;
            std::size_t links = 0;
            const link_map map{file.contents};
            for (const reference& each : map.references) {
                instances += each.kind == reference_kind::prefab ? 1U : 0U;
                links += each.names_object() ? 1U : 0U;
            }
            const bool is_unchecked = others_.empty() && instances + links != 0;
            return keel::detail::concatenate(
                {file.kind == form::text ? "text, " : "binary, ",
                 counted(file.contents.objects().size(), "object"),
                 instances != 0 ? ", " + counted(instances, "instance") : "",
                 links != 0 ? ", " + counted(links, "link") : "",
                 is_unchecked ? " (not followed; add --with FOLDER)" : ""});
        });
    }

    static keel::result<std::string> check_pack(const std::filesystem::path& path,
                                                const keel::limits& limits) {
        progress_bar bar{"verifying"};
        const auto show = [&](keel::progress now) {
            bar.show(now.done, now.total);
            return true;
        };
        return open_pack(path, limits).and_then([&](const keel::pack& source) {
            return source.validate(show).transform([&] {
                const std::size_t count = source.entries().size();
                return keel::detail::concatenate(
                    {"pack, ", count, count == 1 ? " entry" : " entries"});
            });
        });
    }

    /// It has only one message in memory at a time.
    static keel::result<std::string> check_stream(const std::filesystem::path& path,
                                                  const keel::limits& limits) {
        keel::result<keel::file_source> source = keel::file_source::open(path);
        if (!source) {
            return source.error();
        }
        const keel::catalog none;
        keel::reader messages{none, *source, {.unknown = keel::unknown::skip, .limits = limits}};
        std::uint64_t count = 0;
        keel::result<void> skipped = messages.skip();
        for (; skipped; skipped = messages.skip()) {
            ++count;
        }
        if (skipped.error().code() == keel::errc::no_message) {
            return keel::detail::concatenate({"stream, ", count, " messages"});
        }
        return in_message(count + 1, skipped.error());
    }

    /// Adds the message's number to an error. In a file, a partial message is damage.
    static keel::error in_message(std::uint64_t number, const keel::error& cause) {
        keel::error failure = cause;
        if (cause.code() == keel::errc::partial_message) {
            failure = keel::detail::damaged_at(cause.offset().value_or(0),
                                               "it is cut short, or has stray bytes at its end");
        }
        failure.set_path(keel::detail::concatenate(
            {"message ", number, cause.path().empty() ? "" : ", ", cause.path()}));
        return failure;
    }

    std::vector<std::string> files_;
    std::vector<std::string> others_;
};

} // namespace tool
