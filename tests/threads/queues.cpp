#include "support/no_leaks.hpp"

#include <keel/object.hpp>
#include <keel/signal.hpp>

#include <array>
#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <thread>

namespace {

using keel::make;
using keel::ref;
using keel::weak;
using support::no_leaks;

constexpr int rounds = 2'000;

template <class Condition>
void pump_until(keel::queue& inbox, Condition is_done) {
    while (!is_done()) {
        if (inbox.pump() == 0) {
            std::this_thread::yield();
        }
    }
}

/// Counts the messages that come in order and on its own thread. Nothing in it is atomic.
class Clerk : public keel::object<Clerk> {
public:
    void take(const std::string& number) {
        in_order += number == std::to_string(taken++) && std::this_thread::get_id() == home ? 1 : 0;
    }

    std::thread::id home = std::this_thread::get_id();
    int taken = 0;
    int in_order = 0;
};

struct Desk {
    keel::queue inbox;
    ref<Clerk> clerk = make<Clerk>();
    weak<Clerk> address = clerk;
};

TEST_CASE_METHOD(no_leaks, "two threads post to each other's objects") {
    Desk left;
    Desk right;
    const auto work = [](Desk& own, Desk& other) {
        own.clerk->home = std::this_thread::get_id();
        for (int number = 0; number < rounds; ++number) {
            other.inbox.post<&Clerk::take>(other.address, std::to_string(number));
            own.inbox.pump();
        }
        pump_until(own.inbox, [&] { return own.clerk->taken == rounds; });
    };
    std::thread worker{[&] { work(right, left); }};
    work(left, right);
    worker.join();
    CHECK(left.clerk->in_order == rounds);
    CHECK(right.clerk->in_order == rounds);
}

TEST_CASE("the posts of many threads all run, each thread's in its order") {
    keel::queue inbox;
    std::array<Clerk, 4> clerks;
    std::array<std::thread, 4> posters;
    for (std::size_t index = 0; index < posters.size(); ++index) {
        posters[index] = std::thread{[&inbox, &clerk = clerks[index]] {
            for (int number = 0; number < rounds; ++number) {
                inbox.post([&clerk, text = std::to_string(number)] { clerk.take(text); });
            }
        }};
    }
    for (std::size_t index = 0; index < posters.size(); ++index) {
        pump_until(inbox, [&] { return clerks[index].taken == rounds; });
        posters[index].join();
        CHECK(clerks[index].in_order == rounds);
    }
}

TEST_CASE("a post may wait for another thread to post to the same queue") {
    keel::queue inbox;
    bool arrived = false;
    inbox.post([&] { std::thread{[&] { inbox.post([&] { arrived = true; }); }}.join(); });
    inbox.pump();
    CHECK_FALSE(arrived);
    inbox.pump();
    CHECK(arrived);
}

TEST_CASE_METHOD(no_leaks, "a deferred slot runs on the thread that pumps") {
    Desk desk;
    std::thread worker{[&] {
        keel::signal<std::string> counted;
        counted.connect(desk.inbox.defer<&Clerk::take>(desk.address));
        for (int number = 0; number < rounds; ++number) {
            counted(std::to_string(number));
        }
    }};
    pump_until(desk.inbox, [&] { return desk.clerk->taken == rounds; });
    worker.join();
    CHECK(desk.clerk->in_order == rounds);
}

TEST_CASE_METHOD(no_leaks, "a receiver or its queue may die while another thread fires at it") {
    for (int round = 0; round < 60; ++round) {
        auto inbox = std::make_unique<keel::queue>();
        ref<Clerk> clerk = make<Clerk>();
        auto plain = std::make_unique<keel::receiver>();
        int calls = 0;
        keel::signal<> ticked;
        if (round % 2 == 0) {
            ticked.connect(inbox->defer(clerk, [&] { ++calls; }));
        } else {
            ticked.connect(inbox->defer(*plain, [&] { ++calls; }));
        }
        std::thread worker{[&] {
            while (!ticked.empty()) {
                ticked();
                std::this_thread::yield();
            }
        }};
        pump_until(*inbox, [&] { return calls > 0; });
        const int before = calls;
        if (round % 3 == 0) {
            inbox.reset();
        } else {
            clerk = nullptr;
            plain.reset();
        }
        worker.join();
        if (inbox) {
            inbox->pump();
        }
        CHECK(calls == before);
    }
}

} // namespace
