#pragma once

// The game's classes. What they describe here is all that the rooms' files, the inspector, undo and
// Lua know about them. Distances are in tiles, and y goes down.

#include <keel/keel.hpp>

#include <cmath>
#include <string>
#include <vector>

struct Vec2 {
    float x = 0;
    float y = 0;
};

inline Vec2 operator+(Vec2 left, Vec2 right) {
    return {left.x + right.x, left.y + right.y};
}
inline Vec2 operator-(Vec2 left, Vec2 right) {
    return {left.x - right.x, left.y - right.y};
}
inline Vec2 operator*(Vec2 vector, float factor) {
    return {vector.x * factor, vector.y * factor};
}
inline float length(Vec2 vector) {
    return std::hypot(vector.x, vector.y);
}

/// The keys that the player holds.
struct Input {
    Vec2 direction;
    bool uses = false;
};

/// The text of a Lua file.
struct Script {
    std::string text;
};

class Room;
class Player;

/// What a thing is given in each step of the game.
struct Step {
    Room& room;
    Player& player;
    Input input;
    float seconds;
};

class Thing : public keel::object<Thing> {
public:
    std::string name;
    Vec2 position;
    float width = 1;
    float height = 1;
    std::vector<keel::ref<Thing>> children;
    Vec2 origin;

    [[nodiscard]] Vec2 centre() const { return origin + position; }
    [[nodiscard]] Vec2 offset_to(const Thing& other) const { return other.centre() - centre(); }
    /// Whether `point` is inside the thing, or no more than `margin` outside it.
    [[nodiscard]] bool covers(Vec2 point, float margin = 0) const;

    /// This thing and all that are inside it, in the order of the outliner. It renews their
    /// origins.
    std::vector<keel::ref<Thing>> things();
    /// Takes a thing out of this one, however deep inside it is.
    void remove(const Thing& inner);

    [[nodiscard]] virtual bool is_solid() const { return false; }
    virtual void update(const Step&) {}

    friend constexpr auto describe(keel::tag<Thing>) {
        return keel::members(
            keel::comment("Something in a room. By itself, it only groups its children"),
            keel::member<&Thing::name>(),
            keel::member<&Thing::position>("Of its centre, from its parent's"),
            keel::member<&Thing::width>().range(0, 30), keel::member<&Thing::height>().range(0, 30),
            keel::member<&Thing::children>("They move with it"),
            keel::member<&Thing::origin>("Its parent's centre").transient().with(keel::read_only),
            keel::member<&Thing::offset_to>("The way from here to another thing"));
    }
};

class Wall : public keel::object<Wall, Thing> {
public:
    [[nodiscard]] bool is_solid() const override { return true; }
};

class Door : public keel::object<Door, Thing> {
public:
    bool is_open = false;
    float speed = 4;
    float gap = 0;

    void set_open(bool wanted) { is_open = wanted; }

    [[nodiscard]] bool is_solid() const override { return gap < 0.7F; }
    void update(const Step& step) override;

    friend constexpr auto describe(keel::tag<Door>) {
        return keel::members(keel::member<&Door::is_open>("Whether it is open, or opening"),
                             keel::member<&Door::speed>("Of its sliding").range(0.5, 10),
                             keel::member<&Door::gap>("How far it has opened").range(0, 1),
                             keel::member<&Door::set_open>("Open it or close it"));
    }
};

class Lever : public keel::object<Lever, Thing> {
public:
    bool is_on = false;
    keel::signal<bool> switched;

    void pull() {
        is_on = !is_on;
        switched(is_on);
    }

    void update(const Step& step) override;

    friend constexpr auto describe(keel::tag<Lever>) {
        return keel::members(keel::member<&Lever::is_on>(), keel::member<&Lever::pull>(),
                             keel::member<&Lever::switched>("It was pulled, and is now on or off"));
    }
};

class Plate : public keel::object<Plate, Thing> {
public:
    bool is_down = false;
    keel::signal<> pressed;
    keel::signal<> released;

