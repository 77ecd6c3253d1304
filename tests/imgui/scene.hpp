#pragma once

// The classes that the tests of the panel and of the outliner share.

#include "imgui/screen.hpp"
#include "support/no_leaks.hpp"

#include <keel/imgui.hpp>

#include <array>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace imgui_test {

struct Vec3 {
    float x = 0, y = 0, z = 0;
    bool operator==(const Vec3&) const = default;
};

struct Sphere {
    float radius = 1;
};

struct Item {
    std::string name;
    int count = 1;
};

struct Texture {};

struct Units {
    std::string_view name;
};

enum class Mood { calm, angry, sleepy };
enum class Access : std::uint64_t { none = 0, read = 1, write = 2, run = 4, top = 1ULL << 63U };

constexpr auto describe(keel::tag<Access>) {
    return keel::as_flags;
}

class Node;

struct NodeData {
    std::string name;
    std::vector<keel::ref<Node>> children;
};

class Node : public keel::object<Node, NodeData> {};

class Lamp : public keel::object<Lamp, Node> {
public:
    float speed = 1;
    std::string locked;
    std::string heard;

    void play(std::string_view sound, double volume) {
        heard += std::string{sound} + (volume > 0.5 ? "!" : ".");
    }

    friend constexpr auto describe(keel::tag<Lamp>) {
        return keel::members(keel::member<&Lamp::speed>().range(0, 10),
                             keel::member<&Lamp::locked>(),
                             keel::member<&Lamp::heard>().transient(), keel::member<&Lamp::play>());
    }
};

class Door : public keel::object<Door, Node> {
public:
    float speed = 90;
    bool locked = false;
    Vec3 position;
    Mood mood = Mood::calm;
    Access access = Access::read;
    std::optional<int> timer;
    std::variant<Vec3, Sphere, std::string> shape;
    keel::ref<Node> part;
    keel::weak<Lamp> light;
    keel::asset<Texture> skin;
    int serial = 7;
    int uses = 0;
    keel::signal<float> opened;

    keel::result<float> open(float seconds) {
        if (locked) {
            return keel::error{keel::errc::bad_value, "it is 100%s ##locked"};
        }
        position.z += seconds;
        opened(seconds);
        return position.z;
    }

    void slam() { position.z = -1; }

    friend constexpr auto describe(keel::tag<Door>) {
        return keel::members(
            keel::member<&Door::speed>("100%s ##fast").range(0, 360).with(Units{"deg/s"}),
            keel::member<&Door::locked>(), keel::member<&Door::position>(),
            keel::member<&Door::mood>(), keel::member<&Door::access>(),
            keel::member<&Door::timer>(), keel::member<&Door::shape>(), keel::member<&Door::part>(),
            keel::member<&Door::light>(), keel::member<&Door::skin>(),
            keel::member<&Door::serial>().with(keel::read_only),
            keel::member<&Door::uses>().transient(), keel::member<&Door::opened>(),
            keel::member<&Door::open>("Swing for so many seconds"), keel::member<&Door::slam>());
    }
};

/// Its list of lamps is sorted by name, and takes at most `room` of them.
class Rack : public keel::object<Rack> {
public:
    std::size_t room = 100;

    [[nodiscard]] const std::vector<keel::ref<Lamp>>& lamps() const { return lamps_; }
    keel::result<void> set_lamps(std::vector<keel::ref<Lamp>> given);

    friend constexpr auto describe(keel::tag<Rack>) {
        return keel::members(keel::property<&Rack::lamps, &Rack::set_lamps>("lamps"),
                             keel::rest_transient);
    }

private:
    std::vector<keel::ref<Lamp>> lamps_;
};

/// It counts how often its fields are read.
struct Counted {
    static inline int reads = 0;
    int stored = 0;

    [[nodiscard]] int amount() const { return ++reads, stored; }
    void set_amount(int given) { stored = given; }

    friend constexpr auto describe(keel::tag<Counted>) {
        return keel::members(keel::property<&Counted::amount, &Counted::set_amount>("amount"),
                             keel::rest_transient);
    }
};

struct Pocket {
    keel::ref<Node> held;
};

struct ChestData {
    std::vector<Item> items;
    std::map<std::string, int> stock;
    std::set<int> marks;
    std::multimap<int, int> repeated;
    std::list<int> chain;
    std::vector<bool> bits;
    std::array<int, 2> pair{};
    std::vector<Counted> counted;
    std::vector<Pocket> pockets;
    std::map<std::string, keel::ref<Node>> named;
    keel::ref<Rack> rack;
};

class Chest : public keel::object<Chest, Node, ChestData> {};

const keel::catalog& types();

template <class T>
keel::cursor at(T& target) {
    return keel::inspect(types(), target);
}

/// A level with a history, and a screen to show it on.
struct scene : support::no_leaks {
    keel::ref<Node> level = keel::make<Node>();
    keel::history edits{types(), level};
    keel::imgui::options options{.history = &edits};
    std::vector<keel::cursor> selected;
    screen ui;

    template <class T>
    keel::ref<T> add(const std::string& name, Node* parent = nullptr) {
        keel::ref<T> made = keel::make<T>();
        made->name = name;
        (parent != nullptr ? *parent : *level).children.push_back(made);
        return made;
    }

    /// Forgets the steps so far, and shows a panel of these.
    template <class... Targets>
    void show(Targets&... targets) {
        selected = {at(targets)...};
        edits.clear().value();
        ui.show([this] { return keel::imgui::inspect(selected, options); });
    }

    void undo() {
        edits.undo().value();
        ui.run();
    }
};

} // namespace imgui_test
