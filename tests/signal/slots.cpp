#include "support/assertion.hpp"
#include "support/small_stack.hpp"

#include <keel/signal.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace {

struct Count {
    void add(int amount) { total += amount; }
    void bump() { ++total; }
    int total = 0;
};

struct Tally : keel::receiver, Count {};

void double_it(int& number) {
    number *= 2;
}

TEST_CASE("an idle signal is one pointer, and firing it does nothing") {
    STATIC_CHECK(sizeof(keel::signal<int, std::string>) == sizeof(void*));
    const keel::signal<int> idle;
    idle(1);
    CHECK(idle.empty());
}

TEST_CASE("slots run in the order that they were connected") {
    keel::signal<> fired;
    std::string log;
    fired.connect([&] { log += 'a'; });
    const keel::connection middle = fired.connect([&] { log += 'b'; });
    fired.connect([&] { log += 'c'; });
    fired();
    middle.disconnect();
    fired.connect([&] { log += 'd'; });
    fired();
    CHECK(log == "abcacd");
    CHECK(fired.size() == 3);
}

TEST_CASE("a member function connects through a reference or a pointer") {
    keel::signal<int> fired;
    const auto tally = std::make_unique<Tally>();
    fired.connect<&Tally::add>(*tally);
    fired.connect<&Tally::add>(tally.get());
    fired.connect<&Tally::add>(tally);
    fired.connect<&Tally::bump>(tally);
    fired(10);
    CHECK(tally->total == 31);
}

TEST_CASE("a target that keel cannot track connects if the call says so") {
    keel::signal<int> fired;
    Count count;
    fired.connect<&Count::add>(keel::untracked(count));
    fired.connect<&Count::bump>(keel::untracked(&count));
    fired(10);
    CHECK(count.total == 11);
}

TEST_CASE("a member function may come from a later base") {
    struct Both : keel::receiver, Count {};
    keel::signal<int> fired;
    keel::queue inbox;
    Both both;
    fired.connect<&Both::add>(both);
    fired.connect(inbox.defer<&Both::add>(both));
    fired(2);
    inbox.pump();
    CHECK(both.total == 4);
}

TEST_CASE("free functions connect, and may change an argument that is a reference") {
    keel::signal<int&> fired;
    fired.connect<&double_it>();
    fired.connect(double_it);
    fired.connect(&double_it);
    int number = 1;
    fired(number);
    CHECK(number == 8);
}

TEST_CASE("a callable may be move-only and keep state") {
    keel::signal<int&> fired;
    fired.connect([count = std::make_unique<int>(), step = 0](int& seen) mutable {
        seen = *count += ++step;
    });
    int seen = 0;
    fired(seen);
    fired(seen);
    CHECK(seen == 3);
}

TEST_CASE("a slot takes as many of the leading arguments as it can") {
    keel::signal<int, std::string, char, double, bool> fired;
    std::string log;
    fired.connect([&] { log += "none "; });
    fired.connect(
        [&](long number, const std::string& text) { log += std::to_string(number) + text; });
    fired.connect([&](const auto&... all) { log += std::to_string(sizeof...(all)); });
    fired(7, " of ", 'c', 0.5, true);
    CHECK(log == "none 7 of 5");
}

TEST_CASE("no slot can change an argument by value for the next") {
    keel::signal<std::string> fired;
    std::string source(40, 'x');
    std::vector<std::string> seen;
    for (int count = 0; count < 2; ++count) {
        fired.connect([&](std::string text) {
            seen.push_back(std::move(text));
            source.clear();
        });
    }
    fired(source);
    CHECK(seen == std::vector<std::string>(2, std::string(40, 'x')));
}

TEST_CASE("an over-aligned callable is stored at its alignment") {
    struct alignas(256) Wide {
        void operator()(std::uintptr_t& bits) const {
            bits |= reinterpret_cast<std::uintptr_t>(this) % alignof(Wide) + 1;
        }
    };
    keel::signal<std::uintptr_t&> fired;
    for (int count = 0; count < 8; ++count) {
        fired.connect(Wide{});
    }
    std::uintptr_t bits = 0;
    fired(bits);
    CHECK(bits == 1);
}

TEST_CASE("a signal forwards to another until either is destroyed") {
    auto first = std::make_unique<keel::signal<int, char>>();
    auto second = std::make_unique<keel::signal<int>>();
    Tally tally;
    second->connect<&Tally::add>(tally);
    const keel::connection link = first->connect(*second);
    (*first)(5, 'x');
    CHECK(tally.total == 5);
    SECTION("the first") {
        first.reset();
        CHECK(second->size() == 1);
    }
    SECTION("the second") {
        second.reset();
        CHECK(first->empty());
    }
    CHECK_FALSE(link.connected());
}

