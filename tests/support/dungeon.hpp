#pragma once

#include <keel/fwd.hpp>
#include <keel/object.hpp>
#include <keel/reflect.hpp>
#include <keel/signal.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

// A small game with every kind of field, for the tests that edit living objects.

namespace dungeon {

struct Vec3 {
    float x, y, z;
    bool operator==(const Vec3&) const = default;
};

struct Item {
    std::string name;
    int count = 1;
    int cached = 0;

    friend constexpr auto describe(keel::tag<Item>) {
        return keel::members(keel::member<&Item::name>(), keel::member<&Item::count>(),
                             keel::member<&Item::cached>().transient());
    }
};

/// Saved as its two ends.
struct Shift {
    struct Ends {
        int from, to;
    };

    int start = 0;
    int length = 8;

    friend constexpr auto describe(keel::tag<Shift>) {
        return keel::codec(
            [](const Shift& whole) { return Ends{whole.start, whole.start + whole.length}; },
            [](const Ends& ends) { return Shift{ends.from, ends.to - ends.from}; });
    }
};

enum class Colour { white, red, blue };

/// Notes the hooks that are called.
class Entity : public keel::object<Entity> {
public:
    std::string name;
    Vec3 position{};
    std::vector<keel::ref<Entity>> children;
    keel::weak<Entity> target;
    keel::signal<> triggered;

    int loads = 0;
    /// The names of the changed fields, each followed by a space.
    std::string changes;
    /// The sum of the arguments of `hit`.
    int damage = 0;

    void hit(int amount) { damage += amount; }
    void on_loaded() override { ++loads; }
    void on_changed(std::string_view field) override { changes.append(field).append(" "); }

    /// Makes a child.
    template <class T = Entity>
    keel::ref<T> add(std::string child_name) {
        keel::ref<T> child = keel::make<T>();
        child->name = std::move(child_name);
        children.emplace_back(child);
        return child;
    }

    friend constexpr auto describe(keel::tag<Entity>) {
        return keel::members(keel::member<&Entity::name>(), keel::member<&Entity::position>(),
                             keel::member<&Entity::children>(), keel::member<&Entity::target>(),
                             keel::member<&Entity::triggered>(), keel::member<&Entity::hit>(),
                             keel::rest_transient);
    }
};

struct LampData {
    Colour colour = Colour::white;
    float power = 60;
    keel::shared_array<Vec3> outline;
};
class Lamp : public keel::object<Lamp, Entity, LampData> {};

struct ChestData {
    std::vector<Item> items;
    std::vector<int> notches;
    std::vector<bool> bolts;
    std::array<std::uint8_t, 3> code;
    std::map<std::string, Item> shelves;
    std::unordered_map<int, keel::ref<Entity>> captives;
    std::set<int> runes;
    std::optional<Vec3> exit;
    std::variant<int, Vec3, std::string, keel::ref<Entity>> trap;
    std::unique_ptr<Item> secret;
    std::pair<int, std::string> owner;
    Shift guarded;
};
class Chest : public keel::object<Chest, Entity, ChestData> {};

/// Its health never exceeds its maximum. That must be positive, and not above `highest`.
class Hero : public keel::object<Hero, Entity> {
public:
    int highest = 1000;
    int setter_calls = 0;

    [[nodiscard]] int health() const { return health_; }
    [[nodiscard]] int maximum() const { return maximum_; }

    void set_health(int points) {
        ++setter_calls;
        health_ = std::min(points, maximum_);
    }

    keel::result<void> set_maximum(int points) {
        ++setter_calls;
        if (points <= 0 || points > highest) {
            return keel::error{keel::errc::bad_value, "no hero has that maximum"};
        }
        maximum_ = points;
        health_ = std::min(health_, points);
        return {};
    }

    friend constexpr auto describe(keel::tag<Hero>) {
        return keel::members(keel::property<&Hero::health, &Hero::set_health>("health"),
                             keel::property<&Hero::maximum, &Hero::set_maximum>("maximum"),
                             keel::rest_transient);
    }

private:
    int health_ = 80;
    int maximum_ = 100;
};

/// The classes above. Their codecs are compiled once, in dungeon_catalog.cpp.
const keel::catalog& types();

} // namespace dungeon
