#pragma once

// What a merge does with texts as lines.

#include "sides.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tool::merging {

/// One text with git's conflict markers around the lines in which two differ. Each ends a line.
std::string mark_conflicts(std::string_view with_ours, std::string_view with_theirs,
                           std::size_t marker_size);

/// Merges texts line by line, unless both branches have changed one line.
std::optional<std::string> merge_lines(const three<std::string_view>& texts);

/// Gives a text that keel has printed the byte order mark and the line ends of the versions, or of
/// the branch that has changed those. A version without a text has no say.
std::string in_style_of(std::string text, const three<std::optional<std::string_view>>& versions);

} // namespace tool::merging
