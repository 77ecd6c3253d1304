#pragma once

#include "scene.hpp"

#include <keel/core/result.hpp>

#include <filesystem>

namespace gltf {

/// The contents of a .gltf or .glb file. On an error, no object is left alive.
keel::result<Document> import_document(const std::filesystem::path& path);

} // namespace gltf
