#include "plugin.hpp"

#include "laser.hpp"

#include <keel/catalog.hpp>

namespace {

using namespace game;

class Hidden : public keel::facet<Hidden> {};
class Secret : public keel::object<Secret, Node, Hidden> {};

class LaserPlugin final : public Plugin {
public:
    const keel::catalog& types() const override { return types_; }

    keel::ref<Node> make_light() const override { return keel::make<Light>(); }
    keel::ref<Node> make_laser_level() const override { return laser_level(); }

    Casts cast(Node* node) const override {
        return {keel::cast<Light>(node), keel::cast<Mesh>(node), keel::cast<Glowing>(node),
                keel::cast<Solid>(node)};
    }
    Node* node_of(Glowing* facet) const override { return keel::cast<Node>(facet); }

    keel::ref<Node> make_secret() const override { return keel::make<Secret>(); }
    bool is_secret(const Node& node) const override { return keel::is<Secret>(node); }
    bool is_hidden(const Node& node) const override { return keel::is<Hidden>(node); }

    keel::weak<Node> observe(const keel::ref<Node>& node) const override { return node; }
    keel::ref<Node> lock(const keel::weak<Node>& node) const override { return node.lock(); }
    void release(keel::ref<Node>& node) const override { node.reset(); }
    void release(keel::weak<Node>& node) const override { node.reset(); }

    std::size_t live_objects() const override { return keel::live_objects(); }

private:
    keel::catalog types_{keel::registry<Laser>{}};
};

} // namespace

const game::Plugin* game_plugin() {
    static const LaserPlugin plugin;
    return &plugin;
}
