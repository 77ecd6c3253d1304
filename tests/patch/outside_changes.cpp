#include "support/dungeon.hpp"
#include "support/no_leaks.hpp"
#include "support/random_dungeon.hpp"
#include "support/results.hpp"

#include <keel/patch.hpp>
#include <keel/patch/outside_change.hpp>
#include <keel/wire.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

// Changes that make no step, as a prefab's reload does, and the steps from before them.

namespace {

using namespace dungeon;
using support::no_leaks;
using support::succeeded;

constexpr std::uint32_t seeds = 30;

/// Runs `change` as an outside change of `root` and all that it owns.
keel::result<void> try_outside(Entity& root, const std::function<void()>& change) {
    keel::detail::vector<keel::detail::object_ptr> objects;
    for (Entity* const each : all_of(root)) {
        objects.emplace_back(each);
    }
    return keel::detail::change_without_step(objects, [&] {
        change();
        return keel::result<void>{};
    });
}

void outside(Entity& root, const std::function<void()>& change) {
    REQUIRE(succeeded(try_outside(root, change)));
}

/// The names in a tree, as in "room(shelf(key) box)".
std::string tree_of(const Entity& top) {
    std::string inner;
    for (const keel::ref<Entity>& each : top.children) {
        inner += (inner.empty() ? "" : " ") + (each ? tree_of(*each) : "null");
    }
    return inner.empty() ? top.name : top.name + "(" + inner + ")";
}

std::string items_of(const Chest& chest) {
    std::string all;
    for (const Item& each : chest.items) {
        all += each.name + std::to_string(each.count) + " ";
    }
    return all;
}

void move_child(Entity& from, std::size_t index, Entity& to) {
    const keel::ref<Entity> child = from.children[index];
    from.children.erase(from.children.begin() + static_cast<std::ptrdiff_t>(index));
    to.children.push_back(child);
}

/// Requires that the history has the graph as it is.
void require_nothing_to_commit(keel::history& edits) {
    const std::size_t size = edits.size();
    const std::size_t position = edits.position();
    REQUIRE(succeeded(edits.commit("Nothing")));
    REQUIRE((edits.size() == size && edits.position() == position));
}

/// The graph room(shelf(key) box chest), with a history.
struct small_room : no_leaks {
    small_room() {
        room->name = "room";
        shelf->add("key");
        chest->items = {{"a"}, {"b"}, {"c"}, {"d"}};
        REQUIRE(succeeded(edits.clear()));
        REQUIRE(succeeded(edits.mark_saved()));
    }

    void commit() { REQUIRE(succeeded(edits.commit("Edit"))); }

    std::string undo() {
        REQUIRE(succeeded(edits.undo()));
        require_nothing_to_commit(edits);
        return tree_of(*room);
    }

    std::string redo() {
        REQUIRE(succeeded(edits.redo()));
        require_nothing_to_commit(edits);
        return tree_of(*room);
    }

    keel::ref<Entity> room = keel::make<Entity>();
    keel::ref<Entity> shelf = room->add("shelf");
    keel::ref<Entity> box = room->add("box");
    keel::ref<Chest> chest = room->add<Chest>("chest");
    keel::history edits{types(), room};
};

/// Calls a function from its next `on_changed`.
class Alarm : public keel::object<Alarm, Entity> {
public:
    std::function<void()> action;

    void on_changed(std::string_view /*field*/) override {
        if (action) {
            std::exchange(action, nullptr)();
        }
    }

    [[maybe_unused]] friend constexpr auto describe(keel::tag<Alarm>) {
        return keel::members(keel::rest_transient);
    }
};

/// Edits a tree of chests, as the user and from outside. The first objects are never deleted.
class random_tree {
public:
    explicit random_tree(std::uint32_t seed) : random_(seed) {
        for (int count = 0; count < 6; ++count) {
            lasting_.push_back(any().add<Chest>("lasting").get());
        }
        REQUIRE(succeeded(edits_.clear()));
    }

    void act() {
        const std::size_t choice = random_.below(10);
        if (choice < 4) {
            edit(false);
            REQUIRE(succeeded(edits_.commit("Edit")));
        } else if (choice < 6) {
            outside(*root_, [&] { edit(true); });
        } else {
            for (std::size_t count = 1 + random_.below(4); count != 0; --count) {
                REQUIRE(succeeded(choice < 8 ? edits_.undo() : edits_.redo()));
                check();
            }
        }
        check();
    }

private:
    Entity& any() {
        const std::vector<Entity*> all = all_of(*root_);
        return *all[random_.below(all.size())];
    }

