// The header is generated only where the data is; clang-tidy reads this file regardless.
#if __has_include("panda3d_classes.hpp")

#include "comparison.hpp"
#include "panda3d_classes.hpp"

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
namespace expected = panda3d::expected;

/// A facet that every object here has, and that is unrelated to Panda3D's.
class Bystander : public keel::facet<Bystander> {};

class Root : public keel::object<Root, Bystander> {};

template <class Facet>
class Concrete : public keel::object<Concrete<Facet>, Root, Facet> {};

struct row {
    const keel::type_info* type;
    keel::ref<Root> (*make)();
    answers (*from_root)(Root*);
    answers (*from_bystander)(Bystander*);
    std::array<answers, 4> (*from_facet)(Root*);
};

template <class Facet>
keel::ref<Root> make_concrete() {
    return keel::make<Concrete<Facet>>();
}

/// Casts that start at the object's Facet: to the root, to the object class that has that facet
/// directly, and across to a facet that every object has and to one that only some have.
template <class Facet>
std::array<answers, 4> cast_from_facet(Root* root) {
    auto* const facet = dynamic_cast<Facet*>(root);
    return {cast_both_ways<Root>(facet), cast_both_ways<Concrete<Facet>>(facet),
            cast_both_ways<Bystander>(facet), cast_both_ways<panda3d::Namable>(facet)};
}

template <class... Facets>
struct table {
    static constexpr std::array<row, sizeof...(Facets)> rows{
        row{&keel::type_of<Facets>(), &make_concrete<Facets>, &cast_both_ways<Facets, Root>,
            &cast_both_ways<Facets, Bystander>, &cast_from_facet<Facets>}...};
};

constexpr const auto& rows = panda3d::all<table>::rows;

/// Calls `function(object, facet)` with an object of each concrete class and each row.
template <class Function>
void for_all_pairs(Function function) {
    for (const row& source : rows) {
        const keel::ref<Root> object = source.make();
        for (const row& facet : rows) {
            function(*object, facet);
        }
    }
}

} // namespace

TEST_CASE("casts from an object to Panda3D's facets agree with dynamic_cast") {
    comparison casts;
    for_all_pairs([&](Root& object, const row& facet) {
        casts.add(facet.from_root(&object), keel::type_of(object), *facet.type);
    });
    CHECK(casts.successes() == expected::kept_is_a_pairs);
}

TEST_CASE("casts across to Panda3D's facets agree with dynamic_cast") {
    comparison casts;
    for_all_pairs([&](Root& object, const row& facet) {
        casts.add(facet.from_bystander(&object), keel::type_of(object), *facet.type);
    });
    CHECK(casts.successes() == expected::kept_is_a_pairs);
}

TEST_CASE("casts from Panda3D's facets agree with dynamic_cast") {
    comparison to_root;
    comparison to_concrete;
    comparison to_bystander;
    comparison to_namable;
    for_all_pairs([&](Root& object, const row& facet) {
        const keel::type_info& type = keel::type_of(object);
        const auto [root, concrete, bystander, namable] = facet.from_facet(&object);
        to_root.add(root, type, keel::type_of<Root>());
        to_concrete.add(concrete, type, *facet.type);
        to_bystander.add(bystander, type, keel::type_of<Bystander>());
        to_namable.add(namable, type, keel::type_of<panda3d::Namable>());
    });
    CHECK(to_root.successes() == expected::kept_is_a_pairs);
    CHECK(to_concrete.successes() == rows.size());
    CHECK(to_bystander.successes() == expected::kept_is_a_pairs);
    CHECK(to_namable.successes() > 0);
}

TEST_CASE("the types of Panda3D's facets know their bases, ancestors and depth") {
    std::size_t several_bases = 0;
    std::size_t most_bases = 0;
    std::size_t depth = 0;
    std::size_t pairs = 0;
    for (const row& source : rows) {
        several_bases += source.type->bases().size() > 1 ? 1U : 0U;
        most_bases = std::max(most_bases, source.type->bases().size());
        depth = std::max(depth, source.type->depth() + 1); // a facet without bases has depth 0
        for (const row& target : rows) {
            pairs += source.type->is_a(*target.type) ? 1U : 0U;
        }
    }
    CHECK(several_bases == expected::several_bases);
    CHECK(most_bases == expected::max_direct_bases);
    CHECK(depth == expected::kept_max_depth);
    CHECK(pairs == expected::kept_is_a_pairs);
}

#endif
