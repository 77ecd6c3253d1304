#pragma once

#include "game.hpp"

#include <keel/fwd.hpp>

#include <cstddef>

namespace game {

/// What the casts of one module make of an object.
struct Casts {
    Light* light;
    Mesh* mesh;
    Glowing* glowing;
    Solid* solid;
};

/// All that the plugin offers. Each function runs the plugin's own copy of keel.
class Plugin {
public:
    [[nodiscard]] virtual const keel::catalog& types() const = 0;

    [[nodiscard]] virtual keel::ref<Node> make_light() const = 0;
    [[nodiscard]] virtual keel::ref<Node> make_laser_level() const = 0;
    [[nodiscard]] virtual Casts cast(Node* node) const = 0;
    [[nodiscard]] virtual Node* node_of(Glowing* facet) const = 0;

    /// Of the class Secret in the plugin's unnamed namespace, which has the facet Hidden there.
    [[nodiscard]] virtual keel::ref<Node> make_secret() const = 0;
    [[nodiscard]] virtual bool is_secret(const Node& node) const = 0;
    [[nodiscard]] virtual bool is_hidden(const Node& node) const = 0;

    [[nodiscard]] virtual keel::weak<Node> observe(const keel::ref<Node>& node) const = 0;
    [[nodiscard]] virtual keel::ref<Node> lock(const keel::weak<Node>& node) const = 0;
    virtual void release(keel::ref<Node>& node) const = 0;
    virtual void release(keel::weak<Node>& node) const = 0;

    [[nodiscard]] virtual std::size_t live_objects() const = 0;

protected:
    ~Plugin() = default;
};

} // namespace game

extern "C" [[gnu::visibility("default")]] const game::Plugin* game_plugin();
