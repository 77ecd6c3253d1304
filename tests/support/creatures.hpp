#pragma once

#include <keel/object.hpp>

// A hierarchy for casts, registries and visits. Dragon reaches Moving by two paths.
//
//     Creature --- Bird (Flying) --- Duck (Swimming)        Moving --- Flying
//              \-- Dragon (Flying, Swimming, Burning)              \-- Swimming
//     Rock                                                  Burning

namespace zoo {

class Moving : public keel::facet<Moving> {
public:
    [[nodiscard]] virtual int speed() const = 0;
};

struct FlyingData {
    int altitude;
};

class Flying : public keel::facet<Flying, Moving, FlyingData> {};
class Swimming : public keel::facet<Swimming, Moving> {};
class Burning : public keel::facet<Burning> {};

struct CreatureData {
    int health;
};

class Creature : public keel::object<Creature, CreatureData> {};

class Bird : public keel::object<Bird, Creature, Flying> {
public:
    [[nodiscard]] int speed() const override { return 10; }
};

class Duck : public keel::object<Duck, Bird, Swimming> {
public:
    [[nodiscard]] int speed() const override { return 3; }
};

class Dragon : public keel::object<Dragon, Flying, Swimming, Creature, Burning> {
public:
    [[nodiscard]] int speed() const override { return 50; }
};

class Rock : public keel::object<Rock> {};

} // namespace zoo
