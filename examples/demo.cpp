// Builds a small level, saves it, loads it and prints it.

#include <keel/keel.hpp>

#include <iostream>
#include <string>
#include <utility>
#include <vector>

namespace {

// Plain structs need no description.
struct Vec3 {
    float x, y, z;
};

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
    template <class T>
    keel::ref<T> add(std::string child_name, Vec3 place) {
        keel::ref<T> child = keel::make<T>();
        child->name = std::move(child_name);
        child->position = place;
        child->parent = this;
        children.push_back(child);
        return child;
    }
};

struct ModelData {
    keel::shared_array<Vec3> vertices;
};
class Model : public keel::object<Model, Spatial, ModelData> {};

class Usable : public keel::facet<Usable> {
public:
    virtual void use() = 0;
};

// A class with private members describes them.
class Door : public keel::object<Door, Spatial, Usable> {
public:
    void use() override { state_ = is_open() ? State::closed : State::open; }
    [[nodiscard]] bool is_open() const { return state_ == State::open; }

    friend constexpr auto describe(keel::tag<Door>) {
        return keel::members(keel::member<&Door::state_>("Whether one can walk through"));
    }

private:
    enum class State { closed, open };
    State state_ = State::closed;
};

using level_types = keel::registry<Node, Model, Door>;

keel::ref<Node> build_level() {
    const keel::shared_array<Vec3> crate{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    keel::ref<Node> level = keel::make<Node>();
    level->name = "castle";
    const keel::ref<Node> cellar = level->add<Node>("cellar", {0, -3, 0});
    cellar->add<Model>("crate", {1, 0, 2})->vertices = crate;
    cellar->add<Model>("other crate", {3, 0, 2})->vertices = crate;
    level->add<Door>("gate", {0, 0, 10});

    for (const keel::ref<Spatial>& child : level->children) {
        if (const keel::ref<Usable> usable = keel::cast<Usable>(child)) {
            usable->use();
        }
    }
    return level;
}

void print(const Spatial& spatial, const std::string& indent = {}) {
    const auto [x, y, z] = spatial.position;
    std::cout << indent << keel::type_of(spatial).name() << " \"" << spatial.name << "\" at (" << x
              << ", " << y << ", " << z << ")";
    keel::visit<level_types>(
        spatial,
        [](const Door& door) { std::cout << (door.is_open() ? ", open\n" : ", closed\n"); },
        [](const Model& model) {
            std::cout << ", " << model.vertices.size() << " vertices shared by "
                      << model.vertices.use_count() << " models\n";
        },
        [&](const Node& node) {
            std::cout << '\n';
            for (const keel::ref<Spatial>& child : node.children) {
                print(*child, indent + "  ");
            }
        });
}

} // namespace

int main() {
    const keel::catalog types{level_types{}};
    const auto level = keel::save(types, build_level(), "demo.keel").and_then([&] {
        return keel::load<keel::ref<Node>>(types, "demo.keel");
    });
    if (!level) {
        std::cerr << level.error().message() << '\n';
        return 1;
    }
    std::cout << "Saved and loaded demo.keel:\n";
    print(**level);
}
