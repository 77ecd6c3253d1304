// Posts calls of a member function with an `int`, and then pumps them, all on one thread.

#include "harness/row.hpp"

#include <keel/signal.hpp>

#if defined(KEEL_PEER_ENTT)
#include <entt/signal/dispatcher.hpp>
#endif

#include <cstdint>
#include <mutex>

namespace {

struct hit {
    int damage = 0;
};

struct health_bar : keel::receiver {
    KEEL_NOINLINE void take(const hit& taken) { total += taken.damage; }

    std::int64_t total = 0;
};

/// One iteration is `count` posts and a pump.
template <class Post, class Pump>
void run_frames(benchmark::State& state, int count, const health_bar& bar, Post post, Pump pump) {
    for ([[maybe_unused]] const auto iteration : state) {
        for (int index = 0; index < count; ++index) {
            post(hit{3});
        }
        pump();
    }
    bench::verify(bar.total == state.max_iterations * count * 3, "a call was lost");
}

/// If `IsTracked`, each call watches for its receiver's end, which EnTT does not.
template <bool IsTracked>
bench::loop with_keel(int count) {
    return [count](benchmark::State& state) {
        keel::queue inbox;
        health_bar bar;
        const auto post = [&](hit taken) {
            if constexpr (IsTracked) {
                inbox.post<&health_bar::take>(bar, taken);
            } else {
                inbox.post<&health_bar::take>(keel::untracked(bar), taken);
            }
        };
        run_frames(state, count, bar, post, [&] { inbox.pump(); });
    };
}

/// The mutex is taken once for a whole update, so its slots could not post.
bench::work with_entt([[maybe_unused]] int count) {
#if defined(KEEL_PEER_ENTT)
    return bench::loop{[count](benchmark::State& state) {
        entt::dispatcher events;
        std::mutex mutex;
        health_bar bar;
        events.sink<hit>().connect<&health_bar::take>(bar);
        const auto post = [&](hit taken) {
            const std::lock_guard<std::mutex> held{mutex};
            events.enqueue(taken);
        };
        run_frames(state, count, bar, post, [&] {
            const std::lock_guard<std::mutex> held{mutex};
            events.update();
        });
    }};
#else
    return bench::not_installed{};
#endif
}

template <bool IsTracked>
bench::row row_of(const char* name, int count) {
    return {.name = name,
            .keel = with_keel<IsTracked>(count),
            .peers = {{"EnTT and a mutex", with_entt(count), bench::at_most(1)}}};
}

const bench::registration one_row{row_of<false>("queue: 1 post", 1)};
const bench::registration many_row{row_of<false>("queue: 1,000 posts", 1000)};
const bench::registration tracked_row{row_of<true>("queue: 1,000 posts, tracked", 1000)};

} // namespace
