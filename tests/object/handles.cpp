#include "support/creatures.hpp"
#include "support/no_leaks.hpp"

#include <keel/object.hpp>

#include <catch2/catch_test_macros.hpp>

#include <functional>
#include <set>
#include <type_traits>
#include <unordered_set>
#include <utility>

namespace {

using namespace zoo;
using keel::make;
using keel::ref;
using keel::weak;
using support::no_leaks;

TEST_CASE_METHOD(no_leaks, "an object lives until its last ref goes") {
    ref<Duck> first = make<Duck>();
    CHECK(first.use_count() == 1);
    ref<Creature> second = first;
    ref<Swimming> third = std::move(first);
    CHECK(second.use_count() == 2);
    second.reset();
    CHECK(second == nullptr);
    CHECK(second.use_count() == 0);
    CHECK((*third).speed() == 3);
    CHECK(alive() == 1);
    third = nullptr;
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(no_leaks, "reset and swap change which object a ref owns") {
    ref<Moving> left = make<Bird>();
    ref<Moving> right = make<Duck>();
    left.swap(right);
    CHECK(left->speed() == 3);
    left.reset(right.get());
    CHECK(left->speed() == 10);
    CHECK(alive() == 1);
}

TEST_CASE("handles convert as pointers do") {
    STATIC_REQUIRE(std::is_convertible_v<ref<Duck>, ref<const Moving>>);
    STATIC_REQUIRE(std::is_convertible_v<ref<Duck>, weak<Creature>>);
    STATIC_REQUIRE(std::is_convertible_v<weak<Duck>, weak<Moving>>);
    STATIC_REQUIRE(std::is_nothrow_move_constructible_v<ref<Duck>>);
    STATIC_REQUIRE(std::is_nothrow_move_constructible_v<weak<Duck>>);
    STATIC_REQUIRE_FALSE(std::is_constructible_v<ref<Duck>, ref<Bird>>);
    STATIC_REQUIRE_FALSE(std::is_constructible_v<ref<Duck>, ref<const Duck>>);
    STATIC_REQUIRE_FALSE(std::is_constructible_v<weak<Duck>, Bird*>);
    STATIC_REQUIRE_FALSE(std::is_convertible_v<ref<Duck>, bool>);
    STATIC_REQUIRE_FALSE(std::is_convertible_v<ref<Duck>, Duck*>);
}

TEST_CASE("handles to a class that is never defined can be kept, compared and hashed") {
    class Unseen;
    ref<Unseen> strong;
    weak<Unseen> observer = strong;
    const ref<Unseen> copy = strong;
    strong = observer.lock();
    observer.reset();
    CHECK(strong == copy);
    CHECK(std::unordered_set<ref<Unseen>>{strong, copy}.size() == 1);
    CHECK(std::set<weak<Unseen>>{observer, copy}.size() == 1);
}

TEST_CASE_METHOD(no_leaks, "a count passes through a void pointer and comes back") {
    ref<Swimming> swimmer = make<Duck>();
    void* const user_data = swimmer.detach();
    CHECK_FALSE(swimmer);
    CHECK(alive() == 1);
    swimmer = keel::adopt(static_cast<Swimming*>(user_data));
    CHECK(swimmer.use_count() == 1);
    CHECK(swimmer->speed() == 3);
    CHECK_FALSE(keel::adopt(ref<Duck>{}.detach()));
}

TEST_CASE_METHOD(no_leaks, "refs to one object are equal and hash alike, whatever their types") {
    const ref<Dragon> dragon = make<Dragon>();
    const ref<Burning> burning = dragon;
    const ref<Dragon> other = make<Dragon>();
    CHECK(dragon == burning);
    CHECK(dragon == burning.get());
    CHECK(dragon.get() == burning);
    CHECK(other != burning);
    CHECK(std::hash<ref<Dragon>>{}(dragon) == std::hash<ref<Burning>>{}(burning));
    CHECK((dragon < other) == (burning < other));
    CHECK((dragon < other) != (other < dragon));
    CHECK(std::set<ref<Burning>>{dragon, burning, other, nullptr}.size() == 3);
    CHECK(std::unordered_set<ref<Burning>>{dragon, burning, other, nullptr}.size() == 3);
}

TEST_CASE_METHOD(no_leaks, "a weak handle locks while the object lives, and does not keep it") {
    ref<Duck> duck = make<Duck>();
    const weak observer = duck;
    const weak<const Swimming> swimmer = observer;
    CHECK_FALSE(observer.expired());
    CHECK(observer.use_count() == 1);
    CHECK(observer.lock() == duck);
    CHECK(swimmer.lock()->speed() == 3);
    duck.reset();
    CHECK(alive() == 0);
    CHECK(swimmer.expired());
    CHECK(observer.use_count() == 0);
    CHECK_FALSE(observer.lock());
}

TEST_CASE_METHOD(no_leaks, "an empty weak handle is expired") {
    const ref<Rock> rock = make<Rock>();
    weak<Rock> empty = nullptr;
    weak<Rock> full = rock.get();
    CHECK(empty.expired());
    CHECK_FALSE(empty.lock());
    empty.swap(full);
    CHECK(full.expired());
    CHECK(empty.lock() == rock);
    empty.reset();
    CHECK(empty == full);
}

TEST_CASE_METHOD(no_leaks, "a weak key stays distinct and can be found after its object dies") {
    ref<Rock> rock = make<Rock>();
    const weak<Rock> key = rock;
    const std::set<weak<Rock>> ordered{rock, make<Rock>(), make<Rock>(), nullptr};
    const std::unordered_set<weak<Rock>> hashed(ordered.begin(), ordered.end());
    rock = make<Rock>();
    CHECK(hashed.size() == 4);
    CHECK(ordered.contains(key));
    CHECK(hashed.contains(key));
    CHECK_FALSE(hashed.contains(rock));
}

} // namespace
