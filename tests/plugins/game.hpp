#pragma once

#include <keel/object.hpp>
#include <keel/reflect.hpp>
#include <keel/signal.hpp>

#include <string>
#include <vector>

// The classes that every program and plugin here is built with.

namespace game {

class Node;

struct NodeData {
    std::string name;
    keel::weak<Node> parent;
    std::vector<keel::ref<Node>> children;
};
class Node : public keel::object<Node, NodeData> {};

class Glowing : public keel::facet<Glowing> {
public:
    [[nodiscard]] virtual int brightness() const = 0;
};

class Solid : public keel::facet<Solid> {};

class Light : public keel::object<Light, Node, Glowing> {
public:
    [[nodiscard]] int brightness() const override { return 60; }
};

class Mesh : public keel::object<Mesh, Node, Solid> {
public:
    keel::signal<float> struck;
    double heat = 0;

    void warm(double degrees) { heat += degrees; }

    friend constexpr auto describe(keel::tag<Mesh>) {
        return keel::members(keel::member<&Mesh::struck>(), keel::member<&Mesh::warm>(),
                             keel::member<&Mesh::heat>().transient());
    }
};

/// A node named "level" that owns `child`, and is its parent.
inline keel::ref<Node> level_with(const keel::ref<Node>& child) {
    auto level = keel::make<Node>();
    level->name = "level";
    level->children.push_back(child);
    child->parent = level;
    return level;
}

} // namespace game
