#include "support/assertion.hpp"
#include "support/assets.hpp"

#include <keel/resource.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using keel::asset;
using keel::asset_job;
using keel::errc;
using keel::ref;
using support::make_room;
using support::Part;
using support::require_success;
using support::Room;
using support::stocked;
using support::Texture;
using lines = std::vector<std::string>;

/// Parts a to e, of 10 bytes each, and a log of the cache's signals.
struct five : stocked {
    five() {
        for (const char* const key : {"a", "b", "c", "d", "e"}) {
            files->put(key, "10");
        }
    }

    void use(std::string_view key) { static_cast<void>(part(key)); }

    void listen() {
        cache->finished.connect([this](const keel::asset_notice& notice) {
            log.push_back((notice.failure ? "failed " : "finished ") + std::string{notice.key});
        });
        cache->reloaded.connect(
            [this](std::string_view key) { log.push_back("reloaded " + std::string{key}); });
    }

    lines log;
};

TEST_CASE_METHOD(five, "a loader may read other keys, parse keel files and use the context") {
    int device = 5;
    start({.loading = {.context = device}});
    put_file("number", 37);
    cache->add_loader<int>([](asset_job& job) {
        return job.read("number")
            .and_then([&](const keel::byte_buffer& bytes) { return job.parse<int>(bytes); })
            .transform([&](int number) { return number + *job.context().find<int>(); });
    });
    CHECK(*cache->get<int>("any") == 42);

    cache->add_loader<Room>([](asset_job& job) { return make_room(job.key()); });
    CHECK(room("made")->skin.key() == "made");
}

TEST_CASE_METHOD(five, "the cache's load options hold for its keel files") {
    put_file("room", make_room(""));
    start({.loading = {.limits = {.size = 10}}});
    CHECK(room("room").failed());
}

TEST_CASE_METHOD(five, "a later source overrides, and each type of a key is its own asset") {
    const auto patch = std::make_shared<support::shelf>();
    patch->put("a", "20");
    cache->mount(patch);
    CHECK((part("a")->size == 20 && part("b")->size == 10));
    CHECK(cache->get<Texture>("a")->pixels == "20");
    CHECK(seen().assets == 3);
}

TEST_CASE_METHOD(five, "a failure is remembered for as long as it has a handle") {
    asset<Part> missing = part("late");
    files->put("late", "1");
    CHECK((part("late").failed() && !cache->contains("late") && seen().failures == 1));
    missing.reset();
    CHECK(part("late").ready());
}

#if defined(__cpp_exceptions)
TEST_CASE_METHOD(five, "a loader or a finish step that throws fails its asset") {
    cache->add_loader<int>([](asset_job& job) -> int {
        const asset<Part> held = job.get<Part>("a");
        throw std::runtime_error{"no device"};
    });
    cache->add_loader<Part>(part_loader(), [](Part&) { throw 1; });
    CHECK(cache->get<int>("x").error().message().find("no device") != std::string::npos);
    CHECK((part("b").failed() && parts() == 0 && seen().bytes == 0));
}

TEST_CASE_METHOD(five, "a request whose executor throws is left to update") {
    start({.executor = [](const std::function<void()>&) { throw std::runtime_error{"full"}; }});
    listen();
    CHECK_THROWS(cache->preload<Part>("a"));
    cache->wait();
    CHECK(log == lines{"finished a"});
}
#endif

TEST_CASE_METHOD(five, "statistics count hits, misses, loads and bytes") {
    cache->set_budget(25);
    const asset<Part> a = part("a");
    for (const char* const key : {"a", "b", "c", "missing"}) {
        use(key);
    }
    CHECK(cache->contains("a"));
    const keel::cache_statistics now = seen();
    CHECK((now.hits == 1 && now.misses == 4 && now.loads == 3 && now.failures == 1));
    CHECK((now.evictions == 1 && now.assets == 2));
    CHECK((now.bytes == 20 && now.bytes_in_use == 10 && now.peak_bytes == 20));
}

