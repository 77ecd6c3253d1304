#include "support/results.hpp"

#include <keel/catalog.hpp>

#include <catch2/catch_test_macros.hpp>

#include <atomic>
#include <string>
#include <thread>
#include <vector>

namespace {

struct Pair {
    int first = 0;
    int second = 0;
};

struct Pairs {
    Pair a, b, c, d, e, f, g, h;
};

struct Counter : keel::object<Counter> {
    Pairs pairs;

    [[nodiscard]] int twice(int number) const { return 2 * number; }

    friend constexpr auto describe(keel::tag<Counter>) {
        return keel::members(keel::member<&Counter::pairs>(), keel::member<&Counter::twice>());
    }
};

/// Whether each use by name gives what it should, on an object of this thread's own.
bool uses_names(const keel::catalog& types, const keel::accessor& shared) {
    const keel::ref<Counter> counter = types.create<Counter>("Counter").value();
    bool is_right = true;
    for (int number = 0; number < 32; ++number) {
        const std::string path = std::string{"pairs."} + static_cast<char>('a' + (number % 8)) +
                                 (number < 16 ? ".first" : ".second");
        is_right = is_right && keel::set(types, *counter, path, number) &&
                   keel::get(types, *counter, path).value() == number &&
                   keel::accessor{shared}.set(*counter, number) &&
                   shared.get<int>(*counter).value() == number &&
                   keel::call(types, *counter, "twice", number).value() == 2 * number;
    }
    return is_right;
}

} // namespace

TEST_CASE("threads share a catalog and an accessor from their first use on") {
    for (int round = 0; round < 20; ++round) {
        keel::catalog types{keel::registry<Counter>{}};
        const keel::accessor shared =
            support::value_of(keel::accessor::find<Counter>(types, "pairs.h.second"));
        // The threads then also find the accessor's class again at the same time.
        REQUIRE(support::succeeded(types.join(keel::catalog{})));
        std::atomic<int> right{0};
        std::vector<std::thread> threads(4);
        for (std::thread& each : threads) {
            each = std::thread{[&] { right += uses_names(types, shared) ? 1 : 0; }};
        }
        for (std::thread& each : threads) {
            each.join();
        }
        CHECK(right == 4);
    }
}
