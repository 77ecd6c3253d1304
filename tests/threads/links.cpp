#include "support/castle.hpp"

#include <catch2/catch_test_macros.hpp>

#include <atomic>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace support;
using namespace support::castle;

TEST_CASE_METHOD(two_rooms, "threads load, save and lock links while their file comes and goes") {
    lever().door = door_link();
    require_success(keel::wire(types(), lever(), "pulled", lever().door, "open"));
    const keel::link<Door> shared = lever().door;
    store("cellar.keel", cellar);
    constexpr int thread_count = 3;
    for (int number = 0; number < thread_count; ++number) {
        store("hall " + std::to_string(number), hall);
    }
    std::atomic<int> running = thread_count;
    std::atomic<int> wrong = 0;
    const auto work = [&](const std::string& key) {
        for (int round = 0; round < 200; ++round) {
            const keel::asset<Thing> own = assets->get<Thing>(key);
            const keel::asset<Thing> cached =
                assets->get<Thing>(round % 4 == 0 ? "cellar.keel" : "");
            const Lever& loaded = *keel::cast<Lever>(own->children[0]);
            for (const keel::ref<Door>& found : {loaded.door.lock(), shared.lock()}) {
                wrong += found && found->angle != 0 ? 1 : 0;
            }
            wrong += keel::to_bytes(types(), own->children[0]) ? 0 : 1;
            assets->place("copy of " + key, *keel::clone(types(), own->children[0]));
        }
        --running;
    };
    std::vector<std::thread> threads;
    threads.reserve(thread_count);
    for (int number = 0; number < thread_count; ++number) {
        threads.emplace_back(work, "hall " + std::to_string(number));
    }
    while (running != 0) {
        cellar = enter("cellar.keel");
        wrong += shared.lock().get() == &door() ? 0 : 1;
        cellar.reset();
        assets->evict_unused();
    }
    for (std::thread& each : threads) {
        each.join();
    }
    CHECK(wrong == 0);
}

TEST_CASE_METHOD(two_rooms, "a link may be locked while its cache is destroyed") {
    const keel::link<Door> shared = door_link();
    std::atomic<bool> has_begun = false;
    std::thread other{[&] {
        while (shared.lock()) {
            has_begun = true;
        }
    }};
    while (!has_begun) {
        assets->place("hall.keel", hall);
    }
    assets.reset();
    other.join();
    CHECK(!shared.lock());
}

} // namespace