TEST_CASE_METHOD(five, "every spelling of a key hits its one asset, and a bad key stays bad") {
    const asset<Part> a = part("./a");
    for (const char* const key : {"a", "./a", "b/../a", "a/"}) {
        CHECK(cache->contains(key));
        CHECK(part(key).get() == a.get());
    }
    const asset<Part> bad = part("../a");
    CHECK(part("../a").error().code() == errc::bad_path);
    CHECK(!cache->contains("../a"));
    CHECK((seen().hits == 5 && seen().misses == 2 && seen().loads == 1));
}

TEST_CASE_METHOD(five, "a handle, a pin, a group and a share each keep an asset over budget") {
    cache->set_budget(0);
    asset<Part> a = part("a");
    cache->pin(part("b"));
    cache->pin(part("b"));
    std::shared_ptr<Part> c = part("c").share();
    keel::asset_group group{*cache};
    group.get<Part>("d");
    group.add(part("e"));
    cache->evict_unused();
    CHECK((seen().bytes == 50 && seen().peak_bytes == 50));
    a.reset();
    CHECK(seen().bytes == 40);
    cache->unpin("./b");
    CHECK(seen().bytes == 30);
    c.reset();
    CHECK(seen().bytes == 20);
    group.release();
    CHECK((seen().bytes == 0 && parts() == 0));
}

TEST_CASE_METHOD(five, "a ref to its root keeps an asset, until the next update or load") {
    cache->set_budget(0);
    put_file("room", make_room("a"));
    ref<Room> root{room("room").get()};
    CHECK((room("room").get() == root.get() && cache->contains("a")));
    root = nullptr;
    SECTION("an update") {
        cache->update();
    }
    SECTION("a load") {
        use("b");
    }
    CHECK(seen().assets == 0);
}

TEST_CASE_METHOD(five, "an asset that is often used outlasts many that are used once") {
    cache->set_budget(100);
    for (int index = 0; index < 300; ++index) {
        files->put(std::to_string(index), "10");
        use(std::to_string(index));
        if (index % 20 == 0) {
            use("a");
            use("a");
        }
    }
    CHECK(files->reads("a") == 1);
}

TEST_CASE_METHOD(five, "a loop that is larger than the cache still hits") {
    cache->set_budget(40);
    for (int round = 0; round < 20; ++round) {
        for (const char* const key : {"a", "b", "c", "d", "e"}) {
            use(key);
        }
    }
    CHECK(seen().hits >= 50);
}

/// What a cache must hold, worked out from the files and from what the program has.
struct budget_model : stocked {
    static constexpr std::uint32_t count = 24;

    std::uint32_t below(std::uint32_t limit) {
        return static_cast<std::uint32_t>(random() % limit);
    }

    std::string any_key() { return std::to_string(below(count + 1)); } // the last is missing

    void rewrite(const std::string& key) {
        std::string text = std::to_string(1 + below(40));
        for (std::uint32_t needs = below(5) / 2; needs != 0; --needs) {
            (text += ' ') += any_key();
        }
        files->put(key, text);
    }

    void change_something() {
        const std::string key = any_key();
        asset<Part>& handle = held[below(4)];
        switch (below(12)) {
        case 0:
            budget = below(300);
            return cache->set_budget(budget);
        case 1:
            rewrite(key);
            static_cast<void>(cache->reload(key));
            return static_cast<void>(cache->update());
        case 2:
            cache->pin(handle);
            return static_cast<void>(handle.key().empty() || pins.emplace(handle.key()).second);
        case 3:
        case 4:
            if (!pins.empty()) {
                cache->unpin(pins.extract(pins.begin()).value());
            }
            return;
        case 5:
            handle = cache->request<Part>(key);
            cache->preload<Part>(any_key());
            return cache->wait();
        case 6:
            handle = handle && !handle->needs.empty() ? handle->needs[0] : nullptr;
            return;
        case 7:
        case 8:
            return handle.reset();
        default:
            handle = part(key);
        }
    }

