#include "support/no_leaks.hpp"

#include <keel/archive.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <string>
#include <thread>
#include <vector>

namespace {
namespace spawning {

class Crate;

struct CrateData {
    std::string label;
    std::vector<keel::ref<Crate>> contents;
    keel::weak<Crate> shelf;
    keel::shared_array<float> outline;
};

class Crate : public keel::object<Crate, CrateData> {
public:
    keel::signal<> opened;
    int shakes = 0;

    void shake() { ++shakes; }

    friend constexpr auto describe(keel::tag<Crate>) {
        return keel::members(keel::member<&Crate::opened>(), keel::member<&Crate::shake>(),
                             keel::member<&Crate::shakes>().transient());
    }
};

constexpr std::size_t thread_count = 4;
constexpr std::size_t rounds = 200;

keel::prototype<Crate> plan_of(const keel::ref<Crate>& crate) {
    return keel::make_prototype(keel::catalog{keel::registry<Crate>{}}, crate).value();
}

/// Spawns on all threads at once, and calls `meanwhile` on this one.
template <class Meanwhile>
std::vector<keel::ref<Crate>> spawn_at_once(const keel::prototype<Crate>& plan,
                                            Meanwhile meanwhile) {
    std::vector<keel::ref<Crate>> copies(thread_count * rounds);
    std::vector<std::thread> threads;
    threads.reserve(thread_count);
    for (std::size_t first = 0; first < copies.size(); first += rounds) {
        threads.emplace_back([&copies, plan, first] {
            for (std::size_t index = first; index < first + rounds; ++index) {
                copies[index] = plan.spawn().value();
            }
        });
    }
    meanwhile();
    for (std::thread& thread : threads) {
        thread.join();
    }
    return copies;
}

TEST_CASE_METHOD(support::no_leaks, "threads spawn one prototype, with wires inside and out") {
    const keel::ref<Crate> shelf = keel::make<Crate>();
    const keel::ref<Crate> crate = keel::make<Crate>();
    crate->outline = {1, 2, 3};
    crate->shelf = shelf;
    crate->contents = {keel::make<Crate>()};
    crate->contents[0]->shelf = crate;
    keel::wire<&Crate::opened, &Crate::shake>(*crate, *crate->contents[0]);
    keel::wire<&Crate::opened, &Crate::shake>(*crate, *shelf);

    // The original may change meanwhile.
    for (const keel::ref<Crate>& copy :
         spawn_at_once(plan_of(crate), [&] { crate->label = "x"; })) {
        copy->opened();
        REQUIRE((copy->label.empty() && copy->shelf.lock() == shelf));
        REQUIRE(copy->outline.data() == crate->outline.data());
        REQUIRE((copy->contents.at(0)->shelf.lock() == copy && copy->contents[0]->shakes == 1));
    }
    CHECK(shelf->shakes == thread_count * rounds);
}

TEST_CASE_METHOD(support::no_leaks, "an object outside a prototype ends while threads spawn") {
    keel::ref<Crate> shelf = keel::make<Crate>();
    const keel::ref<Crate> crate = keel::make<Crate>();
    crate->shelf = shelf;
    for (const keel::ref<Crate>& copy : spawn_at_once(plan_of(crate), [&] { shelf.reset(); })) {
        REQUIRE(copy->shelf.expired());
    }
}

} // namespace spawning
} // namespace
