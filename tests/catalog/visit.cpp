#include "support/creatures.hpp"

#include <keel/catalog/visit.hpp>

#include <catch2/catch_test_macros.hpp>

#include <memory>
#include <string>
#include <type_traits>

namespace {

using namespace zoo;
using keel::any_object;
using keel::visit;
using types = keel::registry<Duck, Dragon, Rock>;

/// Not in the registry.
class Mallard : public keel::object<Mallard, Duck, Burning> {};
class Cloud : public keel::object<Cloud> {};

/// A handler for T that says which it is.
template <class T>
constexpr auto name = [](const T&) { return std::string{keel::type_of<T>().name()}; };

constexpr auto generic = []<class T>(const T& target) { return "generic " + name<T>(target); };

/// Visits with the object's class forgotten.
template <class... Handlers>
std::string pick(const any_object& target, Handlers... handlers) {
    return visit<types>(target, handlers...);
}

TEST_CASE("visit picks the nearest handled ancestor, in whatever order the handlers come") {
    CHECK(pick(Duck{}, name<any_object>, name<Creature>, name<Bird>) == "Bird");
    CHECK(pick(Duck{}, name<Bird>, name<Creature>, name<any_object>) == "Bird");
    CHECK(pick(Dragon{}, name<Bird>, name<Creature>, name<any_object>) == "Creature");
    CHECK(pick(Rock{}, name<Bird>, name<Creature>, name<any_object>) == "any_object");
    CHECK(pick(Mallard{}, name<Bird>, name<Creature>, name<any_object>) == "Bird");
}

TEST_CASE("a facet ranks between the class that brings it in and that class's parent") {
    CHECK(pick(Duck{}, name<any_object>, name<Flying>, name<Bird>) == "Bird");
    CHECK(pick(Duck{}, name<any_object>, name<Creature>, name<Moving>) == "Moving");
    CHECK(pick(Duck{}, name<any_object>, name<Bird>, name<Swimming>) == "Swimming");
    CHECK(pick(Mallard{}, name<any_object>, name<Duck>, name<Burning>) == "Burning");
}

TEST_CASE("a facet comes before its bases, and the first handler settles a tie") {
    CHECK(pick(Dragon{}, name<any_object>, name<Moving>, name<Flying>) == "Flying");
    CHECK(pick(Dragon{}, name<any_object>, name<Swimming>, name<Flying>) == "Swimming");
    CHECK(pick(Dragon{}, name<any_object>, name<Flying>, name<Swimming>) == "Flying");
}

TEST_CASE("a generic handler gets what no other takes, as its nearest registered class") {
    CHECK(pick(Duck{}, generic, name<Bird>) == "Bird");
    CHECK(pick(Dragon{}, generic, name<Bird>) == "generic Dragon");
    CHECK(pick(Mallard{}, generic) == "generic Duck");
    CHECK(pick(Cloud{}, generic) == "generic any_object");
}

TEST_CASE("visit starts from a facet too") {
    const Duck duck;
    const Moving& moving = duck;
    CHECK(visit<types>(moving, name<Moving>, name<Bird>) == "Bird");
    CHECK(visit<types>(moving, generic) == "generic Duck");
}

void heal(Creature& creature) {
    ++creature.health;
}

TEST_CASE("handlers may change the object, and nothing happens if none applies") {
    Duck duck;
    const keel::ref<any_object> rock = keel::make<Rock>();
    int calls = 0;
    auto climb = [&calls, step = 5](Flying& flying) mutable noexcept {
        flying.altitude += step++;
        ++calls;
    };
    visit<types>(static_cast<any_object&>(duck), climb);
    visit<types>(static_cast<any_object&>(duck), climb, heal);
    visit<types>(static_cast<any_object&>(duck), heal);
    visit<types>(*rock, climb, &heal);
    CHECK(duck.altitude == 11);
    CHECK(duck.health == 1);
    CHECK(calls == 2);
}

TEST_CASE("a generic handler sees const only where the source is const") {
    Duck duck;
    const auto is_const = []<class T>(T&) { return std::is_const_v<T>; };
    CHECK_FALSE(visit<types>(static_cast<Creature&>(duck), is_const));
    CHECK(visit<types>(static_cast<const Creature&>(duck), is_const));
}

TEST_CASE("visit returns a reference, a value that only moves, or a common type") {
    Duck duck;
    Creature& creature = duck;
    visit<types>(
        creature, [](Bird& bird) -> int& { return bird.altitude; },
        [](Creature& other) -> int& { return other.health; }) = 30;
    CHECK(duck.altitude == 30);
    CHECK(*visit<types>(creature, [](Creature&) { return std::make_unique<int>(4); }) == 4);
    CHECK(visit<types>(creature, [](Creature&) { return 1; }, [](Duck&) { return 2.5; }) == 2.5);
}

} // namespace
