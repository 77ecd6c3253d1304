#pragma once

#include "command.hpp"
#include "console.hpp"
#include "escaping.hpp"
#include "file_set.hpp"
#include "folders_above.hpp"
#include "input.hpp"
#include "link_map.hpp"
#include "override_keys.hpp"
#include "progress_bar.hpp"
#include "references.hpp"

#include <keel/core/text.hpp>

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace tool {

/// `keel deps` lists the keys that a file names. For a folder or a pack, it does so for each keel
/// file in it.
class deps_command final : public command {
public:
    CLI::App& declare(CLI::App& program) override {
        CLI::App& arguments = *program.add_subcommand(
            "deps", "List the assets, prefabs and linked files that files name");
        arguments.add_option("FILE", file_, "A binary or text file, a folder or a pack")
            ->required()
            ->type_name("");
        arguments.add_flag("-l,--long", is_long_, "Say what names each key, and each link's id");
        return arguments;
    }

    [[nodiscard]] status run(const keel::limits& limits) const override {
        const std::filesystem::path path = path_of(file_);
        if (is_folder(path) || peek(path).is_pack()) {
            return list_all(path, limits);
        }
        return report(read_document(path, limits).and_then([&](const keel::document& contents) {
            return list_one(contents, limits);
        }));
    }

private:
    struct named_keys {
        /// What to print for each thing that the file names, and its key.
        std::map<std::string, std::string> lines;
        /// The keys in overrides of which the prefab does not say whether they are assets.
        std::set<std::string> unsure;
    };

    /// An asset's key is in quotes, and an index is not.
    static bool is_quoted_in(std::string_view name, const std::string& key) {
        return name.find(key + '"') != std::string_view::npos;
    }

    [[nodiscard]] named_keys named_by(const keel::document& contents,
                                      override_keys& overrides) const {
        named_keys named;
        const link_map map{contents};
        for (const reference& each : map.references) {
            if (each.kind != reference_kind::unwire) {
                named.lines.emplace(
                    is_long_ ? keel::detail::concatenate({to_string(each.kind), " ", each.target()})
                             : each.key(),
                    each.key());
            }
        }
        override_keys::for_each_name(contents, [&](std::string_view prefab, std::string_view name) {
            overrides.visit(prefab, name, [&](const std::string& key, bool is_sure) {
                if (is_sure && !key.empty()) {
                    named.lines.emplace(is_long_ ? "asset " + key : key, key);
                } else if (!key.empty() && is_quoted_in(name, key)) {
                    named.unsure.insert(key);
                }
            });
        });
        return named;
    }

    /// Looks for the file's prefabs in the folders above it, the nearest first.
    [[nodiscard]] keel::result<void> list_one(const keel::document& contents,
                                              const keel::limits& limits) const {
        file_set around{limits};
        for (auto folders = folders_above({file_}); !folders.empty(); folders.pop_back()) {
            if (keel::result<keel::folder> opened = keel::folder::open(folders.back())) {
                around.sources.mount(std::move(*opened));
            }
        }
        override_keys overrides{around};
        const named_keys named = named_by(contents, overrides);
        for (const std::string& key : named.unsure) {
            complain(keel::detail::concatenate(
                {file_, ": the key \"", key,
                 "\" in an override may be an asset too; no prefab with that place was found"}));
        }
        std::string lines;
        for (const auto& each : named.lines) {
            lines += escaped(each.first) + "\n";
        }
        return print(lines);
    }

    /// A bad file does not stop the rest from being listed.
    [[nodiscard]] status list_all(const std::filesystem::path& path,
                                  const keel::limits& limits) const {
        file_set files{limits};
        if (const keel::result<void> opened = files.open(path); !opened) {
            return report(opened);
        }
        std::vector<keel::error> failures;
        status worst = report(print(lines_of(files, failures)));
        for (const keel::error& each : failures) {
            worst = report(each);
        }
        return worst;
    }

    /// A line for each key that each file names. A file that cannot be read adds to `failures`.
    std::string lines_of(const file_set& files, std::vector<keel::error>& failures) const {
        progress_bar bar{"reading"};
        override_keys overrides{files};
        std::string lines;
        for (std::size_t number = 0; number < files.keys.size(); ++number) {
            bar.show(number, files.keys.size());
            const std::string& key = files.keys[number];
            const keel::result<std::optional<keel::document>> contents = files.load(key);
            if (!contents) {
                failures.push_back(files.about(key, contents.error()));
            } else if (*contents) {
                const named_keys found = named_by(**contents, overrides);
                for (const auto& [text, named] : found.lines) {
                    const std::string present = files.sources.resolve(named);
                    lines += keel::detail::concatenate(
                        {escaped(key), ": ", escaped(text),
                         present != named ? ": renamed to " + escaped(present) : "",
                         files.has(named) ? "\n" : ": missing\n"});
                }
            }
        }
        return lines;
    }

    std::string file_;
    bool is_long_ = false;
};

} // namespace tool
