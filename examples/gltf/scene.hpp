#pragma once

#include <keel/fwd.hpp>
#include <keel/object.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// The contents of a glTF file, as keel objects.
//
// What has an identity, because it is shared or pointed at, is an object. The rest are plain
// values. An object takes its fields from a plain struct, which keel reads by itself, so there is
// no code here to save or load anything.

namespace gltf {

using Vec3 = std::array<float, 3>;
using Vec4 = std::array<float, 4>;
using Matrix = std::array<float, 16>; // by columns

/// Elements of `width` numbers each, end to end. Copies share the numbers, and do so again after a
/// load.
struct Elements {
    std::uint32_t width = 1;
    keel::shared_array<float> numbers;
};

struct ItemData {
    std::string name;
};

/// The parent of every object here.
class Item : public keel::object<Item, ItemData> {};

// Materials and meshes

struct ImageData {
    std::string uri; // empty for an embedded image; pixels are not imported
};
class Image : public keel::object<Image, Item, ImageData> {};

/// Enums are saved by name, so enumerators can be added and reordered without breaking a file.
enum class AlphaMode { opaque, mask, blend };

struct MaterialData {
    Vec4 base_color{1, 1, 1, 1};
    Vec3 emission{};
    float metallic = 1;
    float roughness = 1;
    AlphaMode alpha_mode = AlphaMode::opaque;
    float alpha_cutoff = 0.5F;
    bool double_sided = false;
    std::map<std::string, keel::ref<Image>> images; // by use, as in "normal"
};
class Material : public keel::object<Material, Item, MaterialData> {};

enum class Topology { points, lines, line_loop, line_strip, triangles, strip, fan };

/// Vertex arrays by glTF's names for them, as in "POSITION".
using Attributes = std::map<std::string, Elements>;

struct Primitive {
    Topology topology = Topology::triangles;
    Attributes attributes;
    std::vector<Attributes> morph_targets;
    keel::shared_array<std::uint32_t> indices;
    keel::ref<Material> material;
};

struct MeshData {
    std::vector<Primitive> primitives;
    std::vector<float> morph_weights;
};
class Mesh : public keel::object<Mesh, Item, MeshData> {};

// Lights and cameras. A `ref<Light>` to a SpotLight loads as a SpotLight.

struct LightData {
    Vec3 color{1, 1, 1};
    float intensity = 1;
};
class Light : public keel::object<Light, Item, LightData> {};

class DirectionalLight : public keel::object<DirectionalLight, Light> {};

struct PointLightData {
    std::optional<float> range;
};
class PointLight : public keel::object<PointLight, Light, PointLightData> {};

struct SpotLightData {
    float inner_angle = 0;
    float outer_angle = 0;
};
class SpotLight : public keel::object<SpotLight, PointLight, SpotLightData> {};

struct CameraData {
    float near_plane = 0;
    std::optional<float> far_plane;
};
class Camera : public keel::object<Camera, Item, CameraData> {};

struct PerspectiveData {
    float vertical_angle = 0;
    std::optional<float> aspect_ratio;
};
class PerspectiveCamera : public keel::object<PerspectiveCamera, Camera, PerspectiveData> {};

struct OrthographicData {
    float half_width = 0;
    float half_height = 0;
};
class OrthographicCamera : public keel::object<OrthographicCamera, Camera, OrthographicData> {};

// The hierarchy. A `ref` owns and a `weak` only knows: each link back up the tree is weak, so that
// dropping the document frees everything.

class Node;

struct SkinData {
    std::vector<keel::weak<Node>> joints; // a joint may own the node that owns this skin
    keel::weak<Node> skeleton;
    Elements inverse_bind_matrices;
};
class Skin : public keel::object<Skin, Item, SkinData> {};

struct Pose {
    Vec3 translation{};
    Vec4 rotation{0, 0, 0, 1};
    Vec3 scale{1, 1, 1};
};

struct NodeData {
    std::variant<Pose, Matrix> transform;
    keel::weak<Node> parent;
    std::vector<keel::ref<Node>> children;
    keel::ref<Mesh> mesh;
    std::vector<float> morph_weights;
    keel::ref<Skin> skin;
    keel::ref<Light> light;
    keel::ref<Camera> camera;
};
class Node : public keel::object<Node, Item, NodeData> {};

struct SceneData {
    std::vector<keel::ref<Node>> roots;
};
class Scene : public keel::object<Scene, Item, SceneData> {};

// Animations

enum class Interpolation { linear, step, cubic_spline };

struct Channel {
    keel::weak<Node> target; // may be empty
    std::string property;    // "rotation", or a JSON pointer such as "/cameras/0/perspective/yfov"
    Interpolation interpolation = Interpolation::linear;
    Elements times;
    Elements values;
};

struct AnimationData {
    std::vector<Channel> channels;
};
class Animation : public keel::object<Animation, Item, AnimationData> {};

/// All that a file holds, used or not, in the file's order. What is saved need not be an object.
struct Document {
    std::vector<keel::ref<Image>> images;
    std::vector<keel::ref<Material>> materials;
    std::vector<keel::ref<Mesh>> meshes;
    std::vector<keel::ref<Light>> lights;
    std::vector<keel::ref<Camera>> cameras;
    std::vector<keel::ref<Node>> nodes;
    std::vector<keel::ref<Skin>> skins;
    std::vector<keel::ref<Animation>> animations;
    std::vector<keel::ref<Scene>> scenes;
    keel::ref<Scene> default_scene;
};

/// The classes above, for `keel::save` and `keel::load`.
const keel::catalog& types();

} // namespace gltf
