#include <keel/signal.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace {

struct Padding {
    std::array<double, 3> unused{};
};

/// Its receiver is not at its start.
struct Soldier : Padding, keel::receiver {
    void hear(int order) { heard = order; }

    int number = 0;
    int heard = -1;
};

/// Its destructor leaves it without move operations.
struct Veteran : keel::receiver {
    Veteran() = default;
    Veteran(const Veteran&) = default;
    Veteran& operator=(const Veteran&) = default;
    ~Veteran() { disconnect_all(); }

    void hear(int order) { heard = order; }

    int number = 0;
    int heard = -1;
};

/// Its move may throw, so a vector copies it.
struct Courier : Soldier {
    std::deque<int> letters;
};

/// Receivers in a vector, each connected to the signal of its number.
template <class Listener>
struct squad {
    squad() {
        for (std::size_t index = 0; index < orders.size(); ++index) {
            members.emplace_back().number = static_cast<int>(index);
            links.push_back(orders[index].template connect<&Listener::hear>(members.back()));
        }
    }

    bool each_hears_its_own() {
        for (Listener& each : members) {
            each.heard = -1;
        }
        std::size_t connected = 0;
        for (std::size_t index = 0; index < orders.size(); ++index) {
            orders[index](static_cast<int>(index));
            connected += links[index].connected() ? 1U : 0U;
        }
        return connected == members.size() && std::ranges::all_of(members, [](const auto& each) {
                   return each.heard == each.number;
               });
    }

    std::array<keel::signal<int>, 40> orders;
    std::vector<Listener> members;
    std::vector<keel::connection> links;
};

template <class Listener>
void rearrange() {
    squad<Listener> all;
    std::vector<Listener>& members = all.members;
    CHECK(all.each_hears_its_own());
    members.erase(members.begin());
    CHECK(all.each_hears_its_own());
    std::swap(members[1], members[5]);
    CHECK(all.each_hears_its_own());
    std::ranges::sort(members, {}, [](const Listener& each) { return each.number * 17 % 41; });
    CHECK(all.each_hears_its_own());
    std::erase_if(members, [](const Listener& each) { return each.number % 3 == 0; });
    std::rotate(members.begin(), members.begin() + 7, members.end());
    members.shrink_to_fit();
    CHECK(all.each_hears_its_own());
}

TEST_CASE("receivers keep their connections as their vector grows, shrinks and is sorted") {
    SECTION("with a receiver at an offset") {
        rearrange<Soldier>();
    }
    SECTION("with a destructor, and so no moves") {
        rearrange<Veteran>();
    }
    SECTION("with a move that may throw") {
        rearrange<Courier>();
    }
}

TEST_CASE("a copy of a receiver starts with no connections, and assigning one changes nothing") {
    keel::signal<int> order;
    std::optional<Soldier> original{std::in_place};
    order.connect<&Soldier::hear>(*original);
    Soldier copy = *original;
    *original = copy;
    order(1);
    original.reset();
    order(2);
    CHECK(copy.heard == -1);
    CHECK(order.empty());
}

TEST_CASE("a class with no moves keeps its connections if it is used after it was copied") {
    keel::signal<int> order;
    std::optional<Veteran> original{std::in_place};
    order.connect<&Veteran::hear>(*original);
    {
        const Veteran saved = *original;
        *original = saved;
        *original = saved;
    }
    const Veteran copy = *original;
    order(1);
    CHECK(original->heard == 1);
    original.reset();
    CHECK(order.empty());
    CHECK(copy.heard == -1);
}

TEST_CASE("moving a receiver to itself changes nothing") {
    keel::signal<int> order;
    Soldier one;
    Soldier& same = one;
    order.connect<&Soldier::hear>(one);
    one = std::move(same);
    order(3);
    CHECK(one.heard == 3);
}

TEST_CASE("each of several receiver bases moves with its own connections") {
    struct Medic : keel::receiver {
        void call(int order) { called = order; }
        int called = -1;
    };
    struct Both : Soldier, Medic {};
    keel::signal<int> order;
    std::vector<Both> all(1);
    order.connect<&Both::hear>(all[0]);
    order.connect<&Both::call>(all.data());
    all.resize(50);
    order(4);
    CHECK(all[0].heard == 4);
    CHECK(all[0].called == 4);
    all.clear();
    CHECK(order.empty());
}

