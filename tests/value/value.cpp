#include "support/no_leaks.hpp"
#include "support/results.hpp"

#include <keel/value.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

namespace {

using keel::compound;
using keel::errc;
using keel::value;
using support::no_leaks;
using support::refused;
using support::value_of;

struct Vec3 {
    float x, y, z;
};

struct Crate {
    std::string name;
    std::vector<double> size;
};

enum class Team { red, blue };

class Lamp : public keel::object<Lamp> {};
class Torch : public keel::object<Torch, Lamp> {};
class Wall : public keel::object<Wall> {};

/// Has no description.
class Token {
public:
    explicit Token(std::shared_ptr<int> count) : count_(std::move(count)) {}

private:
    std::shared_ptr<int> count_;
};

template <class T>
bool lies_inside(const value& holder) {
    const void* const address = holder.get_if<T>();
    const std::less<const void*> before;
    return address != nullptr && !before(address, &holder) && before(address, &holder + 1);
}

bool are_unordered(const value& left, const value& right) {
    return (left <=> right) == std::partial_ordering::unordered && left != right;
}

TEST_CASE("an empty value has no type, and becomes only what can be empty") {
    const value nothing;
    CHECK(!nothing.has_value());
    CHECK(!value{nullptr}.has_value());
    CHECK(nothing.type().name() == "void");
    CHECK(nothing.get_if<int>() == nullptr);
    CHECK(!value_of(nothing.as<std::optional<int>>()));
    CHECK(!value_of(nothing.as<keel::ref<Lamp>>()));
    CHECK(refused(nothing.as<int>(), errc::wrong_type, "an empty value does not convert to i32"));
}

TEST_CASE("a value knows the exact type that it holds") {
    const value place = Vec3{1, 2, 3};
    REQUIRE(place.is<Vec3>());
    CHECK(place.get_if<Vec3>()->z == 3);
    CHECK(place.type().name() == "Vec3");
    CHECK(value{1}.get_if<unsigned>() == nullptr);
    CHECK(value{1}.type() == value{2}.type());
    CHECK(value{1}.type() != value{1.0}.type());
    CHECK(value{Team::red}.type().enumerators() == std::vector<std::string_view>{"red", "blue"});

    const keel::data_type map = value{std::map<std::string, int>{}}.type();
    CHECK(map.name() == "map<string, i32>");
    CHECK(map.parts().at(1).is<int>());
}

TEST_CASE("a value owns its text") {
    std::string text = "a text too long for a string's own room";
    const value from_view = std::string_view{text};
    const value from_pointer = text.c_str();
    text.assign(text.size(), '-');
    CHECK(from_view.is<std::string>());
    CHECK(from_view == "a text too long for a string's own room");
    CHECK(from_pointer == from_view);
    CHECK(value{static_cast<const char*>(nullptr)} == "");
}

TEST_CASE("small values lie inside the value, with nothing allocated for them") {
    CHECK(lies_inside<bool>(true));
    CHECK(lies_inside<double>(2.5));
    CHECK(lies_inside<Team>(Team::blue));
    CHECK(lies_inside<Vec3>(Vec3{}));
    CHECK(lies_inside<std::array<double, 4>>(std::array<double, 4>{}));
    CHECK(lies_inside<std::string>("short"));
    CHECK(lies_inside<keel::ref<Lamp>>(keel::make<Lamp>()));
    CHECK(!lies_inside<std::array<double, 5>>(std::array<double, 5>{}));
}

TEST_CASE("copies share a large value, which taking it out does not disturb") {
    const value first = Crate{"crate", {1, 2.5}};
    value second = first;
    CHECK(second.get_if<Crate>() == first.get_if<Crate>());
    CHECK(value_of(second.as<Crate>()).name == "crate");
    second = 1;
    CHECK(first.get_if<Crate>()->name == "crate");
}

TEST_CASE("a value can be assigned itself, or a part of itself") {
    value nested = compound{"a text too long for a string's own room", 2};
    const value& same = nested;
    nested = same;
    nested = nested.get_if<compound>()->front();
    CHECK(nested == "a text too long for a string's own room");
}

TEST_CASE("a value holds a type that cannot be copied") {
    const value owner = std::make_unique<int>(7);
    CHECK(*value_of(owner.as<std::unique_ptr<int>>()) == 7);
    CHECK(**owner.get_if<std::unique_ptr<int>>() == 7);
}

TEST_CASE("a type without a description is carried, and destroyed with the last copy") {
    const auto count = std::make_shared<int>();
    value token = Token{count};
    value copy = token;
    CHECK(copy == token);
    CHECK(copy.text().find("Token>") != std::string::npos);
    CHECK(refused(copy.as<int>(), errc::wrong_type, "does not convert to i32"));
    token = {};
    CHECK(count.use_count() == 2);
    copy = {};
    CHECK(count.use_count() == 1);
}

TEST_CASE_METHOD(no_leaks, "an object is held by a ref, and converts as it would cast") {
    auto torch = keel::make<Torch>();
    const value held = static_cast<Lamp&>(*torch);
    CHECK(held.is<keel::ref<Lamp>>());
    CHECK(held == torch.get());
    CHECK(held == keel::weak<Torch>{torch});
    CHECK(held != keel::make<Torch>());
    torch.reset();
    CHECK(alive() == 1);
    CHECK(held.text() == "Torch");
    CHECK(value_of(held.as<keel::ref<Torch>>()));
    CHECK(!value_of(held.as<keel::weak<Lamp>>()).expired());
    CHECK(refused(held.as<keel::ref<Wall>>(), errc::wrong_type, "does not convert to ref<Wall>"));
    CHECK(refused(value{keel::make<Lamp>()}.as<keel::ref<Torch>>(), errc::wrong_type,
                  "a Lamp is not a Torch"));
    CHECK(!value{keel::ref<const Lamp>{keel::make<Lamp>()}}.as<keel::ref<Lamp>>());
}

TEST_CASE("numbers compare exactly, whatever their types") {
    CHECK(value{1} == 1.0);
    CHECK(value{-1} < 1U);
    CHECK(value{0.1F} != 0.1);
    CHECK(value{(std::int64_t{1} << 53) + 1} > 0x1p53);
    CHECK(value{std::numeric_limits<std::uint64_t>::max()} < 0x1p64);
    CHECK(are_unordered(std::numeric_limits<double>::quiet_NaN(), 1));
}

TEST_CASE("structs and containers compare part by part, and unlike kinds not at all") {
    CHECK(value{Vec3{1, 2, 3}} == Vec3{1, 2, 3});
    CHECK(value{Vec3{1, 2, 3}} < Vec3{1, 3, 0});
    CHECK(value{std::vector{1, 2}} == value{compound{1.0, 2U}});
    CHECK(value{std::vector{1}} < value{std::vector{1, 0}});
    CHECK(value{std::unordered_set{1, 14, 27}} == value{std::unordered_set{27, 1, 14}});
    CHECK(value{std::optional{3}} == 3);
    CHECK(value{std::optional<int>{}} == value{});
    CHECK(value{"a"} < "b");
    CHECK(are_unordered("1", 1));
    CHECK(are_unordered(Team::red, 0));
    CHECK(are_unordered(Vec3{}, Crate{}));
}

TEST_CASE("a value prints on one line") {
    CHECK(value{}.text() == "null");
    CHECK(value{Crate{"crate", {1, 2.5}}}.text() == R"({name: "crate", size: [1, 2.5]})");
    CHECK(value{compound{true, 0.1F, Team::blue, nullptr}}.text() == "(true, 0.1, blue, null)");
    CHECK(value{std::map<std::string, int>{{"a", 1}, {"b", 2}}}.text() == R"({"a": 1, "b": 2})");
    CHECK(value{"\"\\\n"}.text() == R"("\"\\\x0A")");

    std::ostringstream stream;
    stream << value{std::int8_t{-7}};
    CHECK(stream.str() == "-7");
}

} // namespace
