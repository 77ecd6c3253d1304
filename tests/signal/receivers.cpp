#include "signal/farewell.hpp"
#include "support/no_leaks.hpp"
#include "support/small_stack.hpp"

#include <keel/object.hpp>
#include <keel/signal.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

namespace {

using keel::make;
using keel::ref;
using support::farewell;

class Audible : public keel::facet<Audible> {
public:
    virtual void hear(int& calls) = 0;
};

class Ear : public keel::object<Ear, Audible> {
public:
    Ear() = default;
    explicit Ear(keel::signal<int&>& source) { source.connect<&Ear::hear>(this); }

    ~Ear() override {
        if (last_words) {
            last_words(*this);
        }
    }

    void hear(int& calls) override { ++calls; }

    keel::signal<> twitched;
    std::function<void(Ear&)> last_words;
};

struct Hud : keel::receiver {
    void hear(int& calls) const { calls += weight; }
    int weight = 1;
};

struct stage : support::no_leaks {
    /// Fires, and says how many slots heard it.
    [[nodiscard]] int heard() const {
        int calls = 0;
        rang(calls);
        return calls;
    }

    keel::signal<int&> rang;
};

TEST_CASE_METHOD(stage, "an object is not kept alive by its slots, and they end with it") {
    ref<Ear> ear = make<Ear>();
    rang.connect<&Ear::hear>(ear);
    rang.connect<&Ear::hear>(*ear);
    rang.connect<&Audible::hear>(ref<Audible>{ear});
    rang.connect(ear, [](int& calls) { ++calls; });
    CHECK(heard() == 4);
    ear = nullptr;
    CHECK(alive() == 0);
    CHECK(rang.empty());
    CHECK(heard() == 0);
}

TEST_CASE_METHOD(stage, "a receiver's slots end with it") {
    {
        const Hud hud;
        rang.connect<&Hud::hear>(hud);
        rang.connect(hud, [](int& calls) { ++calls; });
        CHECK(heard() == 2);
    }
    CHECK(rang.empty());
    CHECK(heard() == 0);
}

TEST_CASE_METHOD(stage, "a class that has a facet but is no object is tracked as a receiver") {
    struct Mock : Audible, keel::receiver {
        void hear(int& calls) override { ++calls; }
    };
    {
        Mock mock;
        rang.connect<&Mock::hear>(mock);
        CHECK(heard() == 1);
    }
    CHECK(rang.empty());
}

TEST_CASE_METHOD(stage, "a receiver may outlive its signals, and connect again after leaving") {
    Hud hud;
    keel::signal<int&>{}.connect<&Hud::hear>(hud);
    rang.connect<&Hud::hear>(hud);
    hud.disconnect_all();
    CHECK(heard() == 0);
    rang.connect<&Hud::hear>(hud);
    CHECK(heard() == 1);
}

TEST_CASE_METHOD(stage, "an object is disconnected before any of its destructors runs") {
    int calls = -1;
    make<Ear>(rang)->last_words = [&](Ear&) { calls = heard(); };
    CHECK(calls == 0);
}

TEST_CASE_METHOD(stage, "a callable's destructor cannot reach a dying receiver's other slots") {
    int calls = -1;
    const auto connect_to = [&](const auto& owner) {
        rang.connect(owner, [](int& count) { ++count; });
        rang.connect(owner, farewell{[&] { calls = heard(); }});
        rang.connect(owner, [](int& count) { ++count; });
    };
    SECTION("an object") {
        connect_to(make<Ear>());
    }
    SECTION("a receiver") {
        connect_to(Hud{});
    }
    CHECK(calls == 0);
}

TEST_CASE_METHOD(stage, "an object may connect in its constructor") {
    const ref<Ear> ear = make<Ear>(rang);
    CHECK(heard() == 1);
}

#if defined(__cpp_exceptions)
class Stillborn : public keel::object<Stillborn> {
public:
    explicit Stillborn(keel::signal<int&>& source) {
        source.connect(this, [](int& calls) { ++calls; });
        throw 1;
    }
};

TEST_CASE_METHOD(stage, "a constructor that connects and then throws leaves no slot") {
    CHECK_THROWS_AS(make<Stillborn>(rang), int);
    CHECK(rang.empty());
}
#endif

TEST_CASE_METHOD(stage, "connecting to an object in its destructor does nothing") {
    bool connected = true;
    make<Ear>()->last_words = [&](Ear& self) {
        connected = rang.connect<&Ear::hear>(self).connected();
    };
    CHECK_FALSE(connected);
    CHECK(rang.empty());
}

TEST_CASE_METHOD(stage, "an object may fire its own signals in its destructor") {
    int calls = 0;
    ref<Ear> ear = make<Ear>();
    ear->twitched.connect([&] { ++calls; });
    ear->last_words = [](Ear& self) { self.twitched(); };
    ear = nullptr;
    CHECK(calls == 1);
}

TEST_CASE_METHOD(stage, "a slot may release a later receiver, its own, or the sender") {
    ref<Ear> sender = make<Ear>();
    ref<Ear> own = make<Ear>();
    ref<Ear> later = make<Ear>();
    int calls = 0;
    sender->twitched.connect(own, [&] { own = later = nullptr; });
    sender->twitched.connect(later, [&] { calls += 10; });
    sender->twitched.connect([&] { ++calls; });
    sender->twitched.connect([&] { sender = nullptr; });
    sender->twitched.connect([&] { calls += 100; });
    sender->twitched();
    CHECK(calls == 1);
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(stage, "a long chain of objects held by slots ends on a small stack") {
    constexpr std::size_t length = 20'000;
    ref<Ear> head;
    const auto build = [&](auto hold) {
        for (std::size_t count = 0; count < length; ++count) {
            const ref<Ear> added = make<Ear>();
            hold(*added, [next = std::exchange(head, added)] {});
        }
    };
    SECTION("each in a slot of the last one's signal") {
        build([](Ear& holder, auto slot) { holder.twitched.connect(std::move(slot)); });
    }
    SECTION("each in a slot that the last one receives") {
        build([&](Ear& holder, auto slot) { rang.connect(holder, std::move(slot)); });
    }
    CHECK(alive() == length);
    support::on_a_small_stack([&] { head = nullptr; });
    CHECK(alive() == 0);
    CHECK(rang.empty());
}

} // namespace
