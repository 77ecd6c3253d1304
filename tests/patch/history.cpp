#include "support/dungeon.hpp"
#include "support/no_leaks.hpp"
#include "support/random_dungeon.hpp"
#include "support/results.hpp"

#include <keel/patch.hpp>
#include <keel/wire.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The steps of a history: their labels, merges, the saved mark, the budget and the signal.

namespace {

using namespace dungeon;
using support::no_leaks;
using support::refused;
using support::succeeded;

/// A room with one lamp, and its history.
struct edited_room : no_leaks {
    keel::ref<Entity> room = keel::make<Entity>();
    keel::ref<Lamp> lamp = room->add<Lamp>("lamp");
    keel::history edits{types(), room};

    void commit_power(float power, std::string_view label = "Power") {
        lamp->power = power;
        REQUIRE(succeeded(edits.commit(label, lamp)));
    }

    void merge_power(float power, std::string_view label = "Drag") {
        lamp->power = power;
        REQUIRE(succeeded(edits.merge(label, lamp)));
    }

    void undo() { REQUIRE(succeeded(edits.undo())); }
    void redo() { REQUIRE(succeeded(edits.redo())); }
};

/// Its maximum is described before its health, and its hook runs any function.
class Troll : public keel::object<Troll> {
public:
    void (*hook)(void* argument) = nullptr;
    void* argument = nullptr;

    [[nodiscard]] int health() const { return health_; }
    [[nodiscard]] int maximum() const { return maximum_; }
    void set_health(int points) { health_ = points < maximum_ ? points : maximum_; }

    void set_maximum(int points) {
        maximum_ = points;
        set_health(health_);
    }

    void on_changed(std::string_view /*field*/) override {
        if (hook != nullptr) {
            std::exchange(hook, nullptr)(argument);
        }
    }

    template <class Function>
    void call_when_changed(Function& function) {
        hook = [](void* stored) { (*static_cast<Function*>(stored))(); };
        argument = &function;
    }

    friend constexpr auto describe(keel::tag<Troll>) {
        return keel::members(keel::property<&Troll::maximum, &Troll::set_maximum>("maximum"),
                             keel::property<&Troll::health, &Troll::set_health>("health"),
                             keel::rest_transient);
    }

private:
    int health_ = 80;
    int maximum_ = 100;
};

const keel::catalog& troll_types() {
    static const keel::catalog catalog{keel::registry<Troll>{}};
    return catalog;
}

template <class Creature>
void check_clamped_health(const keel::catalog& catalog) {
    const keel::ref<Creature> creature = keel::make<Creature>();
    keel::history edits{catalog, *creature};
    static_cast<void>(creature->set_maximum(50));
    REQUIRE(succeeded(edits.commit("Weaken", *creature)));
    REQUIRE(succeeded(edits.undo()));
    CHECK((creature->health() == 80 && creature->maximum() == 100));
    REQUIRE(succeeded(edits.redo()));
    CHECK((creature->health() == 50 && creature->maximum() == 50));
}

} // namespace

TEST_CASE_METHOD(edited_room, "A history lists its steps, and a new one drops those to redo") {
    undo();
    redo();
    CHECK((!edits.can_undo() && !edits.can_redo() && edits.undo_label().empty()));
    commit_power(1, "One");
    commit_power(2, "Two");
    undo();
    CHECK((lamp->power == 1 && lamp->changes == "power " && room->changes.empty()));
    CHECK((edits.undo_label() == "One" && edits.redo_label() == "Two"));

    REQUIRE(succeeded(edits.commit("Nothing")));
    REQUIRE(succeeded(edits.commit("Nothing", room, lamp.get())));
    CHECK((edits.size() == 2 && edits.position() == 1));

    commit_power(3, edits.redo_label());
    CHECK((edits.size() == 2 && !edits.can_redo() && edits.label(1) == "Two"));
    CHECK(edits.label(2).empty());
}

TEST_CASE_METHOD(no_leaks, "Undo and redo run setters that clamp, in either order of description") {
    check_clamped_health<Hero>(types());
    check_clamped_health<Troll>(troll_types());
}

TEST_CASE_METHOD(edited_room, "Merges with one label make one step") {
    merge_power(1);
    merge_power(2);
    room->add("spark");
    REQUIRE(succeeded(edits.merge("Drag")));
    merge_power(2);
    merge_power(3);
    CHECK(edits.size() == 1);
    merge_power(4, "Another");
    edits.end_merge();
    merge_power(5, "Another");
    commit_power(6, "Another");
    CHECK(edits.size() == 4);
    for (const float power : {5.F, 4.F, 3.F, 60.F}) {
        undo();
        CHECK(lamp->power == power);
    }
    CHECK(room->children.size() == 1);
    redo();
    CHECK((lamp->power == 3 && room->children.size() == 2));
    merge_power(7);
    CHECK(edits.size() == 2);
}

