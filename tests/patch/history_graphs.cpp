#include "support/dungeon.hpp"
#include "support/no_leaks.hpp"
#include "support/random_dungeon.hpp"
#include "support/results.hpp"

#include <keel/json.hpp>
#include <keel/patch.hpp>
#include <keel/wire.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

// What undo and redo do to a graph: its objects, handles, wires, arrays and ids.

namespace {

using namespace dungeon;
using support::no_leaks;
using support::succeeded;
using support::value_of;

constexpr std::uint32_t seeds = 40;

/// It is saved as one number.
struct Tile {
    int height = 0;
    int mesh = 0;

    friend constexpr auto describe(keel::tag<Tile>) {
        return keel::members(keel::member<&Tile::height>(),
                             keel::member<&Tile::mesh>().transient());
    }
};

/// Commits one object, or else the whole graph.
void commit(keel::history& edits, bool is_narrow, const Entity& changed) {
    REQUIRE(succeeded(is_narrow ? edits.commit("Edit", changed) : edits.commit("Edit")));
}

/// A room and its lamp, with ids such as version 0.2.0 gave to the objects of every file.
keel::ref<Entity> load_room() {
    return value_of(keel::from_json<keel::ref<Entity>>(types(), R"({
        "root": "Entity-5d2w8k1c",
        "objects": [
            {"$id": "Entity-5d2w8k1c", "$class": "Entity", "children": ["Lamp-9r4t0b6x"]},
            {"$id": "Lamp-9r4t0b6x", "$class": "Lamp", "target": "Entity-5d2w8k1c"}
        ]})"));
}

/// Edits a random graph, and remembers the bytes of the state after each step.
class random_session {
public:
    explicit random_session(std::uint32_t seed) : editor_(seed), root_(editor_.make_graph(40)) {}

    void act() {
        const std::size_t choice = editor_.below(10);
        if (choice < 5) {
            edit(choice < 2);
        } else if (choice == 5) {
            held_.clear();
        } else {
            for (std::size_t count = 1 + editor_.below(3); count != 0; --count) {
                move(choice < 8);
            }
        }
    }

    void visit_every_state() {
        while (edits_.can_undo()) {
            move(true);
        }
        while (edits_.can_redo()) {
            move(false);
        }
        REQUIRE(succeeded(edits_.commit("Nothing")));
        REQUIRE(edits_.size() + 1 == states_.size());
    }

    /// Makes edits that narrow commits miss in part, among undos and redos.
    void act_carelessly() {
        const std::vector<keel::ref<Entity>> changed = editor_.edit(*root_);
        const std::size_t choice = editor_.below(6);
        REQUIRE(succeeded(choice < 3    ? edits_.commit("Some", changed.back())
                          : choice == 3 ? edits_.undo()
                          : choice == 4 ? edits_.redo()
                                        : edits_.status()));
    }

    void check_first_and_last_state() {
        const std::string last = state_of(root_);
        REQUIRE(succeeded(edits_.commit("The rest")));
        const std::size_t end = edits_.position();
        for (std::size_t count = 0; count < end; ++count) {
            REQUIRE(succeeded(edits_.undo()));
        }
        REQUIRE(state_of(root_) == first_state_);
        for (std::size_t count = 0; count < end; ++count) {
            REQUIRE(succeeded(edits_.redo()));
        }
        REQUIRE(state_of(root_) == last);
    }

private:
    void edit(bool merges) {
        const std::size_t position = edits_.position();
        const std::size_t size = edits_.size();
        bool has_committed = false;
        keel::connection link = edits_.changed().connect([&] { has_committed = true; });
        for (std::size_t calls = merges ? 3 : 1; calls != 0; --calls) {
            // Some objects live on outside the graph, as in a selection or a clipboard.
            const std::vector<Entity*> all = all_of(*root_);
            held_.emplace_back(all[editor_.below(all.size())]);
            std::vector<keel::ref<Entity>> changed;
            for (std::size_t count = 1 + editor_.below(3); count != 0; --count) {
                for (const keel::ref<Entity>& each : editor_.edit(*root_)) {
                    changed.push_back(each);
                }
            }
            const bool is_narrow = editor_.below(4) != 0;
            REQUIRE(succeeded(
                merges ? (is_narrow ? edits_.merge("Drag", changed) : edits_.merge("Drag"))
                       : (is_narrow ? edits_.commit("Edit", changed) : edits_.commit("Edit"))));
        }
        edits_.end_merge();
        link.disconnect();
        states_.resize(has_committed ? position + 1 : size + 1);
        if (edits_.position() != position) {
            states_.push_back(bytes_of(root_));
        }
        check_state();
    }

