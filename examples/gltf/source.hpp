#pragma once

#include <keel/core/result.hpp>

#include <tiny_gltf.h>

#include <filesystem>

namespace gltf {

/// What tinygltf gives for an index that the file leaves out.
inline constexpr int absent = -1;

/// Parses a .gltf or .glb file, told apart by content, and reads its buffers but not its images.
/// The indices in the model are not yet known to be in range.
keel::result<tinygltf::Model> read_source(const std::filesystem::path& path);

} // namespace gltf