TEST_CASE_METHOD(edited_room, "A stroke over many objects is one step, however it ends") {
    std::vector<keel::ref<Lamp>> lamps;
    while (lamps.size() < 60) {
        lamps.push_back(room->add<Lamp>("lamp"));
    }
    REQUIRE(succeeded(edits.commit("Add")));
    const auto state = [&] { return keel::take_snapshot(types(), room).value().fingerprint(); };
    const auto stroke = [&](float power) {
        for (const keel::ref<Lamp>& each : lamps) {
            each->power = power;
            REQUIRE(succeeded(edits.merge("Paint", each)));
        }
    };
    const std::uint64_t before = state();
    stroke(1);
    stroke(2);
    const std::uint64_t painted = state();
    CHECK(edits.size() == 2);

    SECTION("with an undo") {}
    SECTION("with a commit") {
        commit_power(5);
        undo();
    }
    SECTION("with another stroke") {
        edits.end_merge();
        stroke(3);
        CHECK(edits.size() == 3);
        undo();
    }
    SECTION("after an object has come and gone") {
        room->add("spark");
        REQUIRE(succeeded(edits.merge("Paint", room)));
        stroke(3);
        room->children.pop_back();
        REQUIRE(succeeded(edits.merge("Paint", room)));
        stroke(2);
    }
    SECTION("after it has been taken back by hand") {
        stroke(60);
        CHECK(edits.size() == 1);
        stroke(2);
    }
    CHECK(state() == painted);
    undo();
    CHECK(state() == before);
    redo();
    CHECK(state() == painted);
}

TEST_CASE_METHOD(edited_room, "A drag that ends where it began leaves no step") {
    merge_power(1);
    room->add("spark");
    REQUIRE(succeeded(edits.merge("Drag", room)));
    CHECK(!edits.is_saved());
    room->children.pop_back();
    REQUIRE(succeeded(edits.merge("Drag", room)));
    merge_power(60);
    CHECK((edits.size() == 0 && edits.is_saved() && edits.memory() == 0));
    merge_power(2);
    undo();
    CHECK(lamp->power == 60);
}

TEST_CASE_METHOD(edited_room, "The saved mark follows the state that was saved") {
    CHECK(edits.is_saved());
    merge_power(1);
    REQUIRE(succeeded(edits.mark_saved()));
    merge_power(2);
    CHECK(!edits.is_saved());
    undo();
    CHECK((edits.is_saved() && lamp->power == 1));
    undo();
    CHECK(!edits.is_saved());
    redo();
    CHECK(edits.is_saved());

    SECTION("It goes with the branch that it is on") {
        undo();
        commit_power(5);
        CHECK(!edits.is_saved());
        undo();
        CHECK(!edits.is_saved());
    }
    SECTION("It includes what was not committed") {
        room->name = "hall";
        REQUIRE(succeeded(edits.mark_saved()));
        undo();
        CHECK((!edits.is_saved() && room->name.empty()));
    }
    SECTION("Clearing keeps it, unless the graph has changed") {
        REQUIRE(succeeded(edits.clear()));
        CHECK((edits.is_saved() && edits.size() == 0));
        room->name = "hall";
        REQUIRE(succeeded(edits.clear()));
        REQUIRE(succeeded(edits.commit("Nothing")));
        CHECK((!edits.is_saved() && edits.size() == 0));
    }
}

TEST_CASE_METHOD(edited_room, "The oldest steps go when the budget is full") {
    edits = keel::history{types(), room, {.budget = 1000}};
    for (int count = 1; count <= 100; ++count) {
        commit_power(static_cast<float>(count));
        if (count == 97) {
            REQUIRE(succeeded(edits.mark_saved()));
        }
        REQUIRE(edits.memory() <= 1000);
    }
    const std::size_t kept = edits.size();
    CHECK(kept >= 5);
    while (edits.can_undo()) {
        undo();
        CHECK(edits.is_saved() == (lamp->power == 97));
    }
    CHECK(lamp->power == static_cast<float>(100 - kept));

    edits = keel::history{types(), room, {.budget = 0}};
    commit_power(1);
    commit_power(2);
    undo();
    CHECK((lamp->power == 1 && !edits.can_undo() && !edits.is_saved()));
}

TEST_CASE_METHOD(edited_room,
                 "The signal tells of each change, and its slots may use the history") {
    using enum keel::history_event;
    std::vector<keel::history_event> events;
    edits.changed().connect([&](keel::history_event event) { events.push_back(event); });
    merge_power(1);
    merge_power(2);
    merge_power(2);
    REQUIRE(succeeded(edits.commit("Nothing")));
    undo();
    undo();
    redo();
    REQUIRE(succeeded(edits.mark_saved()));
    REQUIRE(succeeded(edits.clear()));
    CHECK(events == std::vector{committed, merged, undone, redone, saved, cleared});

    edits.changed().connect([&](keel::history_event event) {
        if (event == committed) {
            undo();
        } else {
            edits = keel::history{types(), room};
        }
    });
    commit_power(3);
    CHECK((lamp->power == 2 && edits.size() == 0));
}

