#include "scene.hpp"

#include <keel/catalog.hpp>

namespace gltf {

// Each class's saving and loading is compiled where its catalog is built, and only there.
const keel::catalog& types() {
    // Bases come along: SpotLight brings PointLight, Light and Item.
    using classes =
        keel::registry<Image, Material, Mesh, DirectionalLight, SpotLight, PerspectiveCamera,
                       OrthographicCamera, Skin, Node, Scene, Animation>;
    static const keel::catalog catalog{classes{}};
    return catalog;
}

} // namespace gltf
