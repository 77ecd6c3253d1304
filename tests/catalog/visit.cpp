#include "support/creatures.hpp"

#include <keel/catalog/visit.hpp>

#include <catch2/catch_test_macros.hpp>

#include <functional>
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

template <class... Handlers>
struct overloaded : Handlers... {
    using Handlers::operator()...;
};

template <class... Handlers>
overloaded(Handlers...) -> overloaded<Handlers...>;

/// Whether the handlers choose alike one by one and as an overload set, for every class.
template <class... Handlers>
bool choose_alike(Handlers... handlers) {
    const auto alike = [&](const any_object& target) {
        return pick(target, handlers...) == pick(target, overloaded{handlers...});
    };
    return alike(Creature{}) && alike(Bird{}) && alike(Duck{}) && alike(Mallard{}) &&
           alike(Dragon{}) && alike(Rock{}) && alike(Cloud{});
}

TEST_CASE("the overloads of a set are chosen as separate handlers are") {
    CHECK(choose_alike(name<any_object>, name<Creature>, name<Moving>));
    CHECK(choose_alike(name<Swimming>, name<Flying>, name<any_object>));
    CHECK(choose_alike(name<Bird>, name<Moving>, name<Burning>, name<Duck>, generic));
}

TEST_CASE("overload sets and separate handlers mix") {
    const overloaded general{name<Creature>, generic};
    const overloaded facets{name<Swimming>, name<Burning>};
    CHECK(pick(Bird{}, general, name<Flying>, facets) == "Flying");
    CHECK(pick(Duck{}, general, name<Flying>, facets) == "Swimming");
    CHECK(pick(Creature{}, general, name<Flying>, facets) == "Creature");
    CHECK(pick(Rock{}, general, name<Flying>, facets) == "generic Rock");
}

struct Counter {
    int operator()(const Swimming&) { return ++calls; }
    int operator()(const Creature&) const { return -1; }
    int operator()(Creature&) const { return -2; }
    int calls = 0;
};

struct Sealed final {
    int operator()(const Swimming&) const { return 1; }
    int operator()(const Creature&) const { return 2; }
    int operator()(auto&) const { return 3; }
};

TEST_CASE("a class with overloads is a handler, whether it is final, changes or is in a ref") {
    Duck duck;
    Bird bird;
    Rock rock;
    Counter counter;
    CHECK(visit<types>(static_cast<Creature&>(duck), counter) == 1);
    CHECK(visit<types>(static_cast<Creature&>(duck), std::ref(counter)) == 2);
    CHECK(visit<types>(static_cast<const Creature&>(bird), counter) == -1);
    CHECK(visit<types>(static_cast<Creature&>(bird), counter) == -2);
    CHECK(visit<types>(static_cast<any_object&>(duck), Sealed{}) == 1);
    CHECK(visit<types>(static_cast<any_object&>(bird), Sealed{}) == 2);
    CHECK(visit<types>(static_cast<any_object&>(rock), Sealed{}) == 3);
}

TEST_CASE("a generic handler is compiled only for the classes that it can get") {
    Duck duck;
    duck.health = 4;
    Creature& creature = duck;
    CHECK(visit<types>(creature, [](auto& each) { return each.health; }) == 4);
    CHECK(visit<types>(static_cast<Moving&>(duck), [](auto& each) { return each.speed(); }) == 3);
    const auto not_for_birds = []<class T>(T&) {
        static_assert(!std::is_base_of_v<Bird, T>);
        return 0;
    };
    CHECK(visit<types>(creature, not_for_birds, [](const Bird&) { return 1; }) == 1);
    CHECK(visit<types>(creature, overloaded{not_for_birds, [](const Bird&) { return 1; }}) == 1);
}

TEST_CASE("handlers that return related references give a reference, and no result is narrowed") {
    Duck duck;
    Creature& creature = duck;
    CHECK(&visit<types>(creature, [](auto& each) -> auto& { return each; }) == &creature);
    CHECK(&visit<types>(
              creature, [](Duck& each) -> Duck& { return each; },
              [](Dragon& each) -> const Dragon& { return each; },
              [](Creature& each) -> Creature& { return each; }) == &creature);
    const auto weigh = []<class T>(T&) {
        if constexpr (std::is_same_v<T, Duck>) {
            return 2.5;
        } else {
            return 1;
        }
    };
    CHECK(visit<types>(creature, weigh) == 2.5);
}

TEST_CASE("a member function is a handler") {
    const Duck duck;
    const Creature& creature = duck;
    CHECK(visit<types>(creature, &Moving::speed, [](const Creature&) { return 0; }) == 3);
}

} // namespace