    /// The size of each part that is in use. False if one is pending.
    bool find_in_use(std::map<std::string, std::uint64_t>& sizes) {
        std::vector<asset<Part>> next = held;
        for (const std::string& key : pins) {
            next.push_back(part(key));
        }
        for (std::size_t index = 0; index < next.size(); ++index) {
            const Part* const each = next[index].get();
            if (each != nullptr && sizes.emplace(each->key, each->size).second) {
                next.insert(next.end(), each->needs.begin(), each->needs.end());
            }
        }
        return std::ranges::none_of(next, &asset<Part>::pending);
    }

    std::mt19937 random;
    std::uint64_t budget = 0;
    std::vector<asset<Part>> held{4};
    std::set<std::string> pins;
};

TEST_CASE("the budget holds whenever unused assets could pay, and none in use is evicted") {
    for (std::uint32_t seed = 0; seed < 6; ++seed) {
        budget_model model;
        model.random.seed(seed);
        model.cache->set_budget(0);
        for (std::uint32_t index = 0; index < budget_model::count; ++index) {
            model.rewrite(std::to_string(index));
        }
        for (int step = 0; step < 400; ++step) {
            CAPTURE(seed, step);
            model.change_something();
            const keel::cache_statistics now = model.seen();
            std::map<std::string, std::uint64_t> before;
            REQUIRE(model.find_in_use(before));
            std::uint64_t in_use = 0;
            for (const auto& each : before) {
                in_use += each.second;
            }
            REQUIRE((now.bytes >= in_use && now.bytes <= std::max(in_use, model.budget)));
            REQUIRE(std::cmp_equal(now.assets, model.parts()));

            if (step % 16 == 0) {
                model.cache->evict_unused();
                REQUIRE((model.seen().bytes == in_use && model.seen().bytes_in_use == in_use));
                REQUIRE(model.seen().loads == now.loads);
            }
        }
    }
}

TEST_CASE_METHOD(five, "a request is pending until an update, and has one notice") {
    SECTION("with no executor") {}
    SECTION("with one that runs it at once") {
        start({.executor = [](const std::function<void()>& task) { task(); }});
    }
    SECTION("with one that runs it later") {
        start({.executor = by_hand()});
    }
    SECTION("with one that drops it") {
        start({.executor = [](const std::function<void()>&) {}});
    }
    listen();
    keel::asset_group group{*cache};
    const asset<Part> a = group.request<Part>("a");
    const asset<Part> missing = group.request<Part>("missing");
    cache->preload<Part>("a");
    run_tasks();
    CHECK((a.pending() && a.error().code() == errc::pending && !cache->contains("a")));
    CHECK((log.empty() && cache->progress().total == 2 && cache->progress().fraction() == 0));
    CHECK(!group.progress().is_done());

    CHECK(cache->update() == 2);
    CHECK((a.ready() && missing.failed() && group.progress().done == 2));
    CHECK((cache->progress().fraction() == 1 && cache->update() == 0));
    CHECK(log == lines{"finished a", "failed missing"});

    cache->preload<Part>("a");
    CHECK(cache->progress().total == 1);
    cache->wait();
    CHECK((log.size() == 3 && files->reads("a") == 1));
}

TEST_CASE_METHOD(five, "a get does not wait for the executor") {
    start({.executor = by_hand()});
    listen();
    const asset<Part> a = cache->request<Part>("a");
    CHECK((cache->update() == 0 && a.pending()));
    CHECK((part("a").ready() && a.ready()));
    run_tasks();
    cache->wait();
    CHECK((log == lines{"finished a"} && files->reads("a") == 1));
}

