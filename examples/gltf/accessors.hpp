#pragma once

#include "scene.hpp"
#include "source.hpp"
#include "verdict.hpp"

#include <cstdint>
#include <map>

namespace gltf {

/// Unpacks glTF's accessors, whatever their layout, into tight arrays. Each is unpacked once, and
/// all who ask for it share the one array.
class Accessors {
public:
    Accessors(const tinygltf::Model& model, Verdict& verdict) : model_(model), verdict_(verdict) {}

    /// Normalised integers become fractions, and others keep their value.
    Elements elements(int accessor);

    keel::shared_array<std::uint32_t> indices(int accessor);

private:
    const tinygltf::Model& model_;
    Verdict& verdict_;
    std::map<int, Elements> elements_;
    std::map<int, keel::shared_array<std::uint32_t>> indices_;
};

} // namespace gltf
