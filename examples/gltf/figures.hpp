#pragma once

#include "scene.hpp"

#include <filesystem>
#include <string>

namespace gltf {

/// Two tab-separated lines: the names of the columns, then what the document has of each. The first
/// column is the name of `file`, after its folder if that is named for it: `fox/fox.gltf`.
std::string table_of_figures(const std::filesystem::path& file, const Document& document);

} // namespace gltf