TEST_CASE_METHOD(no_leaks, "A hook cannot change the history that runs it") {
    const keel::ref<Troll> troll = keel::make<Troll>();
    keel::history edits{troll_types(), troll};
    troll->set_health(1);
    REQUIRE(succeeded(edits.commit("Hit")));

    SECTION("Its calls are refused") {
        int refusals = 0;
        auto hook = [&] {
            for (const keel::result<void>& each :
                 {edits.commit("Inner"), edits.undo(), edits.redo(), edits.clear()}) {
                refusals += refused(each, keel::errc::pending, "another call") ? 1 : 0;
            }
        };
        troll->call_when_changed(hook);
        REQUIRE(succeeded(edits.undo()));
        CHECK((refusals == 4 && edits.redo_label() == "Hit"));
    }
    SECTION("It may destroy the history") {
        auto hook = [&] { const keel::history taken = std::move(edits); };
        troll->call_when_changed(hook);
        REQUIRE(succeeded(edits.undo()));
    }
#if defined(__cpp_exceptions)
    SECTION("If it throws, the step has still been undone") {
        auto hook = [] { throw std::runtime_error{"hook"}; };
        troll->call_when_changed(hook);
        CHECK_THROWS_AS(edits.undo(), std::runtime_error);
        REQUIRE(succeeded(edits.commit("Nothing")));
        CHECK((!edits.can_undo() && edits.redo_label() == "Hit"));
    }
#endif
    CHECK(troll->health() == 80);
}

TEST_CASE_METHOD(edited_room, "Undo and redo first commit what they would overwrite") {
    commit_power(1);
    room->name = "hall";
    SECTION("Undo then takes that back") {
        lamp->power = 2;
        undo();
        CHECK((lamp->power == 1 && edits.size() == 2 && edits.redo_label().empty()));
        redo();
        CHECK(lamp->power == 2);
    }
    SECTION("Redo then has no step left") {
        undo();
        lamp->power = 2;
        redo();
        CHECK((lamp->power == 2 && !edits.can_redo()));
        undo();
        CHECK(lamp->power == 60);
    }
    CHECK(room->name == "hall");
    REQUIRE(succeeded(edits.commit("The rest")));
    undo();
    CHECK(room->name.empty());
}

TEST_CASE_METHOD(edited_room,
                 "Undo and redo leave the other fields of an object to a later commit") {
    lamp->outline = {Vec3{1, 2, 3}};
    keel::wire<&Entity::triggered, &Entity::hit>(*lamp, *room, 3);
    commit_power(1);
    const std::string committed = bytes_of(room);
    commit_power(2);
    lamp->name = "a much longer name";
    lamp->position.x = 1;
    undo();
    CHECK((lamp->power == 1 && edits.size() == 2));
    lamp->position.x = 2;
    redo();
    undo();
    CHECK((lamp->power == 1 && lamp->position.x == 2 && lamp->name == "a much longer name"));
    REQUIRE(succeeded(edits.commit("The rest")));
    CHECK(edits.undo_label() == "The rest");
    undo();
    CHECK(bytes_of(room) == committed);
}

TEST_CASE_METHOD(edited_room, "A setter that an undo runs does not clamp an uncommitted value") {
    const keel::ref<Hero> hero = room->add<Hero>("hero");
    REQUIRE(succeeded(edits.commit("Add")));
    REQUIRE(succeeded(hero->set_maximum(200)));
    REQUIRE(succeeded(edits.commit("Strengthen")));
    hero->set_health(150);
    undo();
    undo();
    CHECK((hero->health() == 80 && hero->maximum() == 100));
    redo();
    redo();
    CHECK((hero->health() == 150 && hero->maximum() == 200));
}

TEST_CASE_METHOD(edited_room, "An undo that fails leaves the graph and the history as they were") {
    const keel::ref<Hero> hero = room->add<Hero>("hero");
    REQUIRE(succeeded(edits.commit("Add", room)));
    lamp->power = 1;
    room->add("pet");
    REQUIRE(succeeded(hero->set_maximum(50)));
    SECTION("With the change committed") {
        REQUIRE(succeeded(edits.commit("Weaken")));
    }
    SECTION("With the change not committed") {}
    const std::size_t steps = edits.size();
    const std::string before = bytes_of(room);
    hero->highest = 60;
    CHECK(refused(edits.undo(), keel::errc::bad_value, "no hero has that maximum"));
    CHECK(bytes_of(room) == before);
    CHECK((edits.size() == steps && edits.position() == steps));
    hero->highest = 1000;
    undo();
    CHECK((hero->maximum() == 100 && hero->health() == 80 && room->children.size() == 2));
}

TEST_CASE_METHOD(no_leaks, "A history reports a graph that it cannot save, or that is gone") {
    keel::ref<Entity> room = keel::make<Entity>();
    keel::history unknown{troll_types(), room};
    CHECK(refused(unknown.status(), keel::errc::unregistered_class, "Entity"));
    CHECK(refused(unknown.commit("Any"), keel::errc::unregistered_class, "Entity"));

    keel::history edits{types(), *room};
    room = nullptr;
    CHECK(alive() == 0);
    CHECK(refused(edits.commit("Any"), keel::errc::bad_value, "root has been destroyed"));
    CHECK(succeeded(unknown.clear()));
}
