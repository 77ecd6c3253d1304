#pragma once

#include "command.hpp"
#include "console.hpp"
#include "escaping.hpp"
#include "file_set.hpp"
#include "folder_changes.hpp"
#include "key_rewriter.hpp"
#include "link_map.hpp"
#include "move_plan.hpp"
#include "redirect_list.hpp"

#include <keel/core/span_of.hpp>
#include <keel/core/text.hpp>
#include <keel/pack/redirects.hpp>

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace tool {

/// `keel mv` renames a file or a folder, rewrites the keys that name it, and leaves a redirect.
class mv_command final : public command {
public:
    CLI::App& declare(CLI::App& program) override {
        CLI::App& arguments =
            *program.add_subcommand("mv", "Rename a file, and rewrite the keys that name it");
        arguments
            .add_option("KEYS", words_,
                        "[FOLDER] OLD NEW: two keys, below FOLDER or the working folder")
            ->required()
            ->expected(2, 3)
            ->type_name("");
        arguments.add_flag("-n,--dry-run", is_dry_run_, "Only say what it would do");
        return arguments;
    }

    [[nodiscard]] status run(const keel::limits& limits) const override {
        const std::filesystem::path root = words_.size() == 3 ? path_of(words_[0]) : ".";
        file_set files{limits};
        return report(
            keel::folder::open(root)
                .and_then([&](const keel::folder&) { return files.open(root); })
                .and_then(
                    [&] { return list_renames(files, root, words_.end()[-2], words_.back()); })
                .and_then([&](const key_map& renames) { return move(files, root, renames); }));
    }

private:
    /// A file whose contents change.
    struct rewrite {
        /// After the move.
        std::string key;
        keel::byte_buffer old_bytes;
        keel::byte_buffer new_bytes;
    };

    /// All that is to be written, and what to tell the user.
    struct plan {
        std::vector<rewrite> rewrites;
        std::optional<keel::byte_buffer> old_redirects;
        keel::byte_buffer new_redirects;
        std::vector<std::string> unsure;
    };

    [[nodiscard]] keel::result<void> move(const file_set& files, const std::filesystem::path& root,
                                          const key_map& renames) const {
        plan made;
        keel::result<void> done =
            check_symbolic_links(files, root, renames)
                .and_then([&] { return check_new_keys(files, root, renames); })
                .and_then([&] {
                    return words_.size() == 2 ? check_root(files, renames) : keel::result<void>{};
                })
                .and_then([&] { return plan_rewrites(files, renames, made); })
                .and_then([&] { return plan_redirects(files, renames, made); })
                .and_then([&] {
                    return is_dry_run_ ? keel::result<void>{} : carry_out(root, renames, made);
                });
        if (!done) {
            return done;
        }
        std::string lines;
        for (const auto& [from, to] : renames) {
            lines += keel::detail::concatenate({escaped(from), " -> ", escaped(to), "\n"});
        }
        for (const rewrite& each : made.rewrites) {
            lines += keel::detail::concatenate({escaped(each.key), ": rewritten\n"});
        }
        for (const std::string& key : made.unsure) {
            complain(key +
                     ": it may still have an old key, in a value whose type it does not give; "
                     "the redirect keeps that working");
        }
        return print(lines);
    }

    /// With no FOLDER, the user may have given paths from above the folder that keys start in. Then
    /// some file names only the end of an old key.
    static keel::result<void> check_root(const file_set& files, const key_map& renames) {
        key_map by_ending;
        for (const auto& each : renames) {
            const std::string& key = each.first;
            for (std::size_t slash = key.find('/'); slash != std::string::npos;
                 slash = key.find('/', slash + 1)) {
                by_ending[key.substr(slash + 1)] = key;
            }
        }
        for (const std::string& key : by_ending.empty() ? std::vector<std::string>{} : files.keys) {
            const keel::result<std::optional<keel::document>> contents = files.load(key);
            if (!contents || !*contents) {
                continue;
            }
            const link_map map{**contents};
            for (const reference& each : map.references) {
                if (const auto found = by_ending.find(each.key());
                    found != by_ending.end() && !files.has(found->first)) {
                    const auto& [ending, whole] = *found;
                    return cannot_move(whole, {key, " calls it \"", ending,
                                               "\", so keys start in another folder; use keel mv ",
                                               whole.substr(0, whole.size() - ending.size() - 1),
                                               " ", ending, " NEW"});
                }
            }
        }
        return {};
    }

    static keel::result<void> plan_rewrites(const file_set& files, const key_map& renames,
                                            plan& made) {
        key_rewriter rewriter{renames, files};
        // Symbolic links may give one file several keys.
        std::set<std::filesystem::path> seen;
        for (const std::string& key : files.keys) {
            const keel::result<keel::file_path> path = files.folder()->find(key);
            if (path && !seen.insert(path->native()).second) {
                continue;
            }
            keel::result<std::optional<file_set::candidate>> file = files.read(key);
            if (file && !*file) {
                continue;
            }
            keel::result<key_rewriter::outcome> changed =
                file ? rewriter.rewrite(**file) : file.error();
            if (!changed) {
                return files.about(key, changed.error());
            }
            const auto moved = renames.find(key);
            const std::string& new_key = moved != renames.end() ? moved->second : key;
            if (changed->is_unsure) {
                made.unsure.push_back(new_key);
            }
            if (changed->bytes) {
                if (keel::result<void> may = folder_changes::check_writable(path->native()); !may) {
                    return may;
                }
                made.rewrites.push_back(
                    {new_key, std::move((*file)->bytes), std::move(*changed->bytes)});
            }
        }
        return {};
    }

    static keel::result<void> plan_redirects(const file_set& files, const key_map& renames,
                                             plan& made) {
        keel::result<keel::byte_buffer> old = files.folder()->read(keel::redirects_key);
        if (old) {
            made.old_redirects = std::move(*old);
        } else if (old.error().code() != keel::errc::file_not_found) {
            return old.error();
        }
        const std::string text = with_renames(
            made.old_redirects ? as_text(*made.old_redirects) : "", renames, files.sources);
        made.new_redirects = keel::byte_buffer{std::as_bytes(keel::detail::span_of(text))};
        return {};
    }

    /// The redirects come first. They have no effect until their files have moved, and then both
    /// keys work. So the folder still loads if the process is killed among the rewrites.
    static keel::result<void> carry_out(const std::filesystem::path& root, const key_map& renames,
                                        const plan& made) {
        folder_changes changes;
        keel::result<void> done =
            changes.write(root / keel::redirects_key, made.new_redirects,
                          made.old_redirects ? &*made.old_redirects : nullptr);
        for (const auto& [from, to] : renames) {
            done = done ? changes.move(root / path_of(from), root / path_of(to)) : done;
        }
        for (const rewrite& each : made.rewrites) {
            done = done ? changes.write(root / path_of(each.key), each.new_bytes, &each.old_bytes)
                        : done;
        }
        if (!done) {
            static_cast<void>(report(changes.roll_back()));
            return done;
        }
        changes.commit();
        for (const auto& each : renames) {
            remove_empty_folders(root, path_of(each.first).parent_path());
        }
        return {};
    }

    static void remove_empty_folders(const std::filesystem::path& root,
                                     std::filesystem::path folder) {
        std::error_code ignored;
        while (!folder.empty() && std::filesystem::remove(root / folder, ignored)) {
            folder = folder.parent_path();
        }
    }

    std::vector<std::string> words_;
    bool is_dry_run_ = false;
};

} // namespace tool
