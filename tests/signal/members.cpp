// Member functions that are given at run time, and disconnecting by target or function.

#include "farewell.hpp"
#include "support/assertion.hpp"
#include "support/no_leaks.hpp"

#include <keel/object.hpp>
#include <keel/signal.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace {

using support::no_leaks;

/// Neither an object nor a receiver.
struct Score {
    void add(int points) { total += points; }
    void take(int points) { total -= points; }
    int total = 0;
};

struct Hud : keel::receiver, Score {};

class Lit : public keel::facet<Lit> {
public:
    virtual void shine(int power) = 0;
};

class Lamp : public keel::object<Lamp, Score, Lit> {
public:
    void shine(int power) override { total += 10 * power; }
};

void add_twice(Score& score, int points) {
    score.total += 2 * points;
}

void double_it(int& number) {
    number *= 2;
}

void add_one(int& number) noexcept {
    ++number;
}

TEST_CASE("a signal written as a function type is the same signal") {
    STATIC_CHECK(sizeof(keel::signal<void(int, std::string)>) == sizeof(void*));
    keel::signal<void(int, const std::string&)> first;
    keel::signal<int> second;
    keel::signal<void()> third;
    int calls = 0;
    first.connect(second);
    second.connect(third);
    third.connect([&] { ++calls; });
    const keel::signal<int, const std::string&>& short_form = first;
    short_form(1, "a");
    {
        const keel::scoped_block pause{third};
        first(1, "a");
    }
    const auto moved = std::move(first);
    moved(1, "a");
    CHECK(calls == 2);
}

TEST_CASE_METHOD(no_leaks, "a member pointer connects to every kind of target, until it ends") {
    keel::signal<void(int)> scored;
    auto hud = std::make_unique<Hud>();
    auto shared = std::make_shared<Score>();
    keel::ref<Lamp> lamp = keel::make<Lamp>();
    Score plain;
    scored.connect(&Score::add, *hud);
    scored.connect(&Score::add, hud.get());
    scored.connect(&Score::add, hud);
    scored.connect(&add_twice, hud);
    scored.connect(&Score::add, shared);
    scored.connect(&Score::add, std::weak_ptr{shared});
    scored.connect(&Lamp::add, *lamp);
    scored.connect(&Lamp::add, lamp);
    scored.connect(&Lamp::add, keel::weak<Lamp>{lamp});
    scored.connect(&Lit::shine, static_cast<Lit&>(*lamp));
    scored.connect(&Lit::shine, keel::ref<Lit>{lamp});
    scored.connect(&Score::add, keel::untracked(plain));
    scored(1);
    CHECK(hud->total == 5);
    CHECK(shared->total == 2);
    CHECK(lamp->total == 23);

    hud.reset();
    shared.reset();
    lamp.reset();
    scored(1);
    CHECK(scored.size() == 1);
    CHECK(plain.total == 2);
    CHECK_FALSE(scored.connect(&Lamp::add, keel::weak<Lamp>{}));
}

struct Left {
    virtual ~Left() = default;
    virtual void left() = 0;
};

struct Right {
    virtual ~Right() = default;
    virtual void right() = 0;
};

struct Common {
    void common(int number) const { *seen += std::to_string(number); }
    std::string* seen = nullptr;
};

/// Its member pointers are the largest that Microsoft's ABI gives a complete class.
struct Panel final : Left, Right, virtual Common, keel::receiver {
    Panel() { seen = &log; }

    void left() override { log += 'l'; }
    void right() override { log += 'r'; }
    void look(int /*number*/, char letter) const { *seen += letter; }
    void quiet() noexcept { log += 'q'; }
    void held() & { log += 'h'; }
    [[nodiscard]] int both() const& noexcept { return static_cast<int>((*seen += 'b').size()); }

    std::string log;
};

TEST_CASE("a member pointer may be const, noexcept, ref-qualified, virtual or inherited") {
    keel::signal<void(int, char)> fired;
    Panel panel;
    fired.connect(&Left::left, panel);
    fired.connect(&Right::right, panel);
    fired.connect(&Panel::common, panel);
    fired.connect(&Panel::look, std::as_const(panel));
    fired.connect(&Panel::quiet, panel);
    fired.connect(&Panel::held, panel);
    fired.connect(&Panel::both, panel);
    fired(7, 'c');
    CHECK(panel.log == "lr7cqhb");

    // These two have the same place in the virtual tables of their classes.
    CHECK(fired.disconnect(&Right::right, panel) == 1);
    CHECK(fired.disconnect(&Panel::look, panel) == 1);
    panel.log.clear();
    fired(7, 'c');
    CHECK(panel.log == "l7qhb");
}

#if !defined(_MSC_VER)
TEST_CASE("a virtual function is disconnected by the name of its override, or the other way") {
    keel::signal<void()> fired;
    Panel panel;
    fired.connect(&Left::left, panel);
    fired.connect<&Left::left>(panel);
    fired.connect(panel, &Left::left);
    fired.connect(&Right::right, panel);
    CHECK(fired.disconnect(&Panel::left, panel) == 3);
    fired.connect<&Panel::left>(panel);
    CHECK(fired.disconnect<&Left::left>(panel) == 1);
    fired();
    CHECK(panel.log == "r");
}
#endif

TEST_CASE("a class and its first member are two targets, but a class and its base are one") {
    struct Team {
        Score score;
        int wins = 0;
    } team;
    struct Player : Score {
        int lives = 0;
    } player;
    keel::signal<void(int)> scored;
    scored.connect(&Score::add, keel::untracked(team.score));
    CHECK(scored.disconnect(team) == 0);
    const keel::connection whole = scored.connect(keel::untracked(team), [] {});
    CHECK((scored.disconnect(team.score) == 1 && whole.connected()));
    scored.connect(&Score::add, keel::untracked(player));
    CHECK(scored.disconnect(static_cast<Score&>(player)) == 1);
}