    void move(bool is_undo) {
        REQUIRE(succeeded(is_undo ? edits_.undo() : edits_.redo()));
        check_state();
    }

    void check_state() {
        REQUIRE(edits_.size() + 1 == states_.size());
        REQUIRE(bytes_of(root_) == states_[edits_.position()]);
    }

    random_editor editor_;
    keel::ref<Entity> root_;
    keel::history edits_{types(), root_};
    std::vector<std::string> states_{bytes_of(root_)};
    std::string first_state_ = state_of(root_);
    std::vector<keel::ref<Entity>> held_;
};

} // namespace

TEST_CASE_METHOD(no_leaks, "Undo and redo give the bytes of each earlier random state") {
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        random_session session{seed};
        for (int round = 0; round < 30; ++round) {
            INFO("seed " << seed << ", round " << round);
            session.act();
        }
        INFO("seed " << seed);
        session.visit_every_state();
    }
}

TEST_CASE_METHOD(no_leaks, "Random changes that narrow commits miss are never lost") {
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        INFO("seed " << seed);
        random_session session{seed + 1000};
        for (int round = 0; round < 40; ++round) {
            session.act_carelessly();
        }
        session.check_first_and_last_state();
    }
}

TEST_CASE_METHOD(no_leaks,
                 "Undoing a deletion restores the place, the id, wires and weak handles") {
    const bool is_narrow = GENERATE(false, true);
    const bool is_held_at_commit = GENERATE(false, true);
    const bool is_held = GENERATE(false, true) && is_held_at_commit;
    const keel::ref<Entity> level = keel::make<Entity>();
    const keel::ref<Entity> room = level->add("room");
    const keel::ref<Entity> lever = level->add("lever");
    const keel::ref<Entity> guard = level->add("guard");
    room->add("first");
    keel::ref<Entity> door = room->add("door");
    room->add("third");
    door->add("handle")->target = door;
    guard->target = door;
    keel::wire<&Entity::triggered, &Entity::hit>(*lever, *door, 7);
    keel::history edits{types(), level};
    const std::string id{keel::persistent_id(*door)};
    const std::string before = bytes_of(level);

    room->children.erase(room->children.begin() + 1);
    door = is_held_at_commit ? door : nullptr;
    commit(edits, is_narrow, *room);
    door = is_held ? door : nullptr;
    CHECK(guard->target.expired() == !is_held);
    if (!is_held) {
        lever->triggered();
    }
    CHECK(all_of(*copy_of(level)).size() == 6);

    REQUIRE(succeeded(edits.undo()));
    const keel::ref<Entity> back = room->children[1];
    CHECK((back == door) == is_held);
    CHECK((back->name == "door" && keel::persistent_id(*back) == id));
    CHECK((guard->target.lock() == back && back->loads == (is_held ? 0 : 1)));
    lever->triggered();
    CHECK(back->damage == 7);
    CHECK(bytes_of(level) == before);
}

TEST_CASE_METHOD(no_leaks, "An object that comes back loses the wires that it got meanwhile") {
    const keel::ref<Entity> room = keel::make<Entity>();
    const keel::ref<Entity> guard = room->add("guard");
    const keel::ref<Entity> shelf = room->add("shelf");
    const keel::ref<Entity> door = shelf->add("door");
    keel::history edits{types(), room};
    const std::string before = bytes_of(room);
    shelf->children.clear();
    commit(edits, true, *shelf);
    keel::wire<&Entity::triggered, &Entity::hit>(*door, *guard, 1);
    REQUIRE(succeeded(edits.undo()));
    CHECK(bytes_of(room) == before);
}

