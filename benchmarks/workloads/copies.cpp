// Copies a small tree of objects with `clone`, with a prototype and by hand. Each iteration makes
// one copy and releases it.

#include "harness/row.hpp"

#include <keel/archive.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace bench::copies {

class Node;

struct Transform {
    std::array<float, 3> position{};
    std::array<float, 4> rotation{0, 0, 0, 1};
    std::array<float, 3> scale{1, 1, 1};

    bool operator==(const Transform&) const = default;
};

struct NodeData {
    std::string name;
    Transform transform;
    std::vector<keel::ref<Node>> children;
    keel::weak<Node> parent;
};

class Node : public keel::object<Node, NodeData> {};

namespace {

using keel::ref;

const keel::catalog& types() {
    static const keel::catalog all{keel::registry<Node>{}};
    return all;
}

/// A node has up to four children. Every other name is too long to lie inside its string.
ref<Node> make_tree(std::size_t count) {
    std::vector<ref<Node>> nodes;
    for (std::size_t index = 0; index < count; ++index) {
        const ref<Node> made = keel::make<Node>();
        made->name = (index % 2 == 0 ? "wooden_crate_plank_" : "nail_") + std::to_string(index);
        made->transform.position[0] = static_cast<float>(index);
        if (index != 0) {
            const ref<Node>& parent = nodes[(index - 1) / 4];
            made->parent = parent;
            parent->children.push_back(made);
        }
        nodes.push_back(made);
    }
    return nodes[0];
}

bool is_copy(const Node& copy, const Node& original, const Node* parent) {
    bool is_same = &copy != &original && copy.name == original.name &&
                   copy.transform == original.transform && copy.parent.lock().get() == parent &&
                   copy.children.size() == original.children.size();
    for (std::size_t index = 0; is_same && index < copy.children.size(); ++index) {
        is_same = is_copy(*copy.children[index], *original.children[index], &copy);
    }
    return is_same;
}

/// It knows that it copies a tree of one class, so it needs no map and no virtual call.
ref<Node> copy_by_hand(const Node& original, Node* parent) {
    ref<Node> copy = keel::make<Node>();
    copy->name = original.name;
    copy->transform = original.transform;
    copy->parent = parent;
    copy->children.reserve(original.children.size());
    for (const ref<Node>& child : original.children) {
        copy->children.push_back(copy_by_hand(*child, copy.get()));
    }
    return copy;
}

template <class Copy>
void measure(benchmark::State& state, const Node& original, Copy copy) {
    for ([[maybe_unused]] auto each : state) {
        const ref<Node> made = copy();
        benchmark::DoNotOptimize(made.get());
    }
    verify(is_copy(*copy(), original, nullptr), "the copy differs");
}

loop by_hand(std::size_t count) {
    return [count](benchmark::State& state) {
        const ref<Node> tree = make_tree(count);
        measure(state, *tree, [&] { return copy_by_hand(*tree, nullptr); });
    };
}

row clone_row(std::size_t count) {
    const auto clones = [count](benchmark::State& state) {
        const ref<Node> tree = make_tree(count);
        measure(state, *tree, [&] { return keel::clone(types(), tree).value(); });
    };
    return {.name = "clone " + std::to_string(count),
            .keel = clones,
            .peers = {{"by hand", by_hand(count), at_most(2.5)}}};
}

row spawn_row(std::size_t count) {
    const auto spawns = [count](benchmark::State& state) {
        const ref<Node> tree = make_tree(count);
        const keel::prototype<Node> plan = keel::make_prototype(types(), tree).value();
        measure(state, *tree, [&] { return plan.spawn().value(); });
    };
    return {.name = "spawn " + std::to_string(count),
            .keel = spawns,
            .peers = {{"by hand", by_hand(count), at_most(1.2)}}};
}

const registration rows[]{registration{clone_row(1)},   registration{clone_row(8)},
                          registration{clone_row(200)}, registration{spawn_row(1)},
                          registration{spawn_row(8)},   registration{spawn_row(200)}};

} // namespace
} // namespace bench::copies
