#include "support/assertion.hpp"
#include "support/creatures.hpp"

#include <keel/object.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace {

using namespace zoo;
using keel::any_object;
using keel::cast;
using keel::is;
using keel::is_exactly;
using keel::unchecked_cast;

TEST_CASE("a cast goes down to any class that the object is, and to no other") {
    Duck duck;
    Bird bird;
    any_object* const root = &duck;
    CHECK(cast<Creature>(root) == &duck);
    CHECK(cast<Bird>(root) == &duck);
    CHECK(cast<Duck>(root) == &duck);
    CHECK(cast<Dragon>(root) == nullptr);
    CHECK(cast<Rock>(root) == nullptr);
    CHECK(cast<Duck>(&bird) == nullptr);
}

TEST_CASE("a cast goes up, and across to and from facets") {
    Dragon dragon;
    Creature* const creature = &dragon;
    Burning* const burning = &dragon;
    CHECK(cast<any_object>(creature) == &dragon);
    CHECK(cast<any_object>(burning) == &dragon);
    CHECK(cast<Burning>(creature) == burning);
    CHECK(cast<Creature>(burning) == creature);
    CHECK(cast<Swimming>(burning) == &dragon);
    CHECK(cast<Moving>(burning)->speed() == 50);
    CHECK(cast<Bird>(burning) == nullptr);

    Bird bird;
    Rock rock;
    CHECK(cast<Swimming>(static_cast<Moving*>(&bird)) == nullptr);
    CHECK(cast<Moving>(&rock) == nullptr);
}

TEST_CASE("a facet that is reached by two paths is one subobject") {
    Duck duck;
    Creature* const creature = &duck;
    Moving* const by_air = cast<Flying>(creature);
    Moving* const by_water = cast<Swimming>(creature);
    CHECK(by_air == by_water);
    CHECK(by_air == cast<Moving>(creature));
    CHECK(by_air->speed() == 3);
    CHECK(cast<Flying>(by_water) == &duck);
}

TEST_CASE("is asks about ancestors, and is_exactly about the class itself") {
    const Duck duck;
    const Moving& moving = duck;
    CHECK(is<Bird>(moving));
    CHECK(is<Swimming>(&moving));
    CHECK(is<any_object>(moving));
    CHECK_FALSE(is<Burning>(moving));
    CHECK(is_exactly<Duck>(moving));
    CHECK(is_exactly<const Duck>(&duck));
    CHECK_FALSE(is_exactly<Bird>(duck));
    CHECK_FALSE(is_exactly<Moving>(moving));
}

TEST_CASE("null is nothing, and casts to null") {
    Creature* const creature = nullptr;
    Moving* const moving = nullptr;
    CHECK(cast<Duck>(creature) == nullptr);
    CHECK(cast<Moving>(creature) == nullptr);
    CHECK(cast<Duck>(moving) == nullptr);
    CHECK(unchecked_cast<Flying>(creature) == nullptr);
    CHECK(unchecked_cast<Duck>(moving) == nullptr);
    CHECK_FALSE(is<Creature>(creature));
    CHECK_FALSE(is<Flying>(moving));
    CHECK_FALSE(is_exactly<Creature>(creature));
    CHECK_FALSE(cast<Duck>(keel::ref<Creature>{}));
}

TEST_CASE("a cast keeps const, and may add it") {
    Duck duck;
    Creature* const open = &duck;
    const Creature* const fixed = &duck;
    STATIC_REQUIRE(std::is_same_v<decltype(cast<Duck>(fixed)), const Duck*>);
    STATIC_REQUIRE(std::is_same_v<decltype(unchecked_cast<Flying>(*fixed)), const Flying&>);
    STATIC_REQUIRE(
        std::is_same_v<decltype(cast<Duck>(keel::ref<const Creature>{})), keel::ref<const Duck>>);
    CHECK(cast<Swimming>(fixed) == &duck);
    CHECK(cast<const Swimming>(open) == &duck);
    CHECK(cast<const any_object>(open) == &duck);
    CHECK(&unchecked_cast<Flying>(*fixed) == &duck);
    CHECK(&unchecked_cast<Duck>(*open) == &duck);
}

TEST_CASE("casting a ref gives a ref that shares the object") {
    const keel::ref<Creature> creature = keel::make<Duck>();
    const keel::ref<Swimming> swimming = cast<Swimming>(creature);
    const keel::ref<Bird> bird = unchecked_cast<Bird>(swimming);
    CHECK(swimming->speed() == 3);
    CHECK(bird == creature);
    CHECK_FALSE(cast<Dragon>(swimming));
    CHECK(is<Flying>(swimming));
    CHECK(is_exactly<Duck>(swimming));
    CHECK(creature.use_count() == 3);
}

TEST_CASE("a facet outside any object casts only up") {
    struct Mock : Swimming {
        [[nodiscard]] int speed() const override { return 1; }
    } mock;
    Swimming* const swimming = &mock;
    CHECK(cast<Moving>(swimming) == &mock);
    CHECK(cast<Creature>(swimming) == nullptr);
    CHECK_FALSE(is<Flying>(swimming));
}

template <std::size_t Depth>
class Level : public keel::object<Level<Depth>, Level<Depth - 1>> {};

template <>
class Level<1> : public keel::object<Level<1>> {};

/// As deep as the next Level, and not one.
template <std::size_t Depth>
class Branch : public keel::object<Branch<Depth>, Level<Depth>, Burning> {};

std::size_t count_levels(const any_object& target) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        return (std::size_t{is<Level<Index + 1>>(target)} + ...);
    }(std::make_index_sequence<32>{});
}

TEST_CASE("casts are right at every depth down to 32") {
    STATIC_REQUIRE(keel::type_of<Level<32>>().depth() == 32);
    CHECK(count_levels(Level<1>{}) == 1);
    CHECK(count_levels(Level<12>{}) == 12);
    CHECK(count_levels(Level<13>{}) == 13);
    CHECK(count_levels(Level<32>{}) == 32);
    CHECK(count_levels(Branch<11>{}) == 11);
    CHECK(count_levels(Branch<12>{}) == 12);
    CHECK(count_levels(Branch<31>{}) == 31);

    Branch<31> branch;
    CHECK(cast<Level<20>>(cast<Burning>(static_cast<Level<1>*>(&branch))) == &branch);
}

template <std::size_t Number>
class Trait : public keel::facet<Trait<Number>> {};

template <std::size_t... Number>
class Gifted : public keel::object<Gifted<Number...>, Trait<Number>...> {};

TEST_CASE("each of many facets is found, and no other") {
    Gifted<0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11> gifted;
    any_object* const root = &gifted;
    [&]<std::size_t... Number>(std::index_sequence<Number...>) {
        CHECK(((cast<Trait<Number>>(root) == &gifted) && ...));
        CHECK_FALSE((is<Trait<Number + 12>>(root) || ...));
    }(std::make_index_sequence<12>{});
}

#if defined(KEEL_TEST_CAN_FORK) && !defined(NDEBUG)
TEST_CASE("a debug build catches a wrong unchecked_cast") {
    CHECK(support::asserts("keel: unchecked_cast to a class that the object is not", [] {
        static_cast<void>(unchecked_cast<Duck>(keel::ref<Creature>{keel::make<Bird>()}));
    }));
}
#endif

} // namespace