TEST_CASE("a long chain of forwarding signals fires in order on a small stack") {
    std::vector<keel::signal<int>> chain(20'000);
    std::vector<std::size_t> order;
    for (std::size_t index = 0; index < chain.size(); ++index) {
        if (index + 1 < chain.size()) {
            chain[index].connect(chain[index + 1]);
        }
        chain[index].connect([&order, index] { order.push_back(index); }).once();
    }
    support::on_a_small_stack([&] { chain[0](1); });
    CHECK(order.size() == chain.size());
    CHECK(std::is_sorted(order.rbegin(), order.rend()));
    CHECK(chain[100].size() == 1);
}

TEST_CASE("a connection that is empty, or outlives its signal, does nothing") {
    const keel::connection orphan = keel::signal<>{}.connect([] {});
    for (const keel::connection& link : {keel::connection{}, orphan}) {
        link.once().block();
        CHECK_FALSE(link.blocked());
        link.unblock();
        CHECK_FALSE(link.connected());
        link.disconnect();
    }
}

TEST_CASE("disconnecting destroys the callable, though a handle remains") {
    keel::signal<> fired;
    const auto token = std::make_shared<int>();
    const keel::connection link = fired.connect([token] {});
    CHECK(token.use_count() == 2);
    link.disconnect();
    CHECK(token.use_count() == 1);
}

TEST_CASE("a scoped connection disconnects at its end or when assigned to, unless released") {
    keel::signal<> fired;
    const keel::connection first = fired.connect([] {});
    const keel::connection second = fired.connect([] {});
    {
        keel::scoped_connection scoped = first;
        scoped = first;
        CHECK(first.connected());
        scoped = second;
        CHECK_FALSE(first.connected());
        keel::scoped_connection moved = std::move(scoped);
        scoped = fired.connect([] {});
        CHECK(moved.release() == second);
    }
    CHECK(second.connected());
    CHECK(fired.size() == 1);
}

TEST_CASE("a blocked slot keeps its place") {
    keel::signal<> fired;
    std::string log;
    const keel::connection link = fired.connect([&] { log += 'a'; });
    fired.connect([&] { log += 'b'; });
    link.block();
    fired();
    link.unblock();
    fired();
    CHECK(log == "bab");
}

TEST_CASE("scoped blocks nest, on a connection and on a signal") {
    keel::signal<> fired;
    Tally tally;
    keel::connection link = fired.connect<&Tally::bump>(tally);
    const auto fire_while_blocked = [&](auto& target) {
        const keel::scoped_block outer{target};
        {
            const keel::scoped_block inner{target};
        }
        CHECK(target.blocked());
        fired();
    };
    fire_while_blocked(link);
    fire_while_blocked(fired);
    CHECK(tally.total == 0);
    fired();
    CHECK(tally.total == 1);
}

TEST_CASE("a fire-once slot runs once, even if it was blocked or fires again") {
    keel::signal<> fired;
    int calls = 0;
    const auto again = [&] {
        ++calls;
        fired();
    };
    const keel::connection link = fired.connect(again).once();
    link.block();
    fired();
    CHECK(link.connected());
    link.unblock();
    fired();
    fired();
    CHECK(calls == 1);
    CHECK(fired.empty());
}

TEST_CASE("connections follow a moved signal, both to it and from it") {
    keel::signal<int> source;
    std::vector<keel::signal<int>> row(1);
    Tally tally;
    source.connect(row[0]);
    row[0].connect<&Tally::add>(tally);
    row.resize(100);
    source(1);

    const keel::connection replaced = row[1].connect<&Tally::add>(tally);
    row[1] = std::move(row[0]);
    source(10);
    CHECK(tally.total == 11);
    CHECK(row[0].empty());
    CHECK_FALSE(replaced.connected());
}

TEST_CASE("a copy of a signal has no slots, and assigning a copy changes nothing") {
    keel::signal<> original;
    original.connect([] {});
    keel::signal<> copy = original;
    CHECK(copy.empty());
    copy.connect([] {});
    copy.connect([] {});
    copy = original;
    CHECK(copy.size() == 2);
    CHECK(original.size() == 1);
}

#if defined(KEEL_TEST_CAN_FORK)
TEST_CASE("signals that forward in a loop assert") {
    keel::signal<> first;
    keel::signal<> second;
    first.connect(second);
    second.connect(first);
    CHECK(support::asserts("keel: signals forward to one another in a loop", [&] { first(); }));
}

TEST_CASE("connecting a null receiver or function asserts") {
    keel::signal<> fired;
    Tally* const nobody = nullptr;
    void (*const nothing)() = nullptr;
    CHECK(support::asserts("keel: the receiver is null",
                           [&] { fired.connect<&Tally::bump>(nobody); }));
    CHECK(support::asserts("keel: the slot is null", [&] { fired.connect(nothing); }));
}
#endif

} // namespace
