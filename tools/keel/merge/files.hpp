#pragma once

// Compares and merges whole files in memory, without the classes that made them. This is all that
// the commands see of the folder. docs/command.md has the rules.

#include <keel/codec/limits.hpp>
#include <keel/core/result.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tool::merging {

/// One file. Its bytes must outlive the call, and are empty if there is no such file.
struct source {
    /// For errors.
    std::string name;
    std::string_view bytes;
    bool is_text = false;
};

/// A line for each change from one file to the other. Names and values in it are printable.
keel::result<std::string> diff_files(const source& before, const source& after,
                                     const keel::limits& limits);

/// Who gets its way in a clash.
enum class favour : std::uint8_t { neither, ours, theirs };

struct merge_options {
    bool wants_text = true;
    favour favoured = favour::neither;
    /// The length of a conflict marker.
    std::size_t marker_size = 7;
    keel::limits limits = {};
    /// The folders in which the keys of prefabs may start, the likeliest first.
    std::vector<std::filesystem::path> folders = {};
};

struct merged_file {
    /// If there are clashes and neither side is favoured, a text has conflict markers, and a binary
    /// file has our side of each. Otherwise the file loads.
    std::string bytes;
    /// For such a binary file: the same merge with their side of each clash.
    std::string with_theirs = {};
    /// A line for each clash. It may hold any characters.
    std::vector<std::string> clashes = {};
    /// The keys of the prefabs that were needed to check a `$removed`, and were not found.
    std::vector<std::string> missing_prefabs = {};
};

/// Merges the base, ours and theirs. Only the base may be missing.
keel::result<merged_file> merge_files(const std::array<source, 3>& files,
                                      const merge_options& options);

} // namespace tool::merging