    Entity& any_lasting() { return *lasting_[random_.below(lasting_.size())]; }

    void edit(bool is_outside) {
        Entity& owner = any();
        const std::size_t index = random_.below(owner.children.size() + 1);
        const std::size_t choice = random_.below(5);
        if (choice == 0) {
            owner.add<Chest>("added");
        } else if (choice == 1) {
            edit_items(static_cast<Chest&>(any_lasting()).items, is_outside);
        } else if (index == owner.children.size()) {
            owner.target = keel::ref<Entity>{&any()};
        } else if (const Entity& child = *owner.children[index];
                   child.name == "added" && child.children.empty()) {
            owner.children.erase(owner.children.begin() + static_cast<std::ptrdiff_t>(index));
        } else {
            Entity& to = is_outside ? *root_ : any();
            const std::vector<Entity*> inside = all_of(*owner.children[index]);
            if (std::ranges::find(inside, &to) == inside.end()) {
                move_child(owner, index, to);
            }
        }
    }

    /// Items from outside have the count 1. The user changes only the others.
    void edit_items(std::vector<Item>& items, bool is_outside) {
        const auto at =
            items.begin() + static_cast<std::ptrdiff_t>(random_.below(items.size() + 1));
        if (is_outside || at == items.end() || at->count == 1) {
            items.insert(at, {std::to_string(++names_), is_outside ? 1 : 2});
            outside_items_ += is_outside ? 1 : 0;
        } else if (random_.below(2) == 0) {
            items.erase(at);
        } else {
            ++at->count;
        }
    }

    void check() {
        const std::vector<Entity*> all = all_of(*root_);
        std::size_t handles = 0;
        std::size_t lasting = 0;
        int outside_items = 0;
        std::set<std::string> names;
        for (const Entity* const each : all) {
            handles += each->children.size();
            lasting += each->name == "lasting" ? 1U : 0U;
            for (const Item& item : static_cast<const Chest*>(each)->items) {
                outside_items += item.count == 1 ? 1 : 0;
                REQUIRE(names.insert(item.name).second);
            }
        }
        REQUIRE(handles + 1 == all.size());
        REQUIRE(lasting == lasting_.size());
        REQUIRE(outside_items == outside_items_);
        require_nothing_to_commit(edits_);
    }

    random_editor random_;
    keel::ref<Entity> root_ = keel::make<Chest>();
    keel::history edits_{types(), root_};
    std::vector<Entity*> lasting_;
    int names_ = 0;
    int outside_items_ = 0;
};

} // namespace

TEST_CASE_METHOD(small_room, "An outside change makes no step, and keeps redo steps and is_saved") {
    keel::history second{types(), shelf};
    shelf->name = "rack";
    commit();
    undo();
    outside(*shelf, [&] {
        shelf->position.x = 5;
        shelf->add("lamp");
        CHECK(edits.commit("Inside").error().code() == keel::errc::pending);
    });
    require_nothing_to_commit(edits);
    require_nothing_to_commit(second);
    CHECK((edits.is_saved() && edits.can_redo() && second.size() == 0));
    CHECK(redo() == "room(rack(key lamp) box chest)");
    CHECK(undo() == "room(shelf(key lamp) box chest)");
    CHECK((shelf->position.x == 5 && edits.is_saved()));
}

TEST_CASE_METHOD(small_room, "Earlier steps find their elements in a list that has shifted") {
    chest->items[2].count = 7;
    commit();
    chest->items[3].count = 8;
    commit();
    chest->items.erase(chest->items.begin() + 1);
    commit();
    outside(*chest, [&] { chest->items.insert(chest->items.begin(), {{"x"}, {"y"}}); });
    outside(*chest, [&] { chest->items.pop_back(); });
    for (const char* const expected : {"x1 y1 a1 b1 c7 ", "x1 y1 a1 b1 c7 ", "x1 y1 a1 b1 c1 "}) {
        undo();
        CHECK(items_of(*chest) == expected);
    }
    while (edits.can_redo()) {
        redo();
    }
    CHECK(items_of(*chest) == "x1 y1 a1 c7 ");
}

TEST_CASE_METHOD(small_room, "A step still writes a value that an outside change has written too") {
    box->position.x = 1;
    commit();
    undo();
    outside(*box, [&] { box->position = {2, 2, 2}; });
    redo();
    CHECK(box->position == Vec3{1, 2, 2});
    undo();
    CHECK(box->position == Vec3{2, 2, 2});
}

