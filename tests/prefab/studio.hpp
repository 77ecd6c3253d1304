#pragma once

// Classes with every kind of field, and a folder of prefabs with its cache.

#include "support/no_leaks.hpp"
#include "support/results.hpp"
#include "support/saving.hpp"
#include "support/texts.hpp"

#include <keel/json.hpp>
#include <keel/keel.hpp>

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace studio {

struct Vec3 {
    float x = 0;
    float y = 0;
    float z = 0;
};

struct Sphere {
    float radius = 1;
};

enum class Color { brown, red, green };

class Node;
using node = keel::ref<Node>;

struct Slot {
    int count = 0;
    keel::weak<Node> user;
};

struct NodeData {
    std::string name;
    int health = 10;
    float speed = 1;
    bool is_locked = false;
    Color color = Color::brown;
    Vec3 position;
    std::array<int, 3> corners{};
    std::vector<int> path;
    std::set<std::string> tags;
    std::map<std::string, Slot> stock;
    std::optional<Vec3> goal;
    std::variant<Vec3, Sphere> shape;
    keel::shared_array<float> mesh;
    std::vector<node> children;
    node held;
    keel::weak<Node> target;
    std::vector<keel::weak<Node>> enemies;
    keel::asset<Node> next_level;
};

class Node : public keel::object<Node, NodeData> {
public:
    keel::signal<> clicked;
    int loads = 0;
    std::vector<std::string> told;
    std::function<void()> on_next_change;

    void hurt(int amount) { health -= amount; }

    void on_loaded() override { ++loads; }

    void on_changed(std::string_view field) override {
        told.emplace_back(field);
        if (on_next_change) {
            std::exchange(on_next_change, nullptr)();
        }
    }

    friend constexpr auto describe(keel::tag<Node>) {
        return keel::members(keel::member<&Node::clicked>(), keel::member<&Node::hurt>(),
                             keel::rest_transient);
    }
};

/// Its `on_loaded` writes saved fields.
class Spawner : public keel::object<Spawner, Node> {
public:
    void on_loaded() override;
};

const keel::catalog& types();

/// A node whose id is its name.
node make_node(const std::string& name, std::vector<node> children = {});

/// The first node with this name that `root` owns, or null.
node named(const node& root, std::string_view name);

/// The names of a node's children, with spaces between them.
std::string children_of(const node& parent);

/// A text that is equal for graphs with the same values, handles and wires, whatever their ids.
std::string state_of(const node& root);

/// The overrides of an instance, as text.
std::string overrides_of(const node& instance);

/// A folder, and a cache that reads from it.
class project {
public:
    project();

    /// Saves a file. One whose key ends with `.json` is text.
    void save(const std::string& key, const node& root, const keel::save_options& options = {});

    /// Loads a file through the project's cache.
    keel::result<node> try_load(const std::string& key, keel::load_options options = {});
    node load(const std::string& key, keel::load_report* report = nullptr);

    /// Loads a file, changes it, saves it and reloads its key.
    void edit(const std::string& key, const std::function<void(const node&)>& change);

    node instantiate(const std::string& key);

    /// What a save and a load give.
    node reopened(const node& root, const std::string& key = "reopened.json");

    support::no_leaks leaks;
    support::text_folder folder;
    keel::asset_cache assets;
};

} // namespace studio