TEST_CASE("a member pointer follows a receiver that moves, and is found there") {
    keel::signal<void(int)> scored;
    std::vector<Hud> huds(1);
    scored.connect(&Hud::add, huds[0]);
    huds.resize(100);
    scored(3);
    CHECK(huds[0].total == 3);
    CHECK(scored.disconnect(&Hud::add, huds[0]) == 1);
}

#if defined(KEEL_TEST_CAN_FORK)
TEST_CASE("a null member pointer fails an assertion") {
    keel::signal<void(int)> scored;
    Hud hud;
    void (Score::* const none)(int) = nullptr;
    CHECK(support::asserts("keel: the slot is null", [&] { scored.connect(none, hud); }));
}
#endif

/// Connects one target in five ways, and disconnects it by `named`.
template <class Target, class Named>
void check_disconnecting(const Target& target, const Named& named) {
    keel::signal<void(int)> scored;
    keel::signal<void(int)> other_signal;
    Hud other;
    scored.connect(&Score::add, other);
    other_signal.connect(&Score::add, target);
    scored.connect(&Score::add, target);
    scored.connect<&Score::add>(target);
    scored.connect(target, &Score::add);
    const keel::connection taking = scored.connect<&Score::take>(target);
    const keel::connection lambda = scored.connect(target, [] {});
    CHECK(scored.disconnect(&Score::add, named) == 3);
    CHECK(scored.disconnect<&Score::add>(named) == 0);
    CHECK((taking && lambda));
    CHECK(scored.disconnect(named) == 2);
    CHECK_FALSE((taking || lambda));
    scored(1);
    CHECK(other.total == 1);
    CHECK(other_signal.size() == 1);
}

TEST_CASE_METHOD(no_leaks, "a target is disconnected however it was given, and no other is") {
    Hud hud;
    Score plain;
    const auto shared = std::make_shared<Score>();
    const keel::ref<Lamp> lamp = keel::make<Lamp>();
    check_disconnecting(&hud, hud);
    check_disconnecting(keel::untracked(hud), hud);
    check_disconnecting(keel::untracked(plain), plain);
    check_disconnecting(keel::untracked(plain), keel::untracked(plain));
    check_disconnecting(shared, shared.get());
    check_disconnecting(std::weak_ptr{shared}, shared);
    check_disconnecting(shared, std::weak_ptr{shared});
    check_disconnecting(lamp, keel::weak<Lamp>{lamp});
    check_disconnecting(lamp, static_cast<const Lit&>(*lamp));
}

TEST_CASE_METHOD(no_leaks, "disconnecting a null target, or from an idle signal, does nothing") {
    keel::signal<void()> fired;
    Hud hud;
    CHECK(fired.disconnect(hud) == 0);
    fired.connect([] {});
    CHECK(fired.disconnect(static_cast<Hud*>(nullptr)) == 0);
    CHECK(fired.disconnect(std::shared_ptr<Score>{}) == 0);
    CHECK(fired.disconnect(keel::ref<Lamp>{}) == 0);
    CHECK(fired.disconnect(keel::weak<Lamp>{keel::make<Lamp>()}) == 0);
    CHECK(fired.size() == 1);
}

TEST_CASE("a free function or another signal is disconnected by naming it") {
    keel::signal<void(int&)> asked;
    keel::signal<int&> next;
    asked.connect(double_it);
    asked.connect<&double_it>();
    asked.connect<&add_one>();
    asked.connect(next);
    next.connect(&add_one);
    CHECK(asked.disconnect(double_it) == 2);
    int number = 1;
    asked(number);
    CHECK(number == 3);
    CHECK(asked.disconnect(next) == 1);
    CHECK(asked.disconnect<&add_one>() == 1);
    CHECK(asked.empty());
}

TEST_CASE("a target that is disconnected during a firing is not called by it") {
    keel::signal<void(int)> scored;
    Hud hud;
    scored.connect(hud, [&, kept = std::string(40, 'x')] {
        CHECK(scored.disconnect(hud) == 2);
        CHECK(kept.size() == 40);
        scored.connect(&Hud::take, hud);
    });
    scored.connect(&Hud::add, hud);
    scored(5);
    CHECK(hud.total == 0);
    scored(5);
    CHECK(hud.total == -5);
}

TEST_CASE("a callable that is disconnected by its owner may destroy the owner and the signal") {
    auto fired = std::make_unique<keel::signal<void()>>();
    auto hud = std::make_unique<Hud>();
    fired->connect(*hud, support::farewell{[&] {
        fired.reset();
        hud.reset();
    }});
    fired->connect(*hud, [] {});
    CHECK(fired->disconnect(*hud) == 2);
    CHECK_FALSE(fired);
}

TEST_CASE("many targets are disconnected one by one while more are connected") {
    constexpr std::size_t count = 3000;
    keel::signal<void(int)> scored;
    std::vector<Score> scores(count);
    std::size_t removed = 0;
    for (std::size_t index = 0; index < count; ++index) {
        scored.connect(&Score::add, keel::untracked(scores[index]));
        removed += index % 2 == 1 ? scored.disconnect(scores[index / 2]) : 0;
    }
    scored(1);
    std::size_t right = 0;
    for (std::size_t index = 0; index < count; ++index) {
        right += scores[index].total == (index < count / 2 ? 0 : 1) ? 1U : 0U;
    }
    CHECK(removed == count / 2);
    CHECK(right == count);
}

} // namespace