TEST_CASE("a receiver that is assigned twice from one source, as a virtual base is, keeps all") {
    keel::signal<> rang;
    keel::receiver source;
    keel::receiver target;
    rang.connect(source, [] {});
    for (int path = 0; path < 2; ++path) {
        target = std::move(source); // NOLINT(bugprone-use-after-move)
    }
    CHECK(rang.size() == 1);
    source = keel::receiver{};
    target = std::move(source);
    CHECK(rang.empty());
}

TEST_CASE("a slot may move a later receiver") {
    keel::signal<int> order;
    std::vector<Soldier> all(1);
    order.connect([&] { all.resize(all.size() + 50); });
    order.connect<&Soldier::hear>(all[0]);
    order(5);
    CHECK(all[0].heard == 5);
}

TEST_CASE("queued calls and their pointer arguments follow a receiver") {
    keel::queue inbox;
    keel::signal<int> order;
    std::vector<Soldier> all(3);
    inbox.post<&Soldier::hear>(all[0], 1);
    order.connect(inbox.defer(all[1], [](Soldier& self, int number) { self.heard = number; }));
    inbox.defer([](Soldier* other) { other->heard = 3; })(&all[2]);
    order(2);
    all.resize(50);
    CHECK(inbox.pump() == 3);
    CHECK(all[0].heard == 1);
    CHECK(all[1].heard == 2);
    CHECK(all[2].heard == 3);
}

TEST_CASE("a callable follows its owner if it takes the owner, or holds no address in it") {
    keel::signal<int> order;
    int calls = 0;
    std::vector<Soldier> all(3);
    order.connect(all[0], [text = std::string{"ab"}](Soldier& self, int number) {
        self.heard = number + static_cast<int>(text.size());
    });
    order.connect(all[1], &Soldier::hear);
    order.connect(all[2], [&calls] { ++calls; });
    all.resize(50);
    order(5);
    CHECK(all[0].heard == 7);
    CHECK(all[1].heard == 5);
    CHECK(calls == 1);
    all.clear();
    CHECK(order.empty());
}

/// Keeps what the assertion handler is told.
struct listening {
    listening() { told.clear(); }
    listening(const listening&) = delete;
    listening& operator=(const listening&) = delete;
    ~listening() { keel::set_assertion_handler(before); }

    static inline std::string told;
    keel::assertion_handler before =
        keel::set_assertion_handler([](const char* message) { told = message; });
};

TEST_CASE_METHOD(listening, "a callable that may hold a moved owner's old address is not called") {
    keel::signal<> rang;
    keel::queue inbox;
    std::vector<Soldier> all(1);
    const auto touch = [&heard = all[0].heard] { heard = 1; };
    SECTION("plainly captured") {
        rang.connect(all[0], touch);
    }
    SECTION("hidden") {
        rang.connect(all[0], std::function<void()>{touch});
    }
    SECTION("queued") {
        inbox.defer(all[0], touch)();
    }
    all.resize(50);
    rang();
    CHECK(inbox.pump() == 0);
    CHECK(rang.empty());
    CHECK(all[0].heard == -1);
    CHECK(told.starts_with("keel: a slot was dropped"));
}

TEST_CASE("a receiver that is connected to its own signal moves with both ends") {
    struct Drummer : Soldier {
        Drummer() { beat.connect<&Drummer::hear>(this); }
        keel::signal<int> beat;
    };
    std::vector<Drummer> all(3);
    all.resize(50);
    all.erase(all.begin());
    all[0].beat(6);
    CHECK(all[0].heard == 6);
    CHECK(all[1].heard == -1);
}

TEST_CASE("what a scoped block has blocked may move or end") {
    auto first = std::make_unique<keel::signal<>>();
    auto link = std::make_unique<keel::connection>(first->connect([] {}));
    const keel::connection same = *link;
    keel::signal<> second;
    {
        const keel::scoped_block whole{*first};
        const keel::scoped_block one{*link};
        second = std::move(*first);
        const keel::scoped_block ended{*first};
        first.reset();
        link.reset();
        CHECK(second.blocked());
    }
    CHECK_FALSE(second.blocked());
    CHECK_FALSE(same.blocked());
}

} // namespace
