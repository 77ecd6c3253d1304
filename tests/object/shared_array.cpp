#include "support/creatures.hpp"
#include "support/no_leaks.hpp"

#include <keel/object.hpp>

#include <catch2/catch_test_macros.hpp>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <unordered_set>
#include <vector>

namespace {

using keel::shared_array;
using support::no_leaks;

template <class T>
std::vector<T> elements_of(const shared_array<T>& array) {
    return {array.begin(), array.end()};
}

TEST_CASE("a shared array is made from a list, a range or a generator") {
    const std::vector<int> squares{0, 1, 4};
    const auto square = [](std::size_t index) { return static_cast<int>(index * index); };
    CHECK(elements_of(shared_array<int>{0, 1, 4}) == squares);
    CHECK(elements_of(shared_array(squares)) == squares);
    CHECK(elements_of(shared_array<int>(std::set<int>{4, 1, 0})) == squares);
    CHECK(elements_of(shared_array<int>(3, square)) == squares);
    CHECK(shared_array<std::string>{"a", "b"}[1] == "b");
}

TEST_CASE("copies of a shared array share elements that cannot change") {
    shared_array<int> first{1, 2, 3};
    const shared_array<int> second = first;
    STATIC_REQUIRE(std::is_same_v<decltype(first[0]), const int&>);
    CHECK(first.data() == second.data());
    CHECK(second.use_count() == 2);
    first.reset();
    CHECK(second.use_count() == 1);
    CHECK(std::span<const int>{second}.back() == 3);
}

TEST_CASE("every empty shared array is the same, and owns nothing") {
    const shared_array<int> empty(std::vector<int>{});
    CHECK(empty.empty());
    CHECK(empty.begin() == empty.end());
    CHECK(empty.use_count() == 0);
    CHECK(std::is_eq(empty <=> shared_array<int>{}));
    CHECK(empty == shared_array<int>(0, [](std::size_t) { return 1; }));
}

TEST_CASE("shared arrays compare and hash by identity") {
    const shared_array<int> array{1};
    const shared_array<int> alike{1};
    CHECK(array != alike);
    CHECK(std::set{array, array, alike}.size() == 2);
    CHECK(std::unordered_set{array, array, alike}.size() == 2);
}

TEST_CASE("elements may be over-aligned, or only movable") {
    struct alignas(256) Wide {
        std::unique_ptr<std::size_t> index;
    };
    const shared_array<Wide> array(
        2, [](std::size_t index) { return Wide{std::make_unique<std::size_t>(index)}; });
    CHECK(reinterpret_cast<std::uintptr_t>(array.data()) % 256 == 0);
    CHECK(*array[1].index == 1);
}

TEST_CASE_METHOD(no_leaks, "the last copy of a shared array destroys its elements") {
    shared_array<keel::ref<zoo::Rock>> rocks{keel::make<zoo::Rock>(), keel::make<zoo::Rock>()};
    auto copy = rocks;
    rocks.reset();
    CHECK(alive() == 2);
    copy.reset();
    CHECK(alive() == 0);
}

#if defined(__cpp_exceptions)
TEST_CASE_METHOD(no_leaks, "a generator that throws leaves no element behind") {
    const auto generate = [](std::size_t index) {
        return index < 3 ? keel::make<zoo::Rock>() : throw std::runtime_error{"no more"};
    };
    CHECK_THROWS_AS(shared_array<keel::ref<zoo::Rock>>(5, generate), std::runtime_error);
}
#endif

} // namespace
