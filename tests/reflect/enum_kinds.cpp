#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <vector>

namespace {

using keel::errc;
using support::load_as;
using support::refused;
using support::round_trips;
using support::value_of;

template <class Enum>
bool is_unsavable(Enum value) {
    return refused(keel::to_bytes({}, value), errc::bad_value, "knows no name for the value");
}

enum class Side { left, middle, right };
enum class Part { none, wheel = 3000, axle };
enum class Far : std::uint32_t { first = 40'000, second };
enum Format { rgb = 54'321, rgba };
enum class Ticket : std::uint32_t {};
enum class Entity : std::uint32_t { invalid = ~0U };
enum class Layer : std::uint32_t { ground = 1, air = 2, all = ~0U };
enum class Door { closed = 1, open = 2, gone = 4 };
enum class Quality { low = 1, medium = 2, high = 4 };
enum Plain : unsigned { no_key = 0, shift = 1, control = 2 };
enum class Top : int { low = 1, next = 2, high = INT32_MIN };

enum class Style { none, bold, italic };

constexpr Style operator|(Style left, Style right) {
    return Style{static_cast<int>(left) | static_cast<int>(right)};
}

constexpr auto describe(keel::tag<Quality>) {
    return keel::as_names;
}

TEST_CASE("a value without a name is not saved") {
    CHECK(is_unsavable(Side{3}));
    CHECK(is_unsavable(Side{-1}));
    CHECK(is_unsavable(Part::axle) == (KEEL_HAS_REFLECTION == 0));
    CHECK(is_unsavable(Far::second) == (KEEL_HAS_REFLECTION == 0));
    CHECK(is_unsavable(rgba) == (KEEL_HAS_REFLECTION == 0));
    CHECK(is_unsavable(Door{9}));
    CHECK(is_unsavable(Quality{3}));
}

TEST_CASE("zero, combinations of flags, and the numbers of an empty enum are saved") {
    CHECK(round_trips(Door{}));
    CHECK(round_trips(Door{5}));
    CHECK(round_trips(static_cast<Plain>(shift | control)));
    CHECK(round_trips(Style::bold | Style::italic));
    CHECK(round_trips(Top{INT32_MIN | 2}));
    CHECK(round_trips(Ticket{123'456}));
    CHECK(round_trips(Entity{123'456}));
    CHECK(round_trips(Layer::all));
    CHECK(round_trips(Layer{3}));
}

TEST_CASE("a copy in memory may hold any value") {
    CHECK(value_of(keel::clone({}, Part::axle)) == Part::axle);
}

TEST_CASE("a number converts only to a value of the enum") {
    CHECK(value_of(keel::value{2}.as<Side>()) == Side::right);
    CHECK_FALSE(keel::value{3}.as<Side>());
    CHECK(value_of(keel::value{6}.as<Door>()) == Door{6});
}

namespace first {

enum Sides : unsigned { none = 0, top = 1, bottom = 2, every = 3 };
enum class Senses { sight = 1, sound = 2, smell = 4, usual = 3, all = 7 };
enum class Heading { none, north, east, south };
enum class Level { intro = 1, caves = 2, castle = 4 };
enum class Gear { low = 1, high = 2 };
enum class Spell { none, fire, ice };

/// Stands for a file from keel 0.2.0, which saved any number.
constexpr auto describe(keel::tag<Spell>) {
    return keel::as_numbers;
}

} // namespace first

namespace second {

enum Sides : unsigned { none = 0, top = 1, bottom = 2, left = 4, every = 7 };
enum class Senses { smell = 1, touch = 2, sight = 4, sound = 8, usual = 6, all = 15 };
enum class Heading { none, up, down, in, out, north, east, south };
enum class Level { intro = 1, caves = 2, castle = 50 };
enum class Gear { low, high };
enum class Spell { none, wind, fire, ice };

} // namespace second

namespace third {

enum class Heading { none, north = 1, east = 2, south = 4 };
enum class Level { intro = 1, caves = 2, castle = 50 };
enum class Senses { sound = 1, sight = 2, smell = 4 };

constexpr auto describe(keel::tag<Level>) {
    return keel::as_numbers;
}

constexpr auto describe(keel::tag<Senses>) {
    return keel::as_flags;
}

} // namespace third

TEST_CASE("flags that equal a mask keep their bits when the mask changes or goes") {
    CHECK(value_of(load_as<second::Sides>(first::every)) == (second::top | second::bottom));
    CHECK(value_of(load_as<second::Senses>(first::Senses::all)) == second::Senses{1 | 4 | 8});
    CHECK(value_of(load_as<second::Senses>(first::Senses::usual)) == second::Senses{4 | 8});
    CHECK(value_of(load_as<third::Senses>(first::Senses::all)) == third::Senses{7});
}

TEST_CASE("an enumerator that happens to have several bits goes by its name") {
    CHECK(value_of(load_as<second::Heading>(first::Heading::south)) == second::Heading::south);
    CHECK(value_of(load_as<third::Heading>(first::Heading::south)) == third::Heading::south);
}

TEST_CASE("a number that may or may not be flags needs the enum's word") {
    CHECK(refused(load_as<second::Level>(first::Level{6}), errc::bad_value,
                  "no name for the value 6 of Level"));
    CHECK(value_of(load_as<second::Level>(first::Level{3})) == second::Level{3});
    CHECK(value_of(load_as<third::Level>(first::Level{6})) == third::Level{6});
    CHECK(value_of(load_as<third::Level>(first::Level::castle)) == third::Level::castle);
}

TEST_CASE("a number without a name does not become an enumerator that has moved there") {
    CHECK(refused(load_as<second::Spell>(first::Spell{3}), errc::bad_value, "have moved since"));
    CHECK(refused(load_as<second::Gear>(first::Gear{}), errc::bad_value, "have moved since"));
}

TEST_CASE("a file's numbers without names load, and are reported") {
    keel::load_report report;
    const std::vector saved{first::Spell{40}, first::Spell::ice, first::Spell{41}};
    const auto loaded = load_as<std::vector<second::Spell>>(saved, {}, {.report = &report});
    CHECK(value_of(loaded) ==
          std::vector{second::Spell{40}, second::Spell::ice, second::Spell{41}});
    CHECK(report.text() == "kept the unnamed value of Spell (2)\n");
}

} // namespace
