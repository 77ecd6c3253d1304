#include "support/no_leaks.hpp"
#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <utility>
#include <vector>

// Getters and codecs may make handles, and even objects, while a save is under way.

namespace {

using keel::make;
using keel::ref;
using keel::weak;
using support::no_leaks;
using support::reloaded;

class Part;

/// A raw pointer, which its codec turns into a weak handle.
struct Borrowed {
    Part* part = nullptr;
};

class Part : public keel::object<Part> {
public:
    int number = 0;
    std::vector<ref<Part>> parts;
    Part* favourite = nullptr;
    Borrowed borrowed;

    friend constexpr auto describe(keel::tag<Part>) {
        return keel::members(
            keel::member<&Part::number>(), keel::member<&Part::parts>(),
            keel::member<&Part::borrowed>(),
            keel::property(
                "favourite", [](const Part& part) { return ref{part.favourite}; },
                [](Part& part, const ref<Part>& to) { part.favourite = to.get(); }));
    }
};

constexpr auto describe(keel::tag<Borrowed>) {
    return keel::codec([](Borrowed borrowed) { return weak{borrowed.part}; },
                       [](const weak<Part>& saved) { return Borrowed{saved.lock().get()}; });
}

ref<Part> make_part(int number, std::vector<ref<Part>> parts = {}) {
    ref<Part> part = make<Part>();
    part->number = number;
    part->parts = std::move(parts);
    return part;
}

const keel::catalog& types() {
    static const keel::catalog catalog{keel::registry<Part>{}};
    return catalog;
}

TEST_CASE_METHOD(no_leaks, "a getter's or codec's handle reaches the object that a field owns") {
    // Each of five objects with one owner points at each other, whichever is written first.
    for (std::size_t pair = 0; pair < 25; ++pair) {
        const auto all_of = [](const ref<Part>& top) {
            return std::vector{top.get(), top->parts[0].get(), top->parts[0]->parts[0].get(),
                               top->parts[1].get(), top->parts[1]->parts[0].get()};
        };
        const ref<Part> root =
            make_part(0, {make_part(1, {make_part(2)}), make_part(3, {make_part(4)})});
        Part& source = *all_of(root)[pair / 5];
        CAPTURE(pair);

        source.favourite = all_of(root)[pair % 5];
        ref<Part> loaded = reloaded(root, types());
        CHECK(all_of(loaded)[pair / 5]->favourite == all_of(loaded)[pair % 5]);

        source.borrowed.part = std::exchange(source.favourite, nullptr);
        loaded = reloaded(root, types());
        CHECK(all_of(loaded)[pair / 5]->borrowed.part == all_of(loaded)[pair % 5]);
    }
}

struct Factory {
    int number = 0;
    ref<Part> made;

    friend constexpr auto describe(keel::tag<Factory>) {
        return keel::members(
            keel::rest_transient,
            keel::property(
                "made",
                [](const Factory& factory) { return make_part(factory.number, {make_part(-1)}); },
                [](Factory& factory, ref<Part> saved) { factory.made = std::move(saved); }));
    }
};

TEST_CASE_METHOD(no_leaks, "temporary objects from a getter are saved whole, and stay distinct") {
    const auto loaded = reloaded(std::vector<Factory>{{1, {}}, {2, {}}}, types());
    CHECK(loaded[0].made->number == 1);
    CHECK(loaded[1].made->number == 2);
    CHECK(loaded[1].made->parts.at(0)->number == -1);
    CHECK(alive() == 4);
}

struct Run {
    int value = 0;
    bool operator==(const Run&) const = default;

    friend constexpr auto describe(keel::tag<Run>) {
        using array = keel::shared_array<int>;
        return keel::codec([](Run run) { return array{run.value}; },
                           [](const array& saved) { return Run{saved[0]}; });
    }
};

TEST_CASE("temporary arrays from a codec are not taken for one another") {
    CHECK(support::round_trips(std::vector<Run>{{1}, {2}, {3}}));
}

} // namespace