TEST_CASE_METHOD(no_leaks, "An undo keeps the edits of a child whose new parent a commit missed") {
    const bool is_edited_first = GENERATE(false, true);
    const keel::ref<Entity> room = keel::make<Entity>();
    const keel::ref<Entity> guard = room->add("guard");
    const keel::ref<Entity> shelf = room->add("shelf");
    shelf->add("box")->add("key")->add("tag");
    keel::history edits{types(), room};
    const std::string before = bytes_of(room);
    guard->children = shelf->children[0]->children;
    shelf->children.clear();
    Entity& tag = *guard->children[0]->children[0];
    tag.name = is_edited_first ? "label" : "tag";
    commit(edits, true, *shelf);
    tag.name = "label";
    const std::string after = state_of(room);

    REQUIRE(succeeded(edits.undo()));
    REQUIRE(succeeded(edits.undo()));
    CHECK(bytes_of(room) == before);
    REQUIRE(succeeded(edits.redo()));
    REQUIRE(succeeded(edits.redo()));
    CHECK(state_of(room) == after);
}

TEST_CASE_METHOD(no_leaks,
                 "An undo does not double an unedited child whose new parent was missed") {
    const keel::ref<Entity> room = keel::make<Entity>();
    const keel::ref<Entity> guard = room->add("guard");
    const keel::ref<Entity> shelf = room->add("shelf");
    shelf->add("key");
    keel::history edits{types(), room};
    const std::string before = bytes_of(room);
    guard->children.swap(shelf->children);
    commit(edits, true, *shelf);
    while (edits.can_undo()) {
        REQUIRE(succeeded(edits.undo()));
        CHECK(guard->children.empty());
    }
    CHECK(bytes_of(room) == before);
    REQUIRE((succeeded(edits.redo()) && succeeded(edits.redo())));
    CHECK((guard->children.size() == 1 && shelf->children.empty()));
}

TEST_CASE_METHOD(no_leaks, "A long list of plain structs keeps its transient members") {
    const bool is_restored = GENERATE(false, true);
    std::pair<std::vector<Tile>, std::array<Tile, 100>> floor{std::vector<Tile>(100), {}};
    keel::history edits{types(), floor};
    const keel::snapshot before = value_of(keel::take_snapshot(types(), floor));
    for (std::size_t index = 0; index < 100; ++index) {
        floor.first[index] = floor.second[index] = {1, 7};
    }
    REQUIRE(succeeded(edits.commit("Raise")));
    REQUIRE(succeeded(is_restored ? keel::restore(before, floor) : edits.undo()));
    CHECK((floor.first[50].height == 0 && floor.first[50].mesh == 7));
    CHECK((floor.second[50].height == 0 && floor.second[50].mesh == 7));
}

TEST_CASE_METHOD(no_leaks, "An object that was changed outside the graph comes back in one undo") {
    const keel::ref<Entity> room = keel::make<Entity>();
    const keel::ref<Entity> guard = room->add("guard");
    const keel::ref<Entity> door = room->add("door");
    keel::history edits{types(), room};
    room->children.pop_back();
    commit(edits, true, *room);
    door->name = "gate";
    guard->name = "uncommitted";
    REQUIRE(succeeded(edits.undo()));
    CHECK((room->children.back() == door && door->name == "door"));
    CHECK((guard->name == "uncommitted" && edits.size() == 1));
}

