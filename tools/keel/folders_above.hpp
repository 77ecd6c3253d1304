#pragma once

#include "command.hpp"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <system_error>
#include <vector>

namespace tool {

/// The folders that hold each file, from its own up to the top of its repository. Nothing says
/// which of them the game mounts.
inline std::vector<std::filesystem::path> folders_above(std::initializer_list<std::string> files) {
    std::vector<std::filesystem::path> all;
    std::error_code ignored;
    for (const std::string& file : files) {
        std::filesystem::path folder =
            std::filesystem::absolute(path_of(file), ignored).lexically_normal();
        while (folder.has_relative_path() && !std::filesystem::exists(folder / ".git", ignored)) {
            folder = folder.parent_path();
            if (std::ranges::find(all, folder) == all.end()) {
                all.push_back(folder);
            }
        }
    }
    return all;
}

} // namespace tool
