#include "support/creatures.hpp"
#include "support/namesakes.hpp"

#include <keel/object.hpp>

#include <catch2/catch_test_macros.hpp>

#include <string>
#include <vector>

namespace {

using namespace zoo;
using keel::any_object;
using keel::type_of;

TEST_CASE("a type's name, depth and bases are known at compile time") {
    constexpr const keel::type_info& dragon = type_of<Dragon>();
    STATIC_REQUIRE(dragon.name() == "Dragon");
    STATIC_REQUIRE(dragon.qualified_name() == "zoo::Dragon");
    STATIC_REQUIRE(dragon.depth() == 2);
    STATIC_REQUIRE(dragon.bases().size() == 4);
    STATIC_REQUIRE(dragon.bases()[0]->name() == "Creature");
    STATIC_REQUIRE(dragon.bases()[1]->name() == "Flying");
    STATIC_REQUIRE(dragon.parent()->parent()->name() == "any_object");
    STATIC_REQUIRE(dragon.id() != type_of<Bird>().id());
    STATIC_REQUIRE_FALSE(dragon.is_facet());
    STATIC_REQUIRE(type_of<Flying>().is_facet());
    STATIC_REQUIRE(type_of<Flying>().bases()[0]->name() == "Moving");
    CHECK(type_of<Flying>().parent() == nullptr);
    CHECK(type_of<any_object>().parent() == nullptr);
}

TEST_CASE("type_of an object is its class, through any base or facet") {
    const Duck duck;
    CHECK(type_of(static_cast<const any_object&>(duck)) == type_of<Duck>());
    CHECK(type_of(static_cast<const Moving&>(duck)) == type_of<const Duck>());
    CHECK(type_of(duck) != type_of<Bird>());
}

TEST_CASE("is_a follows parents and facets") {
    CHECK(type_of<Duck>().is_a(type_of<Duck>()));
    CHECK(type_of<Duck>().is_a(type_of<any_object>()));
    CHECK(type_of<Duck>().is_a(type_of<Moving>()));
    CHECK(type_of<Flying>().is_a(type_of<Flying>()));
    CHECK(type_of<Flying>().is_a(type_of<Moving>()));
    CHECK_FALSE(type_of<Bird>().is_a(type_of<Duck>()));
    CHECK_FALSE(type_of<Moving>().is_a(type_of<Flying>()));
    CHECK_FALSE(type_of<Flying>().is_a(type_of<Creature>()));
}

std::vector<std::string> sightings;

void sight(any_object* target) {
    const Flying* const flying = keel::cast<Flying>(target);
    sightings.emplace_back(type_of(*target).name());
    if (flying != nullptr) {
        sightings.back() += " at " + std::to_string(flying->speed());
    }
}

class Egg : public keel::object<Egg> {
public:
    Egg() { sight(this); }
    ~Egg() override { sight(this); }
};

class Chick : public keel::object<Chick, Egg, Flying> {
public:
    Chick() { sight(this); }
    ~Chick() override { sight(this); }
    [[nodiscard]] int speed() const override { return 1; }
};

class Hen : public keel::object<Hen, Chick, Burning> {
public:
    Hen() { sight(this); }
    ~Hen() override { sight(this); }
    [[nodiscard]] int speed() const override { return 2; }
};

TEST_CASE("in a constructor or a destructor, the object is of the class that is running") {
    sightings.clear();
    keel::make<Hen>().reset();
    CHECK(sightings == std::vector<std::string>{"Egg", "Chick at 1", "Hen at 2", //
                                                "Hen at 2", "Chick at 1", "Egg"});
}

TEST_CASE("a sliced copy is of its own class, and assignment changes no class") {
    Duck duck;
    const Bird sliced = duck;
    static_cast<Bird&>(duck) = sliced;
    CHECK(keel::is_exactly<Bird>(sliced));
    CHECK(keel::is_exactly<Duck>(duck));
}

TEST_CASE("classes of one name in two files' unnamed namespaces are different") {
    const keel::ref<any_object> ours = keel::make<Namesake>();
    const keel::ref<any_object> theirs = support::make_namesake_in_other_file();
    REQUIRE(type_of(*ours).id() == type_of(*theirs).id());
    CHECK(type_of(*ours) != type_of(*theirs));
    CHECK(keel::is<Namesake>(ours));
    CHECK_FALSE(keel::is<Namesake>(theirs));
    CHECK_FALSE(keel::is<Marked>(theirs));
    CHECK(support::is_namesake_in_other_file(*theirs));
    CHECK_FALSE(support::is_namesake_in_other_file(*ours));
}

keel::ref<any_object> make_local() {
    class Local : public keel::object<Local> {};
    return keel::make<Local>();
}

TEST_CASE("classes of one name in two functions are different") {
    class Local : public keel::object<Local> {};
    const keel::ref<any_object> ours = keel::make<Local>();
    CHECK(keel::is<Local>(ours));
    CHECK_FALSE(keel::is<Local>(make_local()));
    CHECK(type_of(*make_local()) != type_of<Local>());
    CHECK(type_of(*make_local()) == type_of(*make_local()));
}

TEST_CASE("an object is at most 32 bytes, and a handle is one pointer") {
    STATIC_REQUIRE(sizeof(any_object) <= 32);
    STATIC_REQUIRE(sizeof(Rock) == sizeof(any_object));
    STATIC_REQUIRE(sizeof(Egg) == sizeof(any_object));
    STATIC_REQUIRE(sizeof(keel::ref<Duck>) == sizeof(void*));
    STATIC_REQUIRE(sizeof(keel::ref<Moving>) == sizeof(void*));
    STATIC_REQUIRE(sizeof(keel::weak<Duck>) == sizeof(void*));
    STATIC_REQUIRE(sizeof(keel::shared_array<float>) == sizeof(void*));
}

} // namespace