TEST_CASE_METHOD(no_leaks, "A list of weak handles is restored after a deleted object has died") {
    std::pair<std::vector<keel::ref<Entity>>, std::vector<keel::weak<Entity>>> group;
    auto& [members, turns] = group;
    members = {keel::make<Entity>(), keel::make<Entity>()};
    turns = {members[0], nullptr, members[1], members[0]};
    keel::history edits{types(), group};
    keel::ref<Entity> selected = members[0];
    members.clear();
    REQUIRE(succeeded(edits.commit("Delete")));
    selected = nullptr;
    REQUIRE(succeeded(edits.undo()));
    CHECK(turns == std::vector<keel::weak<Entity>>{members[0], nullptr, members[1], members[0]});
}

TEST_CASE_METHOD(no_leaks, "An undo that frees an object records the handles that led to it") {
    const keel::ref<Entity> room = keel::make<Entity>();
    const keel::ref<Entity> guard = room->add("guard");
    const keel::ref<Entity> shelf = room->add("shelf");
    guard->target = shelf->add("key");
    keel::history edits{types(), room};
    const std::string before = bytes_of(room);
    guard->children.push_back(shelf->children[0]);
    commit(edits, true, *guard);
    shelf->children.clear();
    REQUIRE(succeeded(edits.undo()));
    REQUIRE(succeeded(edits.commit("The rest")));
    REQUIRE(succeeded(edits.undo()));
    CHECK(bytes_of(room) == before);
}

TEST_CASE_METHOD(no_leaks, "An undo first commits the deletion that has emptied a weak handle") {
    const keel::ref<Entity> room = keel::make<Entity>();
    const keel::ref<Entity> guard = room->add("guard");
    guard->target = room->add("door");
    keel::history edits{types(), room};
    guard->name = "captain";
    commit(edits, true, *guard);
    const std::string before = bytes_of(room);
    room->children.pop_back();
    REQUIRE(succeeded(edits.undo()));
    CHECK((bytes_of(room) == before && edits.can_redo()));
}

TEST_CASE_METHOD(no_leaks, "An object that is pasted in brings the handles that led to it") {
    const keel::ref<Entity> room = keel::make<Entity>();
    const keel::ref<Entity> guard = room->add("guard");
    keel::ref<Entity> door = keel::make<Entity>();
    guard->target = door;
    keel::history edits{types(), room};
    room->children.push_back(std::move(door));
    commit(edits, true, *room);
    REQUIRE(succeeded(edits.undo()));
    CHECK(guard->target.expired());
    REQUIRE(succeeded(edits.redo()));
    CHECK(guard->target.lock() == room->children[1]);
}

TEST_CASE_METHOD(no_leaks, "A narrow commit sees that a cycle of owners has left the graph") {
    const keel::ref<Entity> room = keel::make<Entity>();
    keel::ref<Entity> first = room->add("first");
    first->add("second")->children.push_back(first);
    keel::history edits{types(), room};
    const std::string before = bytes_of(room);
    room->children.clear();
    commit(edits, true, *room);
    first->children.clear();
    first = nullptr;
    REQUIRE(succeeded(edits.commit("Nothing")));
    CHECK((edits.size() == 1 && alive() == 1));
    REQUIRE(succeeded(edits.undo()));
    CHECK(bytes_of(room) == before);
    room->children[0]->children.clear();
}

TEST_CASE_METHOD(no_leaks, "An array that redo makes again stays shared with later steps") {
    const keel::ref<Entity> room = keel::make<Entity>();
    const keel::ref<Lamp> first = room->add<Lamp>("first");
    const keel::ref<Lamp> second = room->add<Lamp>("second");
    keel::history edits{types(), room};
    first->outline = {Vec3{1, 2, 3}};
    commit(edits, true, *first);
    second->outline = {Vec3{1, 2, 3}};
    commit(edits, true, *second);
    second->outline = first->outline;
    commit(edits, true, *second);
    for (int round = 0; round < 2; ++round) {
        while (edits.can_undo()) {
            REQUIRE(succeeded(edits.undo()));
        }
        for (const long owners : {1, 1, 2}) {
            REQUIRE(succeeded(edits.redo()));
            CHECK(first->outline.use_count() == owners);
        }
    }
}

