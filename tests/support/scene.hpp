#pragma once

#include <keel/fwd.hpp>
#include <keel/object.hpp>
#include <keel/reflect.hpp>

#include <string>
#include <utility>
#include <vector>

// A small scene graph for the tests of saving and loading.

namespace scene {

struct Vec3 {
    float x, y, z;
    bool operator==(const Vec3&) const = default;
};

struct MeshData {
    keel::shared_array<Vec3> vertices;
    keel::shared_array<Vec3> normals;
};

class Mesh : public keel::object<Mesh, MeshData> {};

class Node;

struct SpatialData {
    std::string name;
    Vec3 position;
    keel::weak<Node> parent;
};

class Spatial : public keel::object<Spatial, SpatialData> {};

struct NodeData {
    std::vector<keel::ref<Spatial>> children;
};

class Node : public keel::object<Node, Spatial, NodeData> {
public:
    /// Makes a child.
    template <class T>
    keel::ref<T> add(std::string child_name = {}) {
        keel::ref<T> child = keel::make<T>();
        child->name = std::move(child_name);
        child->parent = this;
        children.emplace_back(child);
        return child;
    }
};

struct ModelData {
    keel::ref<Mesh> mesh;
};

class Model : public keel::object<Model, Spatial, ModelData> {};

struct UsableData {
    int uses;
    keel::weak<Spatial> last_user;
};

class Usable : public keel::facet<Usable, UsableData> {
public:
    virtual void use() = 0;
};

class Lockable : public keel::facet<Lockable, Usable> {
public:
    keel::ref<Spatial> key;

    friend constexpr auto describe(keel::tag<Lockable>) { return keel::member<&Lockable::key>(); }
};

/// Reaches Usable by two paths.
class Door : public keel::object<Door, Spatial, Usable, Lockable> {
public:
    void use() override {
        ++uses;
        angle_ += 45;
    }

    [[nodiscard]] float angle() const { return angle_; }

private:
    float angle_ = 0;

    friend constexpr auto describe(keel::tag<Door>) { return keel::member<&Door::angle_>(); }
};

/// The classes above. Their codecs are compiled once, in tests/stream/scene_catalog.cpp.
const keel::catalog& types();

} // namespace scene
