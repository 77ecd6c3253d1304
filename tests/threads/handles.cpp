#include "support/no_leaks.hpp"

#include <keel/object.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

namespace {

using keel::make;
using keel::ref;
using keel::weak;
using support::no_leaks;

constexpr std::size_t racers = 4;
constexpr std::size_t rounds = 20'000;

/// Holds threads until all have come, so that they leave at nearly the same moment.
class starting_line {
public:
    explicit starting_line(std::size_t threads) : threads_(threads) {}

    void wait() {
        // Relaxed, so that the line gives TSan no ordering that keel does not.
        const std::size_t heat = arrivals_.fetch_add(1, std::memory_order_relaxed) / threads_;
        while (arrivals_.load(std::memory_order_relaxed) < (heat + 1) * threads_) {
            std::this_thread::yield();
        }
    }

private:
    std::size_t threads_;
    std::atomic<std::size_t> arrivals_{0};
};

/// Calls `step(thread, round)` for each round on each thread, and keeps the threads close together.
void race(std::size_t threads, std::size_t length,
          const std::function<void(std::size_t, std::size_t)>& step) {
    starting_line line{threads};
    std::vector<std::thread> running;
    running.reserve(threads);
    for (std::size_t thread = 0; thread < threads; ++thread) {
        running.emplace_back([&, thread] {
            for (std::size_t round = 0; round < length; ++round) {
                if (round % 100 == 0) {
                    line.wait();
                }
                step(thread, round);
            }
        });
    }
    for (std::thread& each : running) {
        each.join();
    }
}

std::atomic<std::size_t> marks_at_death;

/// Plain data, so that TSan reports a destructor that is not ordered after every owner.
class Token : public keel::object<Token> {
public:
    ~Token() override {
        is_whole = false;
        marks_at_death.fetch_add(static_cast<std::size_t>(std::ranges::count(marks, true)),
                                 std::memory_order_relaxed);
    }

    bool is_whole = true;
    std::array<bool, racers> marks{};
    ref<Token> next;
};

std::vector<ref<Token>> make_tokens() {
    marks_at_death = 0;
    std::vector<ref<Token>> tokens(rounds);
    std::ranges::generate(tokens, [] { return make<Token>(); });
    return tokens;
}

TEST_CASE_METHOD(no_leaks, "the thread that releases last sees what every owner wrote") {
    std::vector<std::vector<ref<Token>>> owners(racers, make_tokens());
    race(racers, rounds, [&](std::size_t thread, std::size_t round) {
        owners[thread][round]->marks[thread] = true;
        owners[thread][round].reset();
    });
    CHECK(marks_at_death == racers * rounds);
}

TEST_CASE_METHOD(no_leaks, "a lock that races the last release gets a whole object or none") {
    std::vector<ref<Token>> tokens = make_tokens();
    const std::vector<weak<Token>> observers(tokens.begin(), tokens.end());
    std::atomic<std::size_t> whole{0};
    std::atomic<std::size_t> broken{0};
    race(racers, rounds, [&](std::size_t thread, std::size_t round) {
        if (thread == round % racers) {
            tokens[round].reset();
        } else if (const ref<Token> token = observers[round].lock()) {
            token->marks[thread] = true;
            (token->is_whole ? whole : broken).fetch_add(1, std::memory_order_relaxed);
        }
    });
    CHECK(broken == 0);
    CHECK(marks_at_death == whole);
    CHECK(std::ranges::all_of(observers, &weak<Token>::expired));
}

TEST_CASE_METHOD(no_leaks, "threads that race to make the first weak handle get equal ones") {
    std::vector<ref<Token>> tokens = make_tokens();
    std::vector<std::vector<weak<Token>>> observers(racers, std::vector<weak<Token>>(rounds));
    race(racers, rounds,
         [&](std::size_t thread, std::size_t round) { observers[thread][round] = tokens[round]; });
    CHECK(std::ranges::count(observers, observers[0]) == racers);
    CHECK(std::ranges::none_of(observers[0], &weak<Token>::expired));
    tokens.clear();
    CHECK(std::ranges::all_of(observers[0], &weak<Token>::expired));
}

TEST_CASE_METHOD(no_leaks, "threads destroy long chains at the same time") {
    std::vector<ref<Token>> tokens = make_tokens();
    for (std::size_t index = rounds - 1; index >= racers; --index) {
        tokens[index - racers]->next = std::move(tokens[index]);
    }
    race(racers, 1, [&](std::size_t thread, std::size_t) { tokens[thread].reset(); });
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(no_leaks, "threads share an array, and the last frees it") {
    std::vector<keel::shared_array<ref<Token>>> copies(racers, {make<Token>()});
    race(racers, rounds, [&](std::size_t thread, std::size_t round) {
        const auto copy = copies[thread];
        if (round + 1 == rounds) {
            copy[0]->marks[thread] = true;
            copies[thread].reset();
        }
    });
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(no_leaks, "live_objects is exact with more threads than it has tallies") {
    constexpr std::size_t threads = 80;
    constexpr std::size_t each = 200;
    std::vector<ref<Token>> tokens(threads * each);
    race(threads, each, [&](std::size_t thread, std::size_t round) {
        tokens[(thread * each) + round] = make<Token>();
    });
    CHECK(alive() == threads * each);
    race(threads, each / 2, [&](std::size_t thread, std::size_t round) {
        tokens[(round * threads) + thread].reset();
    });
    CHECK(alive() == threads * each / 2);
}

} // namespace