TEST_CASE_METHOD(five, "a preloaded asset is there when wanted, unless the budget evicted it") {
    cache->set_budget(10);
    cache->preload<Part>("a");
    cache->wait();
    CHECK((cache->contains("a") && seen().bytes_in_use == 0));
    use("b");
    CHECK(!cache->contains("a"));
}

TEST_CASE_METHOD(five, "when a cache ends, handles keep their data and pending ones fail") {
    start({.executor = by_hand()});
    const asset<Part> a = part("a");
    const asset<Part> b = cache->request<Part>("b");
    cache->pin(part("c"));
    cache->request_reload("a");
    use("d");
    cache.reset();
    CHECK((a->size == 10 && b.error().code() == errc::cancelled && parts() == 1));
    SECTION("a task that runs later does nothing") {
        run_tasks();
    }
    SECTION("or it never runs") {
        tasks.clear();
    }
    CHECK((b.failed() && files->reads("a") == 1 && files->reads("b") == 0));
}

TEST_CASE_METHOD(five, "a cache frees a loader and an executor that hold its assets") {
    auto queue = std::make_shared<std::vector<std::function<void()>>>();
    start({.executor = [queue](std::function<void()> task) { queue->push_back(std::move(task)); }});
    cache->add_loader<int>([fallback = part("a")](asset_job&) { return fallback ? 1 : 0; });
    use("b");
    cache->request_reload("b");
    queue.reset();
    cache.reset();
    CHECK(parts() == 0);
}

TEST_CASE_METHOD(five, "an asset is finished once, after those that it needs") {
    start({.executor = by_hand()});
    cache->add_loader<Part>(part_loader(), [&](Part& made) -> keel::result<void> {
        log.push_back(made.key);
        if (made.key == "c") {
            return keel::error{errc::bad_value, "no room on the device"};
        }
        return {};
    });
    files->put("top", "1 a middle c");
    files->put("middle", "1 a b");
    cache->preload<Part>("e");
    const asset<Part> top = cache->request<Part>("top");
    SECTION("by a get, which finishes nothing else") {
        use("top");
        CHECK(log == lines{"a", "b", "middle", "c", "top"});
    }
    SECTION("by a get after the executor has loaded it") {
        run_tasks();
        use("top");
        CHECK((log.size() == 5 && log.back() == "top"));
    }
    SECTION("by an update") {
        std::reverse(tasks.begin(), tasks.end());
        run_tasks();
        cache->update();
        CHECK((log.size() == 6 && log[4] == "top"));
    }
    CHECK((top->needs[1]->needs[1].ready() && top->needs[2].error().code() == errc::bad_value));
}

TEST_CASE_METHOD(five, "the finish steps of many requests may each get another asset") {
    constexpr int count = 100;
    int ready = 0;
    start({.executor = [](const std::function<void()>& task) { task(); }});
    cache->add_loader<int>([](asset_job&) { return 0; }, [](int& made) { made = 1; });
    cache->add_loader<Part>(part_loader(), [&](const Part& made) {
        ready += cache->get<int>(made.key).ready() ? 1 : 0;
    });
    for (int index = 0; index < count; ++index) {
        files->put(std::to_string(index), "1");
        cache->preload<Part>(std::to_string(index));
    }
    cache->wait();
    CHECK(ready == count);
}

TEST_CASE_METHOD(five, "a request from a loader has not ended until its asset is ready") {
    constexpr int length = 50;
    int ready = 0;
    start({.executor = [](const std::function<void()>& task) { task(); }});
    cache->add_loader<int>([&](asset_job& job) {
        if (job.key().size() < length) {
            cache->preload<int>(std::string{job.key()} + "x");
        }
        return 0;
    });
    cache->finished.connect(
        [&](const keel::asset_notice& notice) { ready += cache->contains(notice.key) ? 1 : 0; });
    cache->preload<int>("x");
    cache->wait();
    CHECK(ready == length);
}

