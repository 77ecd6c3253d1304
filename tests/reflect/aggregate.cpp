#include "support/creatures.hpp"
#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <any>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace {

template <class... Fields>
constexpr auto names_of(keel::detail::type_list<Fields...>) {
    return std::array<std::string_view, sizeof...(Fields)>{Fields::notes.name...};
}

using support::bytes_of;
using support::reloaded;
using support::round_trips;

template <class T>
constexpr auto field_names = names_of(keel::detail::fields_of<T>{});

template <class First>
struct Alone {
    First first;
};

template <class First>
struct Leading {
    First first;
    int second;
    bool operator==(const Leading&) const = default;
};

template <class First>
struct Trailing {
    int first;
    First second;
};

/// Whether the fields of structs with a T in them are all found, and no more.
template <class T>
constexpr bool is_one_field =
    field_names<Alone<T>>.size() == 1 && field_names<Leading<T>>.size() == 2 &&
    field_names<Trailing<T>>.size() == 2;

struct Greedy {
    Greedy() = default;
    template <class Anything>
    Greedy(const Anything&) {}
};

struct Id {
    explicit Id(int) {}
};

struct Empty {};

TEST_CASE("a field of any type is one field, and not taken for a base or a C array") {
    STATIC_REQUIRE(is_one_field<int>);
    STATIC_REQUIRE(is_one_field<std::string>);
    STATIC_REQUIRE(is_one_field<std::optional<int>>);
    STATIC_REQUIRE(is_one_field<std::optional<std::string>>);
    STATIC_REQUIRE(is_one_field<std::variant<int, std::string>>);
    STATIC_REQUIRE(is_one_field<std::unique_ptr<int>>);
    STATIC_REQUIRE(is_one_field<std::array<int, 3>>);
    STATIC_REQUIRE(is_one_field<std::any>);
    STATIC_REQUIRE(is_one_field<Greedy>);
    STATIC_REQUIRE(is_one_field<Id>);
    STATIC_REQUIRE(is_one_field<Empty>);
    STATIC_REQUIRE(is_one_field<Leading<Alone<int>>>);
    STATIC_REQUIRE(is_one_field<keel::ref<zoo::Rock>>);
    STATIC_REQUIRE(is_one_field<keel::weak<zoo::Rock>>);
    STATIC_REQUIRE(is_one_field<keel::shared_array<int>>);
}

TEST_CASE("a struct that starts with an optional round-trips empty and full") {
    CHECK(round_trips(Leading<std::optional<int>>{std::nullopt, 2}));
    CHECK(round_trips(Leading<std::optional<int>>{1, 2}));
}

TEST_CASE("structs of one field or none round-trip") {
    CHECK(reloaded(Alone<Alone<std::string>>{{"inner"}}).first.first == "inner");
    CHECK(reloaded(std::vector<Alone<Empty>>(3)).size() == 3);
}

struct Found {
    std::string name;
    float speed_;
    Leading<int> place;
};

class Listed {
    std::string name_ = "door";
    float speed_ = 1.5F;
    Leading<int> where_{3, 4};

    friend constexpr auto describe(keel::tag<Listed>) {
        return keel::members(keel::member<&Listed::name_>(), keel::member<&Listed::speed_>(),
                             keel::member<&Listed::where_>().named("place"));
    }
};

TEST_CASE("found fields and listed ones write the same bytes") {
    STATIC_REQUIRE(field_names<Found>[1] == "speed");
    CHECK(bytes_of(Found{"door", 1.5F, {3, 4}}) == bytes_of(Listed{}));
}

struct Noted {
    std::any cache;
    int range;
    int colour;
    const char* label = "fresh";

    friend constexpr auto describe(keel::tag<Noted>) {
        return keel::members(keel::all_fields, keel::member<&Noted::cache>().transient(),
                             keel::member<&Noted::label>().transient(),
                             keel::member<&Noted::range>("In metres").named("radius"));
    }
};

TEST_CASE("a member beside all_fields changes that field and leaves the rest") {
    struct Plain {
        int radius;
        int colour;
    };
    using range = keel::detail::type_at<1, keel::detail::fields_of<Noted>>;
    STATIC_REQUIRE(range::notes.comment() == "In metres");

    const Noted noted{1, 25, 7, "stale"};
    CHECK(bytes_of(noted) == bytes_of(Plain{25, 7}));
    const Noted loaded = reloaded(noted);
    CHECK(loaded.range == 25);
    CHECK(loaded.colour == 7);
    CHECK(std::string{loaded.label} == "fresh");
    CHECK_FALSE(loaded.cache.has_value());
}

/// An array is bound as a struct with as many fields would be.
template <std::size_t Count>
bool binds_in_order() {
    int fields[Count]{};
    const auto tied = keel::detail::field_binding<Count>::tie(fields);
    using last = keel::detail::indexed<Count - 1, int&>;
    return &static_cast<const last&>(tied).value == &fields[Count - 1];
}

TEST_CASE("a struct of up to 201 fields has a binding") {
    // Every tenth one, and all those between the first two of them.
    CHECK([]<std::size_t... Index>(std::index_sequence<Index...>) {
        return ((binds_in_order<Index + 1>() && binds_in_order<(10 * Index) + 1>()) && ...);
    }(std::make_index_sequence<21>{}));
}

} // namespace
