#pragma once

#include "key_rewriter.hpp"

#include <keel/core/text.hpp>
#include <keel/pack/redirects.hpp>

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

namespace tool {

/// The text of a folder's `keel::redirects_key` after some renames. `text` is the present one,
/// which must be sound, and whose comments stay.
///
/// Each old key leads straight to its file's present key, and no line is left for a key that has
/// its file again. New lines are put in order, so that two branches seldom conflict.
inline std::string with_renames(std::string_view text, const key_map& renames,
                                const keel::mounts& sources) {
    using keel::detail::concatenate;
    const std::string_view line_end = text.find("\r\n") != std::string_view::npos ? "\r\n" : "\n";
    std::set<std::string_view> new_keys;
    for (const auto& each : renames) {
        new_keys.insert(each.second);
    }
    const std::size_t mark = keel::detail::json_tape::start_of(text);
    std::string made{text.empty() ? "# The keys that keel mv has renamed. Keep this file with the "
                                    "others, so that old saves load.\n"
                                  : text.substr(0, mark)};
    text.remove_prefix(mark);
    auto next = renames.begin();
    const auto add_new_lines = [&](const std::string* up_to) {
        for (; next != renames.end() && (up_to == nullptr || next->first < *up_to); ++next) {
            made += concatenate({next->first, " -> ", next->second, line_end});
        }
    };
    while (!text.empty()) {
        std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(line.size() + (line.size() < text.size() ? 1 : 0));
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        const auto parsed = keel::detail::parse_redirects(line).value();
        if (parsed.empty()) {
            made += concatenate({line, line_end});
            continue;
        }
        const auto& [from, to] = parsed[0];
        add_new_lines(&from);
        if (!renames.contains(from) && !new_keys.contains(from)) {
            const auto moved = renames.find(sources.resolve(to));
            made +=
                concatenate({from, " -> ", moved != renames.end() ? moved->second : to, line_end});
        }
    }
    add_new_lines(nullptr);
    return made;
}

} // namespace tool
