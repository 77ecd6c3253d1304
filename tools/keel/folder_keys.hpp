#pragma once

#include <keel/pack/folder.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Which of a folder's files belong to the game.

namespace tool {

/// Whether a name fits a pattern that has at most one `*`, which stands for any text.
inline bool matches(std::string_view name, std::string_view pattern) {
    const std::size_t star = pattern.find('*');
    return star == std::string_view::npos
               ? name == pattern
               : name.size() + 1 >= pattern.size() && name.starts_with(pattern.substr(0, star)) &&
                     name.ends_with(pattern.substr(star + 1));
}

/// Whether it is the temporary file of a save or a pack builder that is running or was killed.
/// keel 0.2.0 named those with numbers alone.
inline bool is_temporary(std::string_view name) {
    return matches(name, ".keel-unfinished-*.tmp") ||
           (matches(name, ".keel-*.tmp") &&
            name.find_first_not_of("0123456789-", name.find('-')) == name.rfind('.'));
}

/// Whether it is a file or a folder of version control, an editor or a desktop.
inline bool belongs_to_a_tool(std::string_view name) {
    constexpr auto patterns = std::to_array<std::string_view>(
        {".git*",     ".hg*",   ".svn",     ".bzr*",     ".jj",         ".p4*",
         ".plastic",  "CVS",    ".vs",      ".vscode",   ".idea",       ".cache",
         ".env",      ".env.*", "*~",       ".*.swp",    ".#*",         ".editorconfig",
         ".DS_Store", "._*",    "__MACOSX", "Thumbs.db", "desktop.ini", ".directory"});
    return std::ranges::any_of(patterns,
                               [name](std::string_view pattern) { return matches(name, pattern); });
}

/// The folder's keys, without temporary files. With `takes_all`, those of tools are among them.
inline keel::result<std::vector<std::string>> keys_to_pack(const keel::folder& source,
                                                           bool takes_all) {
    return source.keys_if([takes_all](std::string_view key) {
        const std::string_view name = key.substr(key.rfind('/') + 1);
        return !is_temporary(name) && (takes_all || !belongs_to_a_tool(name));
    });
}

} // namespace tool
