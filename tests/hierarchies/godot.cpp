// The header is generated only where the data is; clang-tidy reads this file regardless.
#if __has_include("godot_classes.hpp")

#include "comparison.hpp"
#include "godot_classes.hpp"

#include <keel/catalog/registry.hpp>
#include <keel/object.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

namespace {

using hierarchies::answers;
using hierarchies::cast_both_ways;
using hierarchies::comparison;
namespace expected = godot::expected;

struct row {
    const keel::type_info* type;
    void (*with_instance)(void (*use)(godot::Object&, comparison&), comparison&);
    answers (*cast_to)(godot::Object*);
};

/// On the stack, because `make` and a `ref` for each class would be much slower to compile.
template <class Class>
void with_instance(void (*use)(godot::Object&, comparison&), comparison& casts) {
    Class instance;
    use(instance, casts);
}

template <class... Classes>
struct table {
    static constexpr std::array<row, sizeof...(Classes)> rows{
        row{&keel::type_of<Classes>(), &with_instance<Classes>,
            &cast_both_ways<Classes, godot::Object>}...};
};

constexpr const auto& rows = godot::all<table>::rows;

using godot_types = godot::all<keel::registry>;

} // namespace

TEST_CASE("casts between all of Godot's classes agree with dynamic_cast") {
    comparison casts;
    for (const row& source : rows) {
        source.with_instance(
            [](godot::Object& instance, comparison& all) {
                for (const row& target : rows) {
                    all.add(target.cast_to(&instance), keel::type_of(instance), *target.type);
                }
            },
            casts);
    }
    CHECK(casts.successes() == expected::is_a_pairs);
}

TEST_CASE("the types of Godot's classes know their ancestors and depth") {
    std::size_t pairs = 0;
    std::size_t depth = 0;
    for (const row& source : rows) {
        depth = std::max(depth, source.type->depth());
        for (const row& target : rows) {
            pairs += source.type->is_a(*target.type) ? 1U : 0U;
        }
    }
    CHECK(pairs == expected::is_a_pairs);
    CHECK(depth == expected::max_depth);
}

TEST_CASE("one registry holds all of Godot's classes, each once and in order") {
    STATIC_REQUIRE(godot_types::size == expected::classes);
    STATIC_REQUIRE(godot_types::index_of<godot::Object> == 0);

    std::vector<const keel::type_info*> visited;
    godot_types::for_each(
        [&]<class Class>(keel::tag<Class>) { visited.push_back(&keel::type_of<Class>()); });
    CHECK(std::ranges::equal(visited, rows, {}, {}, &row::type));
}

#endif
