#include "support/results.hpp"
#include "support/small_stack.hpp"

#include <keel/value.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <bit>
#include <clocale>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <list>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

namespace {

using keel::compound;
using keel::errc;
using keel::value;
using support::refused;
using support::value_of;

struct Vec3 {
    float x, y, z;

    bool operator==(const Vec3&) const = default;
};

struct Cell {
    int z, y, x;
};

struct Colour {
    float red, green, blue;
};

enum class Team { red, blue };
enum class Paint { blue, green };

struct Percent {
    int points;

    friend constexpr auto describe(keel::tag<Percent>) {
        return keel::members(
            keel::member<&Percent::points>(),
            keel::conversion([](const Percent& share) { return share.points / 100.0; }),
            keel::conversion([](double share) -> keel::result<Percent> {
                if (share > 1) {
                    return keel::error{errc::bad_value, "that is more than the whole"};
                }
                return Percent{static_cast<int>(share * 100)};
            }));
    }
};

template <class T>
T as(const value& given) {
    return value_of(given.as<T>());
}

template <class Number>
bool survives_text(Number number) {
    const auto text = as<std::string>(number);
    UNSCOPED_INFO(text);
    const keel::result<Number> back = value{text}.as<Number>();
    return back && *back == number && std::signbit(*back) == std::signbit(number);
}

template <class Number>
void check_limits_survive_text() {
    using limits = std::numeric_limits<Number>;
    for (const Number number : {limits::lowest(), limits::min(), limits::max(),
                                limits::denorm_min(), limits::infinity()}) {
        CHECK(survives_text(number));
    }
}

TEST_CASE("a number converts to any type that keeps it") {
    CHECK(as<std::uint8_t>(255) == 255);
    CHECK(as<int>(-3.0) == -3);
    CHECK(as<float>(0.1) == 0.1F);
    CHECK(as<bool>(1));
    CHECK(as<int>(true) == 1);
    CHECK(refused(value{256}.as<std::uint8_t>(), errc::bad_value, "256 does not fit in u8"));
    CHECK(!value{-1}.as<std::uint64_t>());
    CHECK(!value{2.5}.as<int>());
    CHECK(!value{2}.as<bool>());
    CHECK(!value{16'777'217}.as<float>());
    CHECK(!value{1e39}.as<float>());
    CHECK(!value{std::numeric_limits<double>::quiet_NaN()}.as<int>());
}

TEST_CASE("text converts to the number that it spells") {
    CHECK(as<int>(" +42\n") == 42);
    CHECK(as<int>("010") == 10);
    CHECK(as<int>("1.5e1") == 15);
    CHECK(as<unsigned>("-0") == 0);
    CHECK(as<double>("-.5") == -0.5);
    CHECK(as<double>("5.") == 5);
    CHECK(as<double>("1.25E-2") == 0.0125);
    CHECK(as<double>("100000000000000000000") == 1e20);
    CHECK(std::isnan(as<double>("nan")));
    CHECK(as<bool>("true"));
    CHECK(as<std::string>(false) == "false");
}

TEST_CASE("text that is no number, or one that would be lost, is refused") {
    for (const char* const text : {"",
                                   " ",
                                   "-",
                                   ".",
                                   "e5",
                                   "1e",
                                   "1.5e",
                                   "1.5e+",
                                   "1.2.3",
                                   "1e2.5",
                                   "--1",
                                   "1-",
                                   "1 2",
                                   "1,5",
                                   "0x10",
                                   "12px",
                                   "1e999",
                                   "1.0e-999",
                                   "1.0e99999999999999999999",
                                   "18446744073709551617"}) {
        CAPTURE(text);
        CHECK(refused(value{text}.as<double>(), errc::bad_value, "is not a value of f64"));
    }
    CHECK(!value{std::string{"1\0", 2}}.as<int>());
    CHECK(!value{"-9223372036854775809"}.as<std::int64_t>());
    CHECK(!value{"18446744073709551616"}.as<std::uint64_t>());
    CHECK(!value{"9007199254740993"}.as<double>());
    CHECK(!value{"3.5e38"}.as<float>());
}

TEST_CASE("numbers at the edges come back from their text") {
    check_limits_survive_text<std::int64_t>();
    check_limits_survive_text<std::uint64_t>();
    check_limits_survive_text<float>();
    check_limits_survive_text<double>();
    CHECK(survives_text(-0.0));
    CHECK(survives_text(1.2345678901234568e20)); // shortest with all its 21 digits
    CHECK(survives_text(7.038531e-26F));         // by way of a double, it rounds to its neighbour
}

TEST_CASE("random floats and doubles come back from their text") {
    std::mt19937_64 random{1};
    for (int trial = 0; trial < 2000; ++trial) {
        const auto wide = std::bit_cast<double>(std::uint64_t{random()});
        const auto narrow = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
        REQUIRE((std::isnan(wide) || survives_text(wide)));
        REQUIRE((std::isnan(narrow) || survives_text(narrow)));
    }
}

TEST_CASE("a locale with a decimal comma changes no text") {
    const std::string before = std::setlocale(LC_NUMERIC, nullptr);
    if (std::setlocale(LC_NUMERIC, "de_DE.UTF-8") == nullptr &&
        std::setlocale(LC_NUMERIC, "fr_FR.UTF-8") == nullptr) {
        WARN("no locale with a decimal comma is installed, so this runs in the C locale");
    }
    CHECK(value{"1.5"}.as<double>().value_or(0) == 1.5);
    CHECK(!value{"1,5"}.as<double>());
    CHECK(value{1234.5}.text() == "1234.5");
    std::setlocale(LC_NUMERIC, before.c_str());
}

TEST_CASE("an enum converts by name, and to and from its number") {
    CHECK(as<Team>("blue") == Team::blue);
    CHECK(as<Team>(1) == Team::blue);
    CHECK(as<int>(Team::blue) == 1);
    CHECK(as<std::string>(Team::red) == "red");
    CHECK(as<Paint>(Team::blue) == Paint::blue);
    CHECK(!value{Team::red}.as<Paint>());
    CHECK(refused(value{"bleu"}.as<Team>(), errc::bad_value, "the nearest is blue"));
}

enum class Access { read = 1, write = 2, run = 4 };
enum class Rights { run = 1, read = 2, write = 4 };

constexpr auto describe(keel::tag<Access>) {
    return keel::as_flags;
}

constexpr auto describe(keel::tag<Rights>) {
    return keel::members(keel::as_flags, keel::renamed("execute", "run"));
}

TEST_CASE("flags convert bit by bit, and a number without a name converts to no other enum") {
    CHECK(as<std::string>(Access{3}) == "read | write");
    CHECK(as<Access>("run|read") == Access{5});
    CHECK(as<Rights>(Access{3}) == Rights{6});
    CHECK(as<Rights>(Access{}) == Rights{});
    CHECK(as<Rights>("execute") == Rights::run);
    CHECK(refused(value{"read | wirte"}.as<Access>(), errc::bad_value, "the nearest is write"));
    CHECK(!value{"red | blue"}.as<Team>());
    CHECK(refused(value{Access{}}.as<Team>(), errc::bad_value, "has no name"));
    CHECK(refused(value{7}.as<Team>(), errc::bad_value, "7 is not a value of Team"));
}

TEST_CASE("a compound converts to a struct, a tuple or a container, and back") {
    CHECK(as<Vec3>(compound{1, 2.5, "3"}) == Vec3{1, 2.5F, 3});
    CHECK(as<std::tuple<int, std::string>>(compound{"1", 2}) ==
          std::tuple<int, std::string>{1, "2"});
    CHECK(as<std::vector<int>>(compound{}).empty());
    CHECK(as<std::vector<Vec3>>(compound{value{compound{1, 2, 3}}}).at(0).z == 3);
    CHECK(as<std::map<int, bool>>(compound{value{compound{4, true}}}).at(4));
    CHECK(as<compound>(Vec3{1, 2, 3}).at(1).is<float>());
    CHECK(as<std::array<int, 3>>(Vec3{1, 2, 3}) == std::array{1, 2, 3});

    CHECK(refused(value{compound{1, 2}}.as<Vec3>(), errc::wrong_type, "takes 3 values, not 2"));
    CHECK(refused(value{compound{1, 2}}.as<std::map<int, bool>>(), errc::wrong_type, "pairs"));
    CHECK(refused(value{1}.as<compound>(), errc::wrong_type, "i32 does not convert to compound"));
}

TEST_CASE("a set refuses to lose a repeated element") {
    CHECK(as<std::set<int>>(compound{2, 1}) == std::set{1, 2});
    const keel::result<std::set<int>> repeated = value{compound{1, 1}}.as<std::set<int>>();
    REQUIRE(refused(repeated, errc::bad_value, ""));
    CHECK(repeated.error().message().find("file") == std::string::npos);
}

TEST_CASE("a struct converts to another by the names of its fields") {
    CHECK(as<Vec3>(Cell{.z = 3, .y = 2, .x = 1}) == Vec3{1, 2, 3});
    CHECK(refused(value{Vec3{}}.as<Colour>(), errc::wrong_type, "Vec3 does not convert to Colour"));
}

TEST_CASE("a value goes into an optional or the alternative that suits it, and comes out") {
    using choice = std::variant<std::monostate, std::string, std::uint8_t, float>;
    CHECK(as<std::optional<int>>("4") == 4);
    CHECK(as<int>(std::optional{4}) == 4);
    CHECK(as<choice>("4").index() == 1);
    CHECK(as<choice>(4).index() == 2);
    CHECK(as<choice>(4.0F).index() == 3);
    CHECK(as<choice>(300).index() == 3);
    CHECK(as<choice>(2.5).index() == 3);
    CHECK(as<choice>(std::monostate{}).index() == 0);
    CHECK(as<int>(choice{"12"}) == 12);
    CHECK(!value{choice{}}.as<int>());
}

struct Gain {
    int amount;
};

struct Loss {
    int amount;
};

TEST_CASE("an alternative is chosen by its meaning, or the value is refused") {
    using change = std::variant<Gain, Loss>;
    CHECK(as<std::variant<Loss, int, Gain>>(change{Gain{1}}).index() == 2);
    CHECK(as<std::variant<std::vector<Gain>, std::list<Loss>>>(std::vector{Loss{1}}).index() == 1);
    CHECK(as<std::variant<Team, Paint>>("green").index() == 1);
    CHECK(as<std::variant<Gain, Vec3>>(compound{1, 2, 3}).index() == 1);
    CHECK(as<std::variant<float, int>>(std::int64_t{4}).index() == 1);
    CHECK(as<Loss>(change{Loss{1}}).amount == 1);

    CHECK(!value{Loss{1}}.as<std::variant<Gain, int>>());
    CHECK(!value{Team::blue}.as<std::variant<Paint, Vec3>>());
    CHECK(refused(value{change{Loss{1}}}.as<Gain>(), errc::wrong_type, "holds a Loss"));
    CHECK(refused(value{compound{1}}.as<change>(), errc::wrong_type, "a Gain or a Loss"));
    CHECK(refused(value{"blue"}.as<std::variant<Team, Paint>>(), errc::wrong_type, "could be"));
}

TEST_CASE("an empty optional inside a full one stays so") {
    const std::optional<std::optional<int>> given{std::in_place};
    CHECK(as<std::optional<std::optional<double>>>(given).has_value());
}

struct Tree {
    std::vector<Tree> branches;
};

TEST_CASE("a value of any depth is printed, compared and destroyed on a small stack") {
    constexpr std::size_t levels = 20'000;
    std::size_t length = 0;
    bool is_ordered = false;
    keel::result<Tree> tree = Tree{};
    support::on_a_small_stack([&] {
        value low = 1;
        value high = 2;
        for (std::size_t level = 0; level < levels; ++level) {
            low = compound{value{low}};
            high = compound{value{high}};
        }
        length = low.text().size();
        is_ordered = low < high;
        tree = low.as<Tree>();
    });
    CHECK(length == (2 * levels) + 1);
    CHECK(is_ordered);
    CHECK(refused(tree, errc::limit_exceeded, ""));
}

TEST_CASE("a user's conversion works either way, inside containers, and may refuse") {
    CHECK(as<double>(Percent{50}) == 0.5);
    CHECK(as<Percent>(0.25).points == 25);
    CHECK(as<std::vector<Percent>>(compound{0.5, 1.0}).at(1).points == 100);
    CHECK(refused(value{2.0}.as<Percent>(), errc::bad_value, "that is more than the whole"));
    CHECK(!value{Percent{50}}.as<std::string>()); // conversions do not chain
}

} // namespace
