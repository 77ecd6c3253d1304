#include "support/assets.hpp"

#include <keel/resource.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <latch>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

using keel::asset;
using keel::asset_job;
using support::make_room;
using support::Part;
using support::Room;
using support::stocked;
using support::Texture;

/// Runs every task that it was given before it ends.
class pool {
public:
    explicit pool(int size) {
        for (int index = 0; index < size; ++index) {
            workers_.emplace_back([this] {
                while (const std::function<void()> task = take()) {
                    task();
                }
            });
        }
    }

    ~pool() {
        for (std::size_t index = 0; index < workers_.size(); ++index) {
            executor()(nullptr);
        }
        for (std::thread& each : workers_) {
            each.join();
        }
    }

    keel::executor executor() {
        return [this](std::function<void()> task) {
            const std::lock_guard<std::mutex> lock{mutex_};
            tasks_.push_back(std::move(task));
            changed_.notify_one();
        };
    }

private:
    std::function<void()> take() {
        std::unique_lock<std::mutex> lock{mutex_};
        changed_.wait(lock, [this] { return !tasks_.empty(); });
        std::function<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        return task;
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::function<void()>> tasks_;
    std::vector<std::thread> workers_;
};

/// Runs `work(number)` on so many threads, and `meanwhile` on this one until they have ended.
void on_threads(
    std::uint32_t count, const std::function<void(std::uint32_t)>& work,
    const std::function<void()>& meanwhile = [] {}) {
    std::atomic<std::uint32_t> running = count;
    std::vector<std::thread> threads;
    threads.reserve(count);
    for (std::uint32_t number = 0; number < count; ++number) {
        threads.emplace_back([&, number] {
            work(number);
            --running;
        });
    }
    for (; running != 0; std::this_thread::yield()) {
        meanwhile();
    }
    for (std::thread& each : threads) {
        each.join();
    }
}

TEST_CASE_METHOD(stocked, "8 threads load levels that share a mesh, whose loader runs once") {
    constexpr std::uint32_t count = 8;
    int runs = 0;
    cache->add_loader<Texture>([&](asset_job&) {
        ++runs;
        while (seen().hits < count - 1) { // until all the others have asked
            std::this_thread::yield();
        }
        return Texture{"whole"};
    });
    for (std::uint32_t number = 0; number < count; ++number) {
        put_file(std::to_string(number), make_room("mesh"));
    }
    std::atomic<std::uint32_t> whole = 0;
    on_threads(count, [&](std::uint32_t number) {
        const asset<Room> level = room(std::to_string(number));
        whole += level->saw_all_ready && level->skin->pixels == "whole" ? 1 : 0;
    });
    CHECK((runs == 1 && whole == count));
}

TEST_CASE_METHOD(stocked, "a slow asset is pending at once, and its owner gets one notice") {
    std::latch may_go_on{1};
    pool one{1};
    start({.executor = one.executor()});
    cache->add_loader<Part>([&](asset_job& job) {
        may_go_on.wait();
        return load_part(job);
    });
    std::vector<std::thread::id> notices;
    cache->finished.connect([&] { notices.push_back(std::this_thread::get_id()); });
    files->put("slow", "1 other");
    files->put("other", "1");

    // The pool's one thread needs "other", which is behind it in the queue.
    const asset<Part> slow = cache->request<Part>("slow");
    const asset<Part> missing = cache->request<Part>("missing");
    cache->preload<Part>("other");
    on_threads(2, [&](std::uint32_t) { cache->preload<Part>("slow"); });
    CHECK((cache->update() == 0 && slow.pending() && missing.pending()));
    may_go_on.count_down();
    cache->wait();
    CHECK((slow->needs[0].ready() && missing.failed()));
    CHECK(notices == std::vector(3, std::this_thread::get_id()));
}

TEST_CASE_METHOD(stocked, "threads that enter a cycle at each of its assets all get it whole") {
    for (std::uint32_t length = 2; length < 5; ++length) {
        std::latch all_inside{length};
        cache->add_loader<Part>([&](asset_job& job) {
            all_inside.arrive_and_wait();
            return load_part(job);
        });
        for (std::uint32_t number = 0; number < length; ++number) {
            files->put(std::to_string(number), "1 " + std::to_string((number + 1) % length));
        }
        std::atomic<std::uint32_t> whole = 0;
        on_threads(length, [&](std::uint32_t number) {
            const asset<Part> first = part(std::to_string(number));
            const Part* next = first.get();
            for (std::uint32_t step = 0; step < length && next != nullptr; ++step) {
                next = next->needs[0].get();
            }
            whole += next != nullptr && next == first.get() ? 1 : 0;
        });
        cache->evict_unused();
        CHECK((whole == length && parts() == 0));
    }
}

TEST_CASE_METHOD(stocked, "a finish step waits for the owner, who is the last to have updated") {
    std::thread::id finisher;
    cache->add_loader<Texture>([](asset_job&) { return Texture{}; },
                               [&](Texture&) { finisher = std::this_thread::get_id(); });
    put_file("room", make_room("skin"));
    asset<Room> level;
    on_threads(1, [&](std::uint32_t) { level = room("room"); });
    CHECK((level->skin.pending() && !level->saw_all_ready));

    std::thread::id owner = std::this_thread::get_id();
    SECTION("in a get") {
        static_cast<void>(room("room"));
    }
    SECTION("in a wait on another thread") {
        on_threads(1, [&](std::uint32_t) {
            owner = std::this_thread::get_id();
            cache->wait();
        });
    }
    CHECK((level->skin.ready() && finisher == owner));
}

TEST_CASE_METHOD(stocked, "a cache's end waits for the loader that is running") {
    std::latch begun{1};
    std::atomic<bool> has_returned = false;
    pool one{1};
    start({.executor = one.executor()});
    cache->add_loader<int>([&](asset_job& job) {
        begun.count_down();
        while (job.get<Part>("missing").error().code() != keel::errc::cancelled) {
            std::this_thread::yield();
        }
        has_returned = true;
        return 1;
    });
    const asset<int> running = cache->request<int>("running");
    const asset<int> queued = cache->request<int>("queued");
    begun.wait();
    cache.reset();
    CHECK((has_returned && !running.pending() && queued.failed()));
}

TEST_CASE_METHOD(stocked, "a thread may test and share an object that the owner is reloading") {
    files->put("skin", "pixels");
    put_file("room", make_room("skin"));
    const asset<Room> level = room("room");
    std::atomic<int> reloads = 0;
    std::atomic<int> faults = 0;
    on_threads(
        2,
        [&](std::uint32_t) {
            for (; reloads < 200; std::this_thread::yield()) {
                faults += level.ready() && level.share()->skin->pixels == "pixels" ? 0 : 1;
            }
        },
        [&] { reloads += cache->reload("room") ? 1 : 1000; });
    CHECK((faults == 0 && seen().failures == 0));
}

/// Parts with a finish step, which count how many of them end on another thread than the owner's.
struct uploaded : stocked {
    uploaded() {
        start({.executor = by_hand()});
        cache->add_loader<Part>(part_loader(), [this](Part& made) { made.token = watcher(); });
        for (const char* const key : {"a", "b"}) {
            files->put(key, "10");
        }
    }

