#pragma once

#include "command.hpp"
#include "console.hpp"
#include "input.hpp"
#include "subprocess.hpp"

#include <keel/json/text_parser.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>

// `keel git-setup` gives all `*.json` files to `keel merge --auto`, since a name does not tell
// whose a file is. Those of other programs are passed back to git.

namespace tool {

/// Whether a file shows that it is keel's. A typed text that is only a bare value does not.
inline bool is_keel_file(std::string_view bytes, const keel::limits& limits) {
    using tape = keel::detail::json_tape;
    if (bytes.starts_with(keel::detail::file_signature) ||
        (has_version(bytes) && bytes.find("\"root\"") != std::string_view::npos)) {
        return true;
    }
    const keel::result<tape> parsed = keel::detail::text_parser::parse(bytes, limits);
    if (!parsed || parsed->find(0, "root") == tape::none) {
        return false;
    }
    for (const tape::node each : parsed->values_in(parsed->find(0, "objects"))) {
        if (parsed->find(each, "$class") != tape::none ||
            parsed->find(each, "$prefab") != tape::none) {
            return true;
        }
    }
    return parsed->find(0, "keel") != tape::none ||
           parsed->find(parsed->find(0, "schema"), "root") != tape::none;
}

/// Whether the base, ours and theirs can all be read, and none of them is keel's.
inline bool are_foreign(const std::array<std::string, 3>& paths, const keel::limits& limits) {
    return std::ranges::all_of(paths, [&](const std::string& each) {
        const keel::result<keel::byte_buffer> bytes = read_any_file(path_of(each), limits);
        return bytes && !is_keel_file(as_text(*bytes), limits);
    });
}

/// Has git merge the lines of the base, ours and theirs. The result replaces ours.
inline status merge_with_git(const std::array<std::string, 3>& paths, std::size_t marker_size) {
    constexpr int most_conflicts = 127;
    const int conflicts =
        run_program({"git", "merge-file", "--marker-size=" + std::to_string(marker_size), "-L",
                     "ours", "-L", "base", "-L", "theirs", "--", paths[1], paths[0], paths[2]});
    if (conflicts < 0 || conflicts > most_conflicts) {
        return report(keel::error{keel::errc::io_failed, "git merge-file has failed"});
    }
    return conflicts == 0 ? status::success : status::difference;
}

} // namespace tool
