#include "support/stage.hpp"

#include <keel/flow.hpp>

#include <catch2/catch_test_macros.hpp>

#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace {

using namespace support;
using keel::errc;

class acting : public stage {
public:
    acting() { start(); }

    void note(const std::string& text) {
        said.push_back(keel::value{logic ? logic->now() : -1}.text() + " " + text);
    }

    /// Notes its own end.
    std::shared_ptr<void> local(const std::string& name) {
        return {nullptr, [this, name](void*) { note(name + " ends"); }};
    }

    flow::task sleep(std::string name, double seconds) {
        const auto held = local(name);
        co_await flow::after(seconds);
        note(name + " wakes");
    }

    flow::task listen(keel::signal<>& source) {
        const auto held = local("listener");
        for (;;) {
            co_await source;
            note("heard");
        }
    }

    Actor* actor = &logic->add<Actor>("actor");
    Lever* lever = &logic->add<Lever>("lever");
};

TEST_CASE_METHOD(acting, "a task awaits times, signals and other tasks") {
    keel::signal<void(std::string_view)> spoke;
    const auto work = [&]() -> flow::task {
        co_await flow::after(1);
        co_await std::chrono::milliseconds{500};
        note("slept");
        const auto [spot, mood] = co_await lever->moved;
        note(keel::value{keel::compound{spot, mood}}.text());
        const std::string word = co_await spoke;
        co_await sleep(word, 1);
        note("done");
    };
    const keel::connection running = actor->run(work());
    update(2);
    lever->moved({1, 2}, Mood::angry);
    spoke(std::string(20, 'z'));
    CHECK(running.connected());
    update(10);
    const std::string name = "3 " + std::string(20, 'z');
    CHECK(said ==
          lines{"1.5 slept", "2 ({x: 1, y: 2}, angry)", name + " wakes", name + " ends", "3 done"});
    CHECK(!running.connected());
}

TEST_CASE_METHOD(acting, "a task is cancelled with its owner, before the owner's destructor") {
    const auto outer = [&]() -> flow::task {
        const auto held = local("outer");
        co_await sleep("inner", 1);
    };
    const keel::connection running = actor->run(outer());
    SECTION("the node is removed") {
        logic->remove("actor");
    }
    SECTION("its connection is disconnected") {
        running.disconnect();
    }
    SECTION("its node cancels all") {
        actor->cancel_tasks();
    }
    update(0);
    CHECK((said == lines{"0 inner ends", "0 outer ends"} && logic->idle()));

    said.clear();
    keel::ref<Actor> loner = keel::make<Actor>();
    loner->at_end = [this] { note("destructor"); };
    loner->run(listen(lever->pulled));
    loner.reset();
    CHECK((said == lines{"0 listener ends", "0 destructor"} && lever->pulled.empty()));
}

TEST_CASE_METHOD(acting, "a lambda that is run keeps its captures until its task ends") {
    for (const double seconds : {1.0, 5.0}) {
        actor->run([this, seconds, word = std::string(20, 'z'),
                    held = local("lambda")]() mutable -> flow::task {
            co_await flow::after(seconds);
            note(word += '!');
        });
    }
    update(2);
    actor->cancel_tasks();
    CHECK(said == lines{"1 " + std::string(20, 'z') + "!", "1 lambda ends", "2 lambda ends"});
}

TEST_CASE_METHOD(acting, "a task ends with its graph, though its node lives on") {
    const keel::ref<Actor> kept{actor};
    actor->run(sleep("nap", 1));
    logic.reset();
    CHECK(said == lines{"-1 nap ends"});
}

TEST_CASE_METHOD(acting, "a task whose signal is destroyed is cancelled") {
    actor->run(listen(lever->pulled));
    lever->pulled();
    lever->pulled();
    logic->remove("lever");
    CHECK(said == lines{"0 heard", "0 heard", "0 listener ends"});
}

TEST_CASE_METHOD(acting, "a task that removes its own node runs to its next wait") {
    actor->at_end = [this] { note("destructor"); };
    const auto work = [&]() -> flow::task {
        co_await flow::after(1);
        logic->remove("actor");
        note("removed");
        co_await flow::after(1);
        note("never");
    };
    actor->run(work());
    update(5);
    CHECK(said == lines{"1 removed", "1 destructor"});
}

TEST_CASE_METHOD(acting, "a save names the node whose coroutine is suspended") {
    const graph_ref inner = keel::make<flow::graph>();
    auto& guard = inner->add<Actor>("guard");
    logic->add<flow::subgraph>("gate", inner);
    guard.run(sleep("nap", 1));
    CHECK(refused(keel::to_bytes(types, logic), errc::pending,
                  "the node gate/guard has a suspended coroutine"));
    CHECK(refused(keel::clone(types, logic), errc::pending, "gate/guard"));
    update(1);
    CHECK(succeeded(keel::to_bytes(types, logic)));
}

TEST_CASE_METHOD(acting, "tasks that end without waiting take no stack") {
    int count = 0;
    const auto add = [&]() -> flow::task {
        ++count;
        co_return;
    };
    const auto work = [&]() -> flow::task {
        while (count < 200'000) {
            co_await add();
        }
    };
    CHECK((!actor->run(work()).connected() && count == 200'000));
}

TEST_CASE_METHOD(acting, "a task that cannot wait is cancelled, with an error") {
    const auto work = [&]() -> flow::task {
        co_await flow::after(1);
        co_await sleep("nap", -1);
    };
    actor->run(work());
    CHECK(refused(logic->update(2), errc::bad_value, "actor: a time must be"));
    CHECK(said == lines{"1 nap ends"});
}

#if defined(__cpp_exceptions)
TEST_CASE_METHOD(acting, "an exception passes to the awaiting task, and then out of update") {
    const auto inner = []() -> flow::task {
        co_await flow::after(1);
        throw std::runtime_error{"thrown"};
    };
    const auto outer = [&]() -> flow::task {
        try {
            co_await inner();
        } catch (const std::runtime_error& failure) {
            note(failure.what());
        }
        co_await inner();
    };
    actor->run(outer());
    actor->run(sleep("other", 3));
    CHECK_THROWS_AS(logic->update(5), std::runtime_error);
    update(1);
    CHECK(said == lines{"1 thrown", "3 other wakes", "3 other ends"});
}
#endif

TEST_CASE_METHOD(acting, "a task that is cancelled may hold the last handle to the graph") {
    const auto hold = [](graph_ref whole) -> flow::task {
        co_await flow::after(1);
        whole->pause();
    };
    actor->run(hold(logic));
    actor->run(sleep("nap", 1));
    flow::graph* const whole = std::exchange(logic, nullptr).get();
    SECTION("its node is removed") {
        whole->remove("actor");
    }
    SECTION("its node cancels all") {
        actor->cancel_tasks();
    }
    CHECK(said == lines{"-1 nap ends"});
}

} // namespace