    void update(const Step& step) override;

    friend constexpr auto describe(keel::tag<Plate>) {
        return keel::members(keel::member<&Plate::is_down>().with(keel::read_only),
                             keel::member<&Plate::pressed>("The player has stepped on it"),
                             keel::member<&Plate::released>("The player has stepped off"));
    }
};

class Gem : public keel::object<Gem, Thing> {
public:
    enum class Colour { green, blue, pink };

    Colour colour = Colour::green;
    bool is_taken = false;

    void update(const Step& step) override;

    friend constexpr auto describe(keel::tag<Gem>) {
        return keel::members(keel::member<&Gem::colour>(), keel::member<&Gem::is_taken>());
    }
};

class Stairs : public keel::object<Stairs, Thing> {
public:
    keel::link<Thing> leads_to;

    friend constexpr auto describe(keel::tag<Stairs>) {
        return keel::members(
            keel::member<&Stairs::leads_to>("A room's file and an id, as in cellar.json:stairs"));
    }
};

/// A thing that walks, and is stopped by solid ones.
class Actor : public keel::object<Actor, Thing> {
public:
    float speed = 5;
    Vec2 heading;

    /// Walks. Each kind of actor adds its own part.
    void update(const Step& step) override = 0;

    friend constexpr auto describe(keel::tag<Actor>) {
        return keel::members(keel::member<&Actor::speed>("In tiles a second").range(0, 12),
                             keel::member<&Actor::heading>("Where it walks; zero to stand"));
    }
};

class Player : public keel::object<Player, Actor> {
public:
    int gems = 0;
    keel::weak<Thing> home;
    keel::signal<> collected;

    void go_home();
    void update(const Step& step) override;

    friend constexpr auto describe(keel::tag<Player>) {
        return keel::members(keel::member<&Player::gems>(),
                             keel::member<&Player::home>("Where it starts again"),
                             keel::member<&Player::collected>("It has taken a gem"),
                             keel::member<&Player::go_home>());
    }
};

class Guard : public keel::object<Guard, Actor> {
public:
    keel::asset<Script> script{"guard.lua"};
    std::vector<Vec2> route;
    int next_point = 1;
    float sight = 3.5F;
    bool is_alert = false;
    keel::signal<> caught;

    void update(const Step& step) override;

    friend constexpr auto describe(keel::tag<Guard>) {
        return keel::members(keel::member<&Guard::script>("The Lua file that steers it"),
                             keel::member<&Guard::route>("The positions that it patrols"),
                             keel::member<&Guard::next_point>("Of its route, counted from 1"),
                             keel::member<&Guard::sight>("How far it sees").range(0, 12),
                             keel::member<&Guard::is_alert>("Whether it sees the player"),
                             keel::member<&Guard::caught>("It has touched the player"));
    }
};

/// The root of a room's file.
class Room : public keel::object<Room, Thing> {
public:
    keel::ref<keel::flow::graph> logic = keel::make<keel::flow::graph>();
    std::string message;

    void say(const std::string& text) { message = text; }
    bool is_clear_between(const Thing& one, const Thing& other);

    friend constexpr auto describe(keel::tag<Room>) {
        return keel::members(keel::member<&Room::logic>("The rules that count or take time"),
                             keel::member<&Room::message>("What the player is told"),
                             keel::member<&Room::say>("Tell the player"),
                             keel::member<&Room::is_clear_between>("Whether nothing solid is"));
    }
};

/// The things of a room that are a T.
template <class T>
std::vector<keel::ref<T>> all_of(Room& room) {
    std::vector<keel::ref<T>> found;
    for (const keel::ref<Thing>& thing : room.things()) {
        if (keel::is<T>(thing)) {
            found.push_back(keel::cast<T>(thing));
        }
    }
    return found;
}

using game_types = keel::registry<Room, Wall, Door, Lever, Plate, Gem, Stairs, Player, Guard>;

/// Those classes, and the nodes of flow graphs.
extern const keel::catalog types;