TEST_CASE_METHOD(small_room, "Earlier steps pass over places and objects that were taken away") {
    const bool is_held = GENERATE(false, true);
    chest->exit = Vec3{};
    chest->shelves["top"] = {};
    shelf->target = box;
    commit();
    chest->exit->x = 1;
    chest->shelves["top"].count = 2;
    box->name = "crate";
    shelf->name = "rack";
    shelf->target = nullptr;
    commit();
    outside(*room, [&] {
        chest->exit.reset();
        chest->shelves.clear();
        room->children.erase(room->children.begin() + 1);
        box = is_held ? box : nullptr;
    });
    CHECK(undo() == "room(shelf(key) chest)");
    CHECK((!chest->exit && chest->shelves.empty() && shelf->target.expired()));
    CHECK((!is_held || box->name == "crate"));
    undo();
    redo();
    CHECK(redo() == "room(rack(key) chest)");
}

TEST_CASE_METHOD(small_room, "An undone move neither loses nor doubles its object") {
    move_child(*shelf, 0, *box);
    commit();
    SECTION("Its old parent is gone") {
        outside(*room, [&] { room->children.erase(room->children.begin()); });
        CHECK(undo() == "room(box(key) chest)");
        CHECK(redo() == "room(box(key) chest)");
    }
    SECTION("It has been moved on") {
        outside(*room, [&] { move_child(*box, 0, *chest); });
        CHECK(undo() == "room(shelf(key) box chest)");
        CHECK(redo() == "room(shelf box chest(key))");
    }
    SECTION("Its old parent is inside it") {
        outside(*room, [&] { move_child(*room, 0, *box->children[0]); });
        CHECK(undo() == "room(box(key(shelf)) chest)");
    }
    SECTION("It is gone") {
        outside(*room, [&] { box->children.clear(); });
        CHECK(undo() == "room(shelf box chest)");
    }
}

TEST_CASE_METHOD(small_room, "An undo does not close a cycle of owners with an outside change") {
    shelf->children.push_back(box);
    commit();
    shelf->children.pop_back();
    commit();
    outside(*room, [&] { box->children.push_back(shelf); });
    REQUIRE(succeeded(edits.undo()));
    CHECK(shelf->children.size() == 1);
}

TEST_CASE_METHOD(small_room, "Uncommitted changes stay uncommitted through an outside change") {
    shelf->add("book");
    shelf->name = "rack";
    shelf->target = box;
    keel::wire<&Entity::triggered, &Entity::hit>(*shelf, *box, 1);
    chest->items[1].count = 5;
    outside(*room, [&] {
        shelf->add("lamp");
        keel::wire<&Entity::triggered, &Entity::hit>(*shelf, *box, 10);
        chest->items.insert(chest->items.begin(), {"x"});
    });
    CHECK(edits.size() == 0);
    commit();
    CHECK(undo() == "room(shelf(key lamp) box chest)");
    shelf->triggered();
    CHECK((shelf->target.expired() && box->damage == 10));
    CHECK(items_of(*chest) == "x1 a1 b1 c1 d1 ");
    CHECK(redo() == "room(rack(key book lamp) box chest)");
}

TEST_CASE_METHOD(small_room,
                 "Handles from elsewhere to an object that was taken away make no step") {
    box->target = shelf->children[0];
    keel::wire<&Entity::triggered, &Entity::hit>(*box, *shelf->children[0], 1);
    commit();
    outside(*shelf, [&] { shelf->children.clear(); });
    require_nothing_to_commit(edits);
    CHECK(undo() == "room(shelf box chest)");
}

TEST_CASE_METHOD(small_room, "A drag stays one step through an outside change") {
    chest->items[3].count = 9;
    commit();
    chest->position.x = 1;
    REQUIRE(succeeded(edits.merge("Drag", chest)));
    outside(*room, [&] {
        chest->position.y = 7;
        chest->items.insert(chest->items.begin(), {"x"});
    });
    chest->position.x = 2;
    REQUIRE(succeeded(edits.merge("Drag", chest)));
    CHECK(edits.size() == 2);
    undo();
    CHECK(chest->position == Vec3{0, 7, 0});
    undo();
    CHECK(items_of(*chest) == "x1 a1 b1 c1 d1 ");
}