TEST_CASE_METHOD(five, "a slot may request and reload, and its requests wait for the next update") {
    listen();
    cache->finished.connect([&](const keel::asset_notice& notice) {
        if (notice.key == "a") {
            cache->preload<Part>("b");
            require_success(cache->reload("a"));
        }
    });
    cache->preload<Part>("a");
    CHECK(cache->update() == 1);
    CHECK(log == lines{"finished a", "reloaded a"});
    CHECK((cache->update() == 1 && log.back() == "finished b"));
}

TEST_CASE_METHOD(five, "a slot may destroy the cache") {
    const asset<Part> a = part("a");
    const asset<Texture> same_key = cache->get<Texture>("a");
    listen();
    cache->finished.connect([&] { cache.reset(); });
    cache->reloaded.connect([&] { cache.reset(); });
    SECTION("in a wait") {
        cache->preload<Part>("b");
        cache->preload<Part>("c");
        cache->wait();
    }
    SECTION("in a reload") {
        require_success(cache->reload("a"));
    }
    SECTION("in the update of a reload") {
        cache->request_reload("a");
        cache->update();
    }
    CHECK((!cache && log.size() == 1 && a.ready() && parts() == 1));
}

#if defined(KEEL_TEST_CAN_FORK)
TEST_CASE_METHOD(five, "a loader may neither wait for its cache nor destroy it") {
    cache->add_loader<int>([&](asset_job& job) {
        job.key() == "wait" ? cache->wait() : cache.reset();
        return 0;
    });
    CHECK(support::asserts("keel: a loader or a finish step called update, wait or reload",
                           [&] { static_cast<void>(cache->get<int>("wait")); }));
    CHECK(support::asserts("keel: a loader destroyed its own cache",
                           [&] { static_cast<void>(cache->get<int>("end")); }));
}
#endif

TEST_CASE_METHOD(five, "a reload reaches every handle, and leaves shared data alone") {
    listen();
    files->put("left", "1 a");
    files->put("right", "1 a");
    const asset<Part> left = part("left");
    const asset<Part> right = part("right");
    const std::shared_ptr<Part> old = left->needs[0].share();
    files->put("a", "30 b");
    require_success(cache->reload("a"));
    require_success(cache->reload("never loaded"));
    CHECK((left->needs[0]->size == 30 && right->needs[0]->needs[0].ready() && old->size == 10));
    CHECK((log == lines{"reloaded a"} && seen().bytes == 42));
}

TEST_CASE_METHOD(five, "a failed reload keeps the old data, and a failed asset may recover") {
    bool can_finish = true;
    cache->add_loader<Part>(part_loader(), [&](Part&) {
        return can_finish ? keel::result<void>{} : keel::error{errc::bad_value, "no device"};
    });
    listen();
    const asset<Part> a = part("a");
    const Part* const before = a.get();
    can_finish = false;
    CHECK(support::refused(cache->reload("a"), errc::bad_value, "no device"));
    can_finish = true;
    files->remove("a");
    CHECK(support::refused(cache->reload("a"), errc::file_not_found, "a"));
    cache->request_reload("a");
    cache->wait();
    CHECK((a.get() == before && parts() == 1));

    const asset<Part> late = part("late");
    files->put("late", "1");
    require_success(cache->reload("late"));
    CHECK((late.ready() && log == lines{"failed a", "reloaded late"}));
}

TEST_CASE_METHOD(five, "a background reload shows at an update, and never undoes a later one") {
    start({.executor = by_hand()});
    listen();
    const asset<Part> a = part("a");
    files->put("a", "20");
    cache->request_reload("a");
    run_tasks();
    CHECK(a->size == 10);
    cache->update();
    CHECK((a->size == 20 && log == lines{"reloaded a", "finished a"}));

    cache->request_reload("a");
    run_tasks();
    files->put("a", "30");
    require_success(cache->reload("a"));
    cache->wait();
    CHECK((a->size == 30 && parts() == 1));
}

} // namespace
