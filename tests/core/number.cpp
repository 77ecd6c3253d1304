#include <keel/core/number.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

namespace {

using keel::detail::any_number;

template <class T>
using limits = std::numeric_limits<T>;

template <class To, class From>
constexpr bool becomes(From value, To expected) {
    To target{};
    return any_number{value}.convert_to(target) && target == expected;
}

/// Whether the conversion fails and leaves its target alone.
template <class To, class From>
constexpr bool is_refused_by(From value) {
    To target{9};
    return !any_number{value}.convert_to(target) && target == To{9};
}

TEST_CASE("an integer converts up to the edges of the target and no further") {
    STATIC_REQUIRE(becomes<std::int8_t>(127, 127));
    STATIC_REQUIRE(becomes<std::int8_t>(-128, -128));
    STATIC_REQUIRE(is_refused_by<std::int8_t>(128));
    STATIC_REQUIRE(is_refused_by<std::int8_t>(-129));
    STATIC_REQUIRE(becomes<std::uint8_t>(255, 255));
    STATIC_REQUIRE(is_refused_by<std::uint8_t>(256));
    STATIC_REQUIRE(is_refused_by<std::int32_t>(std::int64_t{1} << 40));
    STATIC_REQUIRE(becomes(limits<std::int64_t>::min(), limits<std::int64_t>::min()));
    STATIC_REQUIRE(becomes(limits<std::uint64_t>::max(), limits<std::uint64_t>::max()));
}

TEST_CASE("a conversion never changes the sign") {
    STATIC_REQUIRE(is_refused_by<std::uint64_t>(-1));
    STATIC_REQUIRE(is_refused_by<std::uint8_t>(std::int8_t{-1}));
    STATIC_REQUIRE(is_refused_by<std::int64_t>(std::uint64_t{1} << 63U));
    STATIC_REQUIRE(is_refused_by<unsigned>(-1.0));
    STATIC_REQUIRE(becomes(-0.0, 0U));
}

TEST_CASE("a real number becomes an integer only if it is whole and in range") {
    STATIC_REQUIRE(becomes(-3.0F, -3));
    STATIC_REQUIRE(is_refused_by<int>(2.5));
    STATIC_REQUIRE(is_refused_by<int>(-0.5));
    STATIC_REQUIRE(becomes(-0x1p63, limits<std::int64_t>::min()));
    STATIC_REQUIRE(becomes(0x1p63, std::uint64_t{1} << 63U));
    STATIC_REQUIRE(is_refused_by<std::int64_t>(0x1p63));
    STATIC_REQUIRE(is_refused_by<std::uint64_t>(0x1p64));
    CHECK(is_refused_by<int>(limits<double>::infinity()));
    CHECK(is_refused_by<int>(limits<double>::quiet_NaN()));
}

TEST_CASE("an integer becomes a real number only if no digit is lost") {
    STATIC_REQUIRE(becomes(1 << 24, 0x1p24F));
    STATIC_REQUIRE(is_refused_by<float>((1 << 24) + 1));
    STATIC_REQUIRE(is_refused_by<float>(-(1 << 24) - 1));
    STATIC_REQUIRE(becomes(limits<std::int64_t>::min(), -0x1p63));
    STATIC_REQUIRE(is_refused_by<double>(limits<std::int64_t>::max()));
    STATIC_REQUIRE(is_refused_by<double>(limits<std::uint64_t>::max()));
}

TEST_CASE("a double rounds to a float, but does not overflow") {
    STATIC_REQUIRE(becomes(0.1, 0.1F));
    STATIC_REQUIRE(becomes(double{limits<float>::lowest()}, limits<float>::lowest()));
    STATIC_REQUIRE(is_refused_by<float>(1e39));
    STATIC_REQUIRE(is_refused_by<float>(-1e39));
    CHECK(becomes(-limits<double>::infinity(), -limits<float>::infinity()));

    float target = 0;
    CHECK(any_number{limits<double>::quiet_NaN()}.convert_to(target));
    CHECK(std::isnan(target));
}

TEST_CASE("a number's text has all its digits") {
    CHECK(any_number{limits<std::int64_t>::min()}.text() == "-9223372036854775808");
    CHECK(any_number{limits<std::uint64_t>::max()}.text() == "18446744073709551615");
    CHECK(any_number{-limits<double>::max()}.text() == "-1.7976931348623157e+308");
    CHECK(any_number{2.5F}.text() == "2.5");
}

} // namespace
