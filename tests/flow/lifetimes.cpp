#include "support/small_stack.hpp"
#include "support/stage.hpp"

#include <keel/flow.hpp>

#include <catch2/catch_test_macros.hpp>

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace {

using namespace support;
using keel::errc;
using keel::value;

class Hero : public keel::object<Hero> {
public:
    graph_ref mind = keel::make<flow::graph>();
    std::vector<keel::ref<Lever>> kit;

    friend constexpr auto describe(keel::tag<Hero>) {
        return keel::members(keel::member<&Hero::mind>(), keel::member<&Hero::kit>());
    }
};

struct Blow {
    keel::ref<Hero> by;
    keel::ref<Lever> with;
};

class heroes : public no_leaks {
public:
    /// Its graph is running, and has a delay and a variable.
    [[nodiscard]] keel::ref<Hero> make_hero() const {
        keel::ref<Hero> made = keel::make<Hero>();
        made->mind->add<flow::delay>("wait");
        made->mind->add<flow::variable>("target");
        require_success(made->mind->start(host));
        return made;
    }

    static flow::variable& target_of(const Hero& hero) {
        return *hero.mind->find<flow::variable>("target");
    }

    flow::host host{keel::catalog{keel::registry<flow::types, Hero, Lever>{}}};
};

TEST_CASE_METHOD(heroes, "an object that waits in its own graph arrives, and is still freed") {
    keel::ref<Hero> hero = make_hero();
    const keel::weak<Hero> watched = hero;
    auto& wait = *hero->mind->find<flow::delay>("wait");
    bool has_arrived = false;
    wait.out.connect([&](const value& got) {
        has_arrived = got.get_if<Blow>()->by == hero && got.get_if<Blow>()->with != nullptr;
    });
    SECTION("with few parts") {}
    SECTION("with many") {
        while (hero->kit.size() < 1000) {
            hero->kit.push_back(keel::make<Lever>());
        }
    }
    wait.in(Blow{hero, keel::make<Lever>()});
    require_success(hero->mind->update(1));
    CHECK(has_arrived);

    wait.in(Blow{hero, nullptr});
    target_of(*hero).set(hero);
    require_success(hero->mind->post("wait", "in", hero->mind));
    require_success(keel::to_bytes(host.types(), hero));
    CHECK(target_of(*hero).held.get() == hero);
    hero = nullptr;
    CHECK(watched.expired());
}

TEST_CASE_METHOD(heroes, "two objects whose graphs remember each other are freed") {
    keel::ref<Hero> left = make_hero();
    keel::ref<Hero> right = make_hero();
    const keel::weak<Hero> watched = right;
    target_of(*left).set(right);
    target_of(*right).set(left);
    right = nullptr;
    REQUIRE(!watched.expired());
    right = watched.lock();
    left = nullptr;
    CHECK(refused(keel::call(host.types(), target_of(*right), "get"), errc::bad_value,
                  "was destroyed while it waited"));
    right = nullptr;
    CHECK(watched.expired());
}

TEST_CASE_METHOD(stage, "a variable that holds itself or its graph is freed") {
    const keel::weak<flow::variable> self = &logic->add<flow::variable>("self");
    logic->add<flow::variable>("home", logic);
    SECTION("before it starts") {}
    SECTION("while it runs") {
        start();
        self.lock()->set(self.lock());
    }
    logic = nullptr;
    CHECK(self.expired());
}

TEST_CASE_METHOD(stage, "a graph follows a host that moves, and runs on after one that ends") {
    logic->add<flow::script>("plain", "plain");
    logic->add<flow::script>("bound", "bound");
    int calls = 0;
    auto first = std::make_unique<flow::host>(types);
    first->add_script("plain", [] {});
    first->add_script("bound", [&calls, kept = logic] { ++calls; });
    require_success(logic->start(*first));
    std::optional<flow::host> second{std::move(*first)};
    first.reset();
    call("bound", "in");
    CHECK(calls == 1);

    second.reset();
    call("plain", "in");
    require_success(logic->post("bound", "in"));
    CHECK(refused(logic->update(0), errc::unknown_name, "ended with the graph's host"));
}

TEST_CASE_METHOD(stage, "a host does not use a cache that has ended") {
    auto cache = std::make_unique<keel::asset_cache>(types);
    const flow::host own{types, *cache};
    require_success(logic->start(own));
    cache.reset();
    CHECK(refused(logic->add("use", keel::make<flow::subgraph>("inner")), errc::cannot_create,
                  "nothing can load"));
}

flow::task pull_later(Lever& lever) {
    co_await flow::after(1);
    lever.pulled();
}

TEST_CASE_METHOD(stage, "a task does not go on with a reference to an object that has ended") {
    auto& actor = logic->add<Actor>("actor");
    start();
    const keel::connection running = actor.run(pull_later(logic->add<Lever>("lever")));
    logic->remove("lever");
    CHECK(refused(logic->update(1), errc::bad_value, "actor: a task was cancelled"));
    CHECK(!running);
}

flow::task descend(int levels) {
    if (levels == 0) {
        co_await flow::after(1);
    } else {
        co_await descend(levels - 1);
    }
}

TEST_CASE_METHOD(stage, "tasks that await one another to any depth are cancelled without stack") {
    auto& actor = logic->add<Actor>("actor");
    start();
    actor.run(descend(20'000));
    on_a_small_stack([&actor] { actor.cancel_tasks(); });
    CHECK(logic->idle());
}

TEST_CASE_METHOD(stage, "deep subgraphs, long chains and deep values fit a small stack") {
    keel::result<void> outcome;
    SECTION("subgraphs") {
        for (int level = 0; level < 63; ++level) {
            const graph_ref outer = keel::make<flow::graph>();
            outer->add<flow::subgraph>("use", logic);
            logic = outer;
        }
        on_a_small_stack([&] {
            outcome = logic->start(host);
            logic = nullptr;
        });
        CHECK(succeeded(outcome));
    }
    SECTION("a chain of nodes") {
        for (int index = 0; index < 2000; ++index) {
            logic->add<flow::variable>(std::to_string(index));
            if (index != 0) {
                wire(std::to_string(index - 1) + ".changed", std::to_string(index) + ".set");
            }
        }
        start();
        require_success(logic->post("0", "set", Spot{}));
        on_a_small_stack([&] { outcome = logic->update(0); });
        CHECK(refused(outcome, errc::wire_loop, "a chain of wires"));
    }
    SECTION("a value") {
        value deep = 1;
        for (int level = 0; level < 5000; ++level) {
            deep = keel::compound{value{deep}};
        }
        logic->add<flow::variable>("last", deep);
        on_a_small_stack([&] {
            outcome = logic->start(host).and_then(
                [&] { return keel::to_bytes(types, logic).transform([](const auto&) {}); });
        });
        CHECK(refused(outcome, errc::limit_exceeded, ""));
    }
}

} // namespace