TEST_CASE_METHOD(small_room, "Nested and failed outside changes make no step either") {
    CHECK_THROWS(try_outside(*shelf, [&] {
        shelf->add("first");
        outside(*room, [&] {
            shelf->add("second");
            box->add("third");
        });
        throw std::runtime_error{"failed"};
    }));
    require_nothing_to_commit(edits);
}

TEST_CASE_METHOD(no_leaks, "A hook may make an outside change in the middle of an undo") {
    const keel::catalog with_alarm{keel::registry<Entity, Alarm>{}};
    const keel::ref<Alarm> alarm = keel::make<Alarm>();
    keel::history edits{with_alarm, alarm};
    for (const char* const name : {"a", "b"}) {
        alarm->add(name);
        REQUIRE(succeeded(edits.commit("Add")));
    }
    alarm->action = [&] { outside(*alarm, [&] { alarm->add("x"); }); };
    REQUIRE(succeeded(edits.undo()));
    require_nothing_to_commit(edits);
    CHECK((tree_of(*alarm) == "(a x)" && edits.position() == 1));
    REQUIRE(succeeded(edits.undo()));
    CHECK(tree_of(*alarm) == "(x)");
    REQUIRE((succeeded(edits.redo()) && succeeded(edits.redo())));
    CHECK(tree_of(*alarm) == "(a x b)");
}

#if !defined(KEEL_SINGLE_THREADED)
TEST_CASE_METHOD(small_room, "An outside change finds its history while other threads use theirs") {
    std::size_t other_steps = 0;
    std::thread other{[&] {
        const keel::ref<Entity> own = keel::make<Entity>();
        for (int round = 0; round < 20; ++round) {
            keel::history own_edits{types(), own};
            own->add("child");
            other_steps += own_edits.commit("Add", own) ? own_edits.size() : 0;
        }
    }};
    std::thread{[&] {
        for (int round = 0; round < 20; ++round) {
            static_cast<void>(try_outside(*box, [&] { box->add("child"); }));
        }
    }}.join();
    other.join();
    require_nothing_to_commit(edits);
    CHECK((other_steps == 20 && box->children.size() == 20));
}
#endif

TEST_CASE_METHOD(no_leaks, "Random steps among outside changes lose and double nothing") {
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        random_tree tree{seed};
        for (int round = 0; round < 60; ++round) {
            INFO("seed " << seed << ", round " << round);
            tree.act();
        }
    }
}

TEST_CASE_METHOD(no_leaks,
                 "Steps of every kind undo and redo after outside changes of every kind") {
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        random_editor editor{seed};
        const keel::ref<Entity> root = editor.make_graph(30);
        keel::history edits{types(), root};
        for (int round = 0; round < 30; ++round) {
            INFO("seed " << seed << ", round " << round);
            const std::size_t choice = editor.below(8);
            for (std::size_t count = choice < 4 ? 3 : 0; count != 0; --count) {
                editor.edit(*root);
            }
            if (choice >= 3 && choice <= 4) {
                outside(*root, [&] {
                    for (int count = 0; count < 4; ++count) {
                        editor.edit(*root);
                    }
                });
            }
            if (choice < 4) {
                REQUIRE(succeeded(choice == 0 ? edits.merge("Drag") : edits.commit("Edit")));
            } else if (choice > 4 && edits.can_undo()) {
                const std::string state = state_of(root);
                REQUIRE((succeeded(edits.undo()) && succeeded(edits.redo())));
                REQUIRE(state_of(root) == state);
                REQUIRE(succeeded(edits.undo()));
            }
            if (choice != 0) {
                require_nothing_to_commit(edits);
            }
        }
    }
}

TEST_CASE_METHOD(no_leaks,
                 "Random uncommitted changes can be undone apart from an outside change") {
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        INFO("seed " << seed);
        random_editor editor{seed};
        const keel::ref<Entity> root = editor.make_graph(40);
        keel::history edits{types(), root};
        const std::string before = state_of(root);
        for (int count = 0; count < 20; ++count) {
            editor.edit(*root);
        }
        const auto lift = [&](float height) {
            for (Entity* const each : all_of(*root)) {
                each->position.z = height;
            }
        };
        outside(*root, [&] { lift(9); });
        REQUIRE((succeeded(edits.commit("Edit")) && succeeded(edits.undo())));
        REQUIRE(root->position.z == 9);
        lift(0);
        REQUIRE(state_of(root) == before);
    }
}
