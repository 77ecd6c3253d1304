#include "support/creatures.hpp"

#include <keel/catalog/registry.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <string>
#include <type_traits>

namespace {

using namespace zoo;
using keel::registry;

template <class Registry>
std::string listing() {
    std::string names;
    Registry::for_each([&]<class T>(keel::tag<T>) {
        names += keel::type_of<T>().name();
        names += ' ';
    });
    return names;
}

TEST_CASE("a class brings its bases along, and stands after them") {
    using birds = registry<Duck>;
    STATIC_REQUIRE(birds::size == 6);
    STATIC_REQUIRE(birds::contains<Creature>);
    STATIC_REQUIRE(birds::contains<Moving>);
    STATIC_REQUIRE_FALSE(birds::contains<Dragon>);
    STATIC_REQUIRE_FALSE(birds::contains<CreatureData>);
    STATIC_REQUIRE_FALSE(birds::contains<keel::any_object>);
    STATIC_REQUIRE(birds::index_of<Creature> == 0);
    STATIC_REQUIRE(birds::index_of<Duck> == 5);
    STATIC_REQUIRE(std::is_same_v<birds::at<birds::index_of<Bird>>, Bird>);
    CHECK(listing<birds>() == "Creature Moving Flying Bird Swimming Duck ");
}

TEST_CASE("registries nest, and list each class once") {
    using all = registry<Rock, registry<Bird, registry<Rock>>, Bird, registry<>, Dragon, Burning>;
    STATIC_REQUIRE(all::size == 8);
    CHECK(listing<all>() == "Rock Creature Moving Flying Bird Swimming Burning Dragon ");
}

TEST_CASE("an empty registry has nothing") {
    STATIC_REQUIRE(registry<>::size == 0);
    STATIC_REQUIRE_FALSE(registry<>::contains<Rock>);
    CHECK(listing<registry<>>().empty());
}

TEST_CASE("for_each runs at compile time") {
    constexpr std::size_t facets = [] {
        std::size_t count = 0;
        registry<Dragon>::for_each([&]<class T>(keel::tag<T>) {
            return count += keel::type_of<T>().is_facet() ? 1U : 0U;
        });
        return count;
    }();
    STATIC_REQUIRE(facets == 4);
}

} // namespace