TEST_CASE_METHOD(no_leaks, "Each edit reaches only its own object when files repeat ids") {
    const bool is_narrow = GENERATE(false, true);
    const keel::ref<Entity> level = keel::make<Entity>();
    level->children = {load_room(), load_room()};
    const std::vector<keel::ref<Entity>> first_two = level->children;
    keel::history edits{types(), level};
    const std::string id{keel::persistent_id(*first_two[0])};
    level->children.insert(level->children.begin(), load_room());
    commit(edits, is_narrow, *level);
    const keel::byte_buffer file = value_of(keel::to_bytes(types(), level));
    CHECK(keel::persistent_id(*first_two[0]) == id);

    const auto names = [&] {
        std::string all;
        for (const keel::ref<Entity>& each : level->children) {
            all += each->children[0]->name + ",";
        }
        return all;
    };
    for (std::size_t index = 0; index < 3; ++index) {
        Entity& lamp = *level->children[index]->children[0];
        lamp.name = std::to_string(index);
        commit(edits, is_narrow, lamp);
    }
    REQUIRE(succeeded(edits.undo()));
    CHECK(names() == "0,1,,");
    REQUIRE(succeeded(keel::from_bytes_into(types(), level, file)));
    REQUIRE(succeeded(edits.commit("Reload")));
    CHECK(names() == ",,,");
    for (const char* const expected : {"0,1,,", "0,,,", ",,,", ",,"}) {
        REQUIRE(succeeded(edits.undo()));
        CHECK(names() == expected);
    }
    CHECK(level->children == first_two);
}

TEST_CASE_METHOD(no_leaks, "Steps follow an id to the object that has it now") {
    const bool is_narrow = GENERATE(false, true);
    const keel::ref<Entity> level = keel::make<Entity>();
    level->children = {load_room()};
    keel::history edits{types(), level};
    level->children[0]->name = "hall";
    commit(edits, true, *level->children[0]);
    const std::string before = state_of(level);

    SECTION("Another load of the object stands for it") {
        level->children[0] = copy_of(level->children[0]);
        commit(edits, is_narrow, *level);
    }
    SECTION("One of another class does not") {
        const std::string id{keel::persistent_id(*level->children[0])};
        level->children[0] = keel::make<Chest>();
        keel::set_persistent_id(*level->children[0], id);
        commit(edits, is_narrow, *level);
        REQUIRE(succeeded(edits.undo()));
    }
    CHECK((edits.position() == 1 && state_of(level) == before));
    REQUIRE(succeeded(edits.undo()));
    CHECK(level->children[0]->name.empty());
}

TEST_CASE_METHOD(no_leaks, "The root of a history may be any saved value") {
    std::vector<keel::ref<Entity>> rooms{keel::make<Entity>()};
    keel::history edits{types(), rooms};
    rooms.push_back(keel::make<Entity>());
    rooms[0]->target = rooms[1];
    commit(edits, true, *rooms[1]);
    rooms.erase(rooms.begin());
    REQUIRE(succeeded(edits.commit("Delete")));
    REQUIRE(succeeded(edits.undo()));
    CHECK((rooms.size() == 2 && rooms[0]->target.lock() == rooms[1]));
    REQUIRE(succeeded(edits.undo()));
    CHECK((rooms.size() == 1 && alive() == 1));
}

TEST_CASE_METHOD(no_leaks, "Gathering the records of many narrow commits loses no change") {
    const keel::ref<Entity> room = keel::make<Entity>();
    for (int count = 0; count < 200; ++count) {
        room->add("");
    }
    keel::history edits{types(), room};
    const std::string before = bytes_of(room);
    for (const keel::ref<Entity>& each : room->children) {
        each->name = "committed";
        commit(edits, true, *each);
        each->position.x = each == room->children[3] ? 1 : 0;
    }
    REQUIRE(succeeded(edits.commit("The rest")));
    CHECK(edits.size() == 201);
    while (edits.can_undo()) {
        REQUIRE(succeeded(edits.undo()));
    }
    CHECK(bytes_of(room) == before);
}