    ~uploaded() {
        cache.reset();
        CHECK((ended_elsewhere == 0 && living == 0));
    }

    std::shared_ptr<void> watcher() {
        ++living;
        return {nullptr, [this](void*) {
                    --living;
                    ended_elsewhere += std::this_thread::get_id() == owner ? 0 : 1;
                }};
    }

    static void elsewhere(const std::function<void()>& work) { std::thread{work}.join(); }

    const std::thread::id owner = std::this_thread::get_id();
    std::atomic<int> living = 0;
    std::atomic<int> ended_elsewhere = 0;
};

TEST_CASE_METHOD(uploaded, "an asset that was finished is destroyed on the owner's thread") {
    asset<Part> a = part("a");
    SECTION("when a load on another thread evicts it") {
        cache->set_budget(10);
        a.reset();
        elsewhere([&] { static_cast<void>(part("b")); });
        cache->set_budget(0);
    }
    SECTION("when another thread has the last handle") {
        cache->set_budget(0);
        elsewhere([&] { a.reset(); });
    }
    SECTION("when another thread asks for memory, and it is in a cycle") {
        files->put("left", "1 right a");
        files->put("right", "1 left");
        static_cast<void>(part("left"));
        a.reset();
        elsewhere([&] { cache->evict_unused(); });
        cache->update();
        CHECK(living == 1);
        elsewhere([&] { cache->evict_unused(); });
    }
    SECTION("when another thread shares it through a reload") {
        std::shared_ptr<Part> old = a.share();
        support::require_success(cache->reload("a"));
        cache->update();
        cache->set_budget(0);
        a.reset();
        elsewhere([&] { old.reset(); });
    }
    cache->update();
    CHECK(living == 0);
}

TEST_CASE_METHOD(uploaded, "a task that outlives its cache holds no asset") {
    cache->preload<Part>("a");
    static_cast<void>(part("a"));
    cache->request_reload("a");
    cache.reset();
    CHECK(living == 0);
    elsewhere([&] { run_tasks(); });
}

TEST_CASE_METHOD(uploaded, "a finished object that was replaced waits for the refs to it") {
    cache->add_loader<Room>([](asset_job&) { return make_room(""); }, [](Room&) {});
    const asset<Room> level = room("room");
    keel::ref<Room> old{level.get()};
    support::require_success(cache->reload("room"));
    cache->update();
    elsewhere([&] { old = nullptr; });
    CHECK(alive() == 2);
    cache->update();
    CHECK(alive() == 1);
}

TEST_CASE_METHOD(stocked, "a running loader keeps the old data that it can reach, and no other") {
    std::latch begun{1};
    std::latch may_end{1};
    pool one{1};
    start({.executor = one.executor()});
    files->put("mesh", "1 skin");
    files->put("skin", "2");
    files->put("other", "3");
    cache->add_loader<std::uint64_t>([&](asset_job& job) {
        const asset<Part> mesh = job.get<Part>("mesh");
        const Part& skin = *mesh->needs[0];
        begun.count_down();
        may_end.wait();
        return skin.size;
    });
    const asset<Part> other = part("other");
    const asset<std::uint64_t> slow = cache->request<std::uint64_t>("slow");
    begun.wait();
    for (const char* const key : {"skin", "other", "other", "other"}) {
        CHECK(cache->reload(key));
        cache->update();
    }
    CHECK(parts() == 4);
    may_end.count_down();
    cache->wait();
    CHECK((*slow == 2 && parts() == 3));
}

TEST_CASE_METHOD(stocked, "a file that changes under a running loader is read again after it") {
    std::latch has_read{1};
    std::latch may_end{1};
    std::atomic<int> runs = 0;
    pool one{1};
    start({.executor = one.executor()});
    files->put("common", "old");
    cache->add_loader<std::string>([&](asset_job& job) {
        std::string text{support::text_of(job.read("common").value())};
        if (runs++ == 0) {
            has_read.count_down();
            may_end.wait();
        }
        return text;
    });
    const asset<std::string> shader = cache->request<std::string>("shader");
    has_read.wait();
    files->put("common", "new");
    CHECK(cache->reload("common"));
    may_end.count_down();
    cache->wait();
    CHECK(*shader == "new");
}

TEST_CASE("threads that get, request, pin and reload at random leave nothing behind") {
    static constexpr std::uint32_t count = 20;
    const auto any_key = [](std::mt19937& random) {
        return std::to_string(random() % (count + 1)); // the last is missing
    };
    for (std::uint32_t seed = 0; seed < 6; ++seed) {
        CAPTURE(seed);
        stocked test;
        pool workers{2};
        test.start({.budget = std::uint64_t{seed} * 20, .executor = workers.executor()});
        keel::asset_cache& cache = *test.cache;
        const bool has_finish = seed % 2 == 1;
        if (has_finish) {
            cache.add_loader<Part>(test.part_loader(), [](Part& made) { made.is_finished = true; });
        }
        std::mt19937 owners_random{seed};
        const auto rewrite = [&](const std::string& key) {
            std::string text = "10";
            for (auto needs = owners_random() % 5 / 2; needs != 0; --needs) {
                (text += ' ') += any_key(owners_random);
            }
            test.files->put(key, text);
        };
        for (std::uint32_t index = 0; index < count; ++index) {
            rewrite(std::to_string(index));
        }

        std::atomic<int> faults = 0;
        const auto work = [&](std::uint32_t number) {
            std::mt19937 random{(seed * 100) + number};
            asset<Part> handle;
            for (int step = 0; step < 400; ++step) {
                const std::string key = any_key(random);
                const bool was_ready = handle.ready();
                const std::shared_ptr<Part> data = handle.share();
                faults += was_ready && (!data || data->is_finished != has_finish) ? 1 : 0;
                switch (random() % 8) {
                case 0:
                    handle = cache.request<Part>(key);
                    break;
                case 1:
                    cache.request_reload(key);
                    break;
                case 2:
                    cache.pin(handle);
                    cache.evict_unused();
                    cache.unpin(handle.key());
                    break;
                case 3:
                case 4:
                    handle = data && !data->needs.empty() ? data->needs.back() : nullptr;
                    break;
                default:
                    handle = cache.get<Part>(key);
                    faults += handle.pending() && !has_finish ? 1 : 0;
                }
                std::this_thread::yield();
            }
        };
        on_threads(6, work, [&] {
            if (cache.update() != 0) {
                const std::string key = std::to_string(owners_random() % count);
                rewrite(key);
                faults += cache.reload(key) ? 0 : 1;
            }
        });
        cache.wait();
        CHECK((faults == 0 && cache.progress().is_done()));
        // The workers may still be letting go, so the fixture checks what is left.
        test.cache.reset();
    }
}

TEST_CASE_METHOD(stocked, "no loader reads an asset while it is reloaded in place") {
    using numbers = std::vector<int>;
    pool workers{2};
    start({.executor = workers.executor(), .reload = keel::reload::in_place});
    cache->add_loader<bool>([](asset_job& job) {
        const asset<numbers> list = job.get<numbers>("list");
        const int first = list->front();
        std::this_thread::yield();
        return first == list->back();
    });
    put_file("list", numbers(2, 0));
    const asset<numbers> list = cache->get<numbers>("list");
    std::vector<asset<bool>> answers;
    for (int round = 1; round < 40; ++round) {
        answers.push_back(cache->request<bool>(std::to_string(round)));
        put_file("list", numbers(static_cast<std::size_t>(round), round));
        support::require_success(cache->reload("list"));
    }
    cache->wait();
    CHECK(std::ranges::all_of(answers, [](const asset<bool>& each) { return *each; }));
    cache.reset();
}

} // namespace
