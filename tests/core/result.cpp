#include "support/assertion.hpp"
#include "support/results.hpp"

#include <keel/core.hpp>
#include <keel/core/text.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace {

using keel::errc;
using keel::error;
using keel::result;
using support::refused;

result<int> half(int number) {
    if (number % 2 != 0) {
        return error{errc::bad_value, "odd"};
    }
    return number / 2;
}

TEST_CASE("numbers in a text are spelt in full, at the ends of their ranges too") {
    CHECK(keel::detail::concatenate({0, " ", -7, " ", INT64_MIN, " ", UINT64_MAX}) ==
          "0 -7 -9223372036854775808 18446744073709551615");
    CHECK(keel::detail::concatenate({0.0F, " ", -0.0, " ", 1e-45F, " ", 5e-324}) ==
          "0 -0 1e-45 5e-324");
}

TEST_CASE("a result holds a value or an error") {
    result<std::string> good = "door";
    REQUIRE(good.has_value());
    good->append("way");
    CHECK(*good == "doorway");
    CHECK(std::as_const(good).value() == "doorway");
    CHECK(std::as_const(good)->size() == 7);
    CHECK(good.value_or("wall") == "doorway");

    const result<std::string> bad = error{errc::damaged, "torn"};
    CHECK_FALSE(bad);
    CHECK(bad.error().code() == errc::damaged);
    CHECK(bad.value_or("wall") == "wall");
    CHECK(half(3).value_or(-1) == -1);
    CHECK(half(3).error().reason() == "odd");

    good = bad;
    CHECK(refused(good, errc::damaged, "torn"));
    good = "gate";
    CHECK(good.value() == "gate");
}

TEST_CASE("a false or empty value is still a success") {
    result<bool> no = false;
    const result<bool> copy = no;
    no = true;
    CHECK(copy.has_value());
    CHECK_FALSE(*copy);
    CHECK(result<std::optional<int>>{std::nullopt}.has_value());
    STATIC_REQUIRE_FALSE(std::is_convertible_v<result<int>, bool>);
    STATIC_REQUIRE_FALSE(std::is_convertible_v<result<int>, result<bool>>);
}

TEST_CASE("and_then and transform pass a value on, and an error through") {
    const result<int> four = 4;
    const result<int> failed = half(1);
    const auto text = [](int number) { return std::to_string(number); };
    CHECK(*four.and_then(half).and_then(half) == 1);
    CHECK(*four.transform(text) == "4");
    CHECK(*half(4).transform(text) == "2");
    CHECK(refused(half(2).and_then(half), errc::bad_value, "odd"));
    CHECK(refused(failed.and_then(half).and_then(half), errc::bad_value, "odd"));
    CHECK(refused(failed.transform(text), errc::bad_value, "odd"));
    CHECK(refused(half(1).transform(text), errc::bad_value, "odd"));

    int seen = 0;
    const result<void> done = four.transform([&](int number) { seen = number; });
    CHECK(done.has_value());
    CHECK(seen == 4);
}

TEST_CASE("or_else recovers from an error and leaves a value") {
    const auto zero = [](const error&) -> result<int> { return 0; };
    const result<int> failed = half(1);
    const result<int> four = 4;
    CHECK(*failed.or_else(zero) == 0);
    CHECK(*four.or_else(zero) == 4);
    CHECK(*half(1).or_else(zero) == 0);
    CHECK(*half(6).or_else(zero) == 3);
}

TEST_CASE("a result of void chains like any other") {
    const result<void> good;
    const result<void> bad = error{errc::io_failed, "full"};
    const auto forgive = [](const error&) { return result<void>{}; };
    good.value();
    CHECK(*good.and_then([] { return half(8); }) == 4);
    CHECK(*good.transform([] { return 5; }) == 5);
    CHECK(good.or_else(forgive).has_value());
    CHECK(bad.or_else(forgive).has_value());
    CHECK(refused(bad.and_then([] { return half(8); }), errc::io_failed, "full"));
    CHECK(refused(bad.transform([] {}), errc::io_failed, "full"));
}

TEST_CASE("a value that can only move goes through every member") {
    using box = std::unique_ptr<int>;
    const auto seven = []() -> result<box> { return std::make_unique<int>(7); };
    STATIC_REQUIRE_FALSE(std::is_copy_constructible_v<result<box>>);
    CHECK(**seven() == 7);
    CHECK(*seven().value() == 7);
    CHECK(*seven().value_or(nullptr) == 7);
    CHECK(**seven().transform([](box held) { return held; }) == 7);
    CHECK(**seven().and_then([](box held) -> result<box> { return held; }) == 7);
    CHECK(**seven().or_else([&](const error&) { return seven(); }) == 7);
}

TEST_CASE("a loop over the value of a temporary result does not dangle") {
    int sum = 0;
    for (const int number : *result<std::vector<int>>{{1, 2, 3}}) {
        sum += number;
    }
    CHECK(sum == 6);
}

TEST_CASE("an error's message has those parts of its place that are known") {
    error failure{errc::unknown_name, "not in the class"};
    CHECK(failure.message() == "not in the class");
    CHECK_FALSE(failure.offset().has_value());
    failure.set_offset(0);
    CHECK(failure.message() == "offset 0: not in the class");
    failure.set_offset(412);
    failure.set_path("Light.range");
    failure.set_file("level.keel");
    CHECK(failure.message() == "level.keel: Light.range (offset 412): not in the class");
    CHECK(failure.file() == "level.keel");
    CHECK(failure.path() == "Light.range");
    CHECK(failure.reason() == "not in the class");
}

TEST_CASE("a message stays on one line, and keeps its Unicode") {
    CHECK(error{errc::damaged, "a\nb\x1B[0m\x7F 扉"}.message() == R"(a\x0Ab\x1B[0m\x7F 扉)");
}

TEST_CASE("setting the assertion handler gives the one before, and null restores the first") {
    const keel::assertion_handler mine = [](const char*) {};
    const keel::assertion_handler first = keel::set_assertion_handler(mine);
    CHECK((keel::set_assertion_handler(nullptr) == mine));
    CHECK((keel::set_assertion_handler(first) == first));
}

#if defined(KEEL_TEST_CAN_FORK)
TEST_CASE("reading the absent half of a result tells the handler, then aborts") {
    using support::asserts;
    CHECK(asserts("keel: this result has no value: odd", [] { static_cast<void>(*half(1)); }));
    CHECK(asserts("keel: this result has no error", [] { static_cast<void>(half(2).error()); }));
    CHECK(asserts("keel: this result has no value: full",
                  [] { result<void>{error{errc::io_failed, "full"}}.value(); }));
}
#endif

TEST_CASE("a const temporary gives its value and its error by value") {
    using temporary = const keel::result<std::string>;
    STATIC_CHECK(std::is_same_v<decltype(std::declval<temporary>().value()), std::string>);
    STATIC_CHECK(std::is_same_v<decltype(*std::declval<temporary>()), std::string>);
    STATIC_CHECK(std::is_same_v<decltype(std::declval<temporary>().error()), keel::error>);
}

} // namespace
