#include "studio.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

// Undo and redo in a level whose prefabs are reloaded.

namespace {

using namespace studio;
using support::succeeded;

/// A level with one crate, which has a lid, a lock and a label.
struct edited_level : project {
    edited_level() {
        save("crate.keel",
             make_node("crate", {make_node("lid"), make_node("lock"), make_node("label")}));
        level->children = {instantiate("crate.keel")};
        REQUIRE(succeeded(edits.clear()));
        REQUIRE(succeeded(edits.mark_saved()));
    }

    [[nodiscard]] const node& crate() const { return level->children[0]; }

    void commit() { REQUIRE(succeeded(edits.commit("Edit"))); }

    /// Requires that a call leaves nothing to commit, and makes no step.
    void without_step(const std::function<keel::result<void>()>& call) {
        const std::size_t size = edits.size();
        REQUIRE(succeeded(call()));
        const std::size_t position = edits.position();
        commit();
        REQUIRE((edits.size() == size && edits.position() == position));
    }

    void undo() {
        without_step([&] { return edits.undo(); });
    }
    void redo() {
        without_step([&] { return edits.redo(); });
    }

    /// Makes the prefab faster, and gives it a hinge in place of its lock.
    void reload() {
        edit("crate.keel", [](const node& root) {
            root->speed = 5;
            root->children = {make_node("hinge"), named(root, "lid"), named(root, "label")};
        });
    }

    node level = make_node("level");
    keel::history edits{types(), level};
};

/// Appends a node and all under it.
void list_nodes(const node& top, std::vector<node>& all) {
    all.push_back(top);
    for (const node& each : top->children) {
        list_nodes(each, all);
    }
}

/// Makes one edit of any kind under `top`.
void edit_at_random(const node& top, std::mt19937& random) {
    std::vector<node> all;
    list_nodes(top, all);
    const node& owner = all[random() % all.size()];
    const node& other = all[random() % all.size()];
    const int number = static_cast<int>(random() % 3);
    const auto choice = random() % 12;
    if (choice == 0) {
        owner->health = number;
    } else if (choice == 1) {
        owner->path.insert(owner->path.begin(), number);
    } else if (choice == 2) {
        owner->tags.insert(std::to_string(number));
        owner->tags.erase(std::to_string(number + 1));
    } else if (choice == 3 && number == 0) {
        owner->goal.reset();
    } else if (choice == 3) {
        owner->goal = owner->goal.value_or(Vec3{});
        ++(number == 1 ? owner->goal->x : owner->goal->y);
    } else if (choice == 4) {
        owner->stock[std::to_string(number)].user = other;
    } else if (choice == 5) {
        owner->enemies.emplace_back(other);
    } else if (choice == 6) {
        keel::wire<&Node::clicked, &Node::hurt>(*owner, *other, number);
    } else if (choice == 7) {
        owner->clicked.disconnect_all();
    } else if (choice == 8 || owner->children.empty()) {
        owner->children.push_back(make_node("n" + std::to_string(random())));
    } else {
        const node child = owner->children.front();
        owner->children.erase(owner->children.begin());
        if (choice != 9) {
            (named(child, other->name) ? owner : other)->children.push_back(child);
        }
    }
}

} // namespace

TEST_CASE_METHOD(edited_level, "A reload makes no step, and earlier steps leave its values alone") {
    crate()->health = 50;
    named(level, "lock")->is_locked = true;
    crate()->children.push_back(make_node("hat"));
    commit();
    named(level, "lid")->health = 1;
    commit();
    undo();
    REQUIRE(succeeded(edits.mark_saved()));
    without_step([&] {
        reload();
        return keel::result<void>{};
    });
    CHECK((edits.is_saved() && edits.can_redo()));

    undo();
    CHECK(children_of(crate()) == "hinge lid label");
    CHECK((crate()->health == 10 && crate()->speed == 5));
    redo();
    redo();
    CHECK(children_of(crate()) == "hinge lid label hat");
    CHECK((crate()->health == 50 && named(level, "lid")->health == 1));
    CHECK(state_of(reopened(level)) == state_of(level));
}

TEST_CASE_METHOD(edited_level, "A deleted instance comes back as its prefab is now") {
    const bool is_held = GENERATE(false, true);
    crate()->health = 50;
    commit();
    const node held = is_held ? crate() : nullptr;
    level->children.clear();
    REQUIRE(succeeded(edits.commit("Delete", level)));
    reload();
    for (int round = 0; round < 2; ++round) {
        undo();
        CHECK(children_of(crate()) == "hinge lid label");
        CHECK((crate()->health == 50 && crate()->speed == 5));
        redo();
        CHECK(level->children.empty());
    }
    undo();
    undo();
    CHECK(overrides_of(crate()).empty());
}

TEST_CASE_METHOD(edited_level, "An unpacked instance follows its prefab again after an undo") {
    REQUIRE(succeeded(keel::unpack(types(), *crate())));
    commit();
    reload();
    CHECK(crate()->speed == 1);
    undo();
    CHECK((crate()->speed == 5 && overrides_of(crate()).empty()));
    redo();
    CHECK(keel::prefab_of(*crate()).empty());
}

TEST_CASE_METHOD(edited_level, "Uncommitted overrides can be undone apart from a reload") {
    crate()->health = 50;
    crate()->children.push_back(make_node("hat"));
    reload();
    commit();
    undo();
    CHECK(children_of(crate()) == "hinge lid label");
    CHECK((crate()->speed == 5 && overrides_of(crate()).empty()));
}

TEST_CASE_METHOD(edited_level, "A pin and a removed member can be undone after a reload") {
    REQUIRE(succeeded(keel::pin(types(), *crate(), "health")));
    commit();
    crate()->children.pop_back();
    commit();
    reload();
    CHECK(children_of(crate()) == "hinge lid");
    undo();
    CHECK(children_of(crate()) == "hinge lid label");
    undo();
    CHECK(overrides_of(crate()).empty());
}

TEST_CASE_METHOD(edited_level, "A value that was inherited follows the new prefab after an undo") {
    enum class edit_state { committed, uncommitted, dragged };
    const edit_state state =
        GENERATE(edit_state::committed, edit_state::uncommitted, edit_state::dragged);
    const auto set_health = [&](int health) {
        edit("crate.keel", [&](const node& root) { named(root, "lid")->health = health; });
    };
    const node lid = named(level, "lid");
    lid->health = 50;
    if (state != edit_state::uncommitted) {
        REQUIRE(
            succeeded(state == edit_state::dragged ? edits.merge("Edit") : edits.commit("Edit")));
    }
    set_health(120);
    if (state == edit_state::dragged) {
        lid->health = 51;
        REQUIRE(succeeded(edits.merge("Edit")));
    }
    const int own = lid->health;
    commit();
    REQUIRE(edits.size() == 1);
    for (const int inherited : {120, 130}) {
        undo();
        CHECK((lid->health == inherited && overrides_of(crate()).empty()));
        redo();
        CHECK(lid->health == own);
        set_health(130);
    }
}

TEST_CASE_METHOD(edited_level, "An undo keeps an override that the prefab has come to equal") {
    const auto set_health = [&](int health) {
        edit("crate.keel", [&](const node& root) { root->health = health; });
    };
    for (const int health : {120, 50}) {
        crate()->health = health;
        commit();
    }
    set_health(120);
    undo();
    set_health(130);
    CHECK(crate()->health == 120);
    undo();
    CHECK((crate()->health == 130 && overrides_of(crate()).empty()));
}

TEST_CASE_METHOD(edited_level, "A pin that is undone after a reload gives the new value") {
    REQUIRE(succeeded(keel::pin(types(), *crate(), "speed")));
    commit();
    reload();
    CHECK(crate()->speed == 1);
    undo();
    CHECK((crate()->speed == 5 && overrides_of(crate()).empty()));
    redo();
    CHECK(crate()->speed == 1);
}

TEST_CASE_METHOD(edited_level, "Undoing apply_to_prefab after a reload makes no override") {
    const node other = instantiate("crate.keel");
    level->children.push_back(other);
    commit();
    crate()->health = 50;
    REQUIRE(succeeded(keel::apply_to_prefab(assets, *crate())));
    commit();
    reload();
    undo();
    CHECK((other->health == 50 && other->speed == 5 && overrides_of(other).empty()));
}

TEST_CASE_METHOD(edited_level, "An object that an undo brings back is as its prefab is now") {
    named(level, "label")->health = 3;
    commit();
    crate()->children.pop_back();
    commit();
    edit("crate.keel", [](const node& root) {
        const node label = root->children.back();
        root->children.pop_back();
        label->speed = 7;
        label->children = {make_node("text", {make_node("dot")})};
        named(root, "lid")->children = {label};
        named(root, "lock")->target = label;
        keel::wire<&Node::clicked, &Node::hurt>(*label, *root, 1);
    });
    crate()->position.x = 2; // an uncommitted change in the root does not hold the undo up
    REQUIRE(succeeded(edits.undo()));
    CHECK((crate()->position.x == 2 && named(level, "label")->health == 3));
    REQUIRE(succeeded(edits.undo()));
    crate()->position.x = 0;
    CHECK(state_of(crate()) == state_of(instantiate("crate.keel")));
    redo();
    redo();
    CHECK(named(level, "label") == nullptr);
}

TEST_CASE_METHOD(edited_level, "A pin of an inner object is undone and redone among reloads") {
    const auto set_health = [&](int health) {
        edit("crate.keel", [&](const node& root) { named(root, "lid")->health = health; });
    };
    const node lid = named(level, "lid");
    REQUIRE(succeeded(keel::pin(types(), *lid, "health")));
    commit();
    set_health(120);
    undo();
    CHECK(lid->health == 120);
    redo();
    CHECK(lid->health == 10);
}

TEST_CASE_METHOD(edited_level, "A redo gives back an override that the prefab once equalled") {
    const auto set_health = [&](int health) {
        edit("crate.keel", [&](const node& root) { named(root, "lid")->health = health; });
    };
    const node lid = named(level, "lid");
    lid->health = 50;
    commit();
    set_health(50);
    undo();
    set_health(120);
    CHECK(lid->health == 120);
    redo();
    CHECK(lid->health == 50);
}

TEST_CASE_METHOD(edited_level, "A redo makes an override of a value that the prefab has now") {
    const auto set_x = [&](float x) {
        edit("crate.keel", [&](const node& root) { root->position = {x, x, 0}; });
    };
    crate()->position.x = 5;
    commit();
    undo();
    set_x(5);
    redo();
    set_x(6);
    CHECK((crate()->position.x == 5 && crate()->position.y == 6));
    undo();
    CHECK((crate()->position.x == 6 && overrides_of(crate()).empty()));
}

TEST_CASE_METHOD(edited_level, "An undo tells its wire from a prefab's that has the same ends") {
    const auto add_wire = [](const node& root, int amount) {
        keel::wire<&Node::clicked, &Node::hurt>(*named(root, "lid"), *root, amount);
    };
    const auto damage = [&] {
        named(level, "lid")->clicked();
        return 10 - std::exchange(crate()->health, 10);
    };
    const bool is_undone_first = GENERATE(false, true);
    add_wire(crate(), 1);
    commit();
    if (is_undone_first) {
        undo();
    }
    edit("crate.keel", [&](const node& root) { add_wire(root, 2); });
    undo();
    CHECK((damage() == 2 && overrides_of(crate()).empty()));
    redo();
    CHECK(damage() == 3);
}

TEST_CASE_METHOD(edited_level, "An undo brings back what the prefab has moved to a closed place") {
    const bool is_held = GENERATE(false, true);
    named(level, "lid")->health = 1;
    commit();
    if (is_held) {
        named(level, "label")->held = make_node("hat");
    } else {
        crate()->children.pop_back();
    }
    commit();
    edit("crate.keel", [&](const node& root) {
        const node lid = named(root, "lid");
        const node label = named(root, "label");
        root->children.erase(root->children.begin());
        (is_held ? label->held : label->children.emplace_back()) = lid;
        named(root, "lock")->target = lid;
    });
    REQUIRE(named(level, "lid") == nullptr);
    undo();
    REQUIRE(named(level, "lid") != nullptr);
    undo();
    CHECK(state_of(crate()) == state_of(instantiate("crate.keel")));
    redo();
    CHECK(named(level, "lid")->health == 1);
    redo();
    CHECK(named(level, "lid") == nullptr);
}

TEST_CASE_METHOD(edited_level,
                 "A prefab's new handles lead to an object that an undo brings back") {
    edit("crate.keel", [](const node& root) { named(root, "lock")->target = root; });
    crate()->children.pop_back();
    commit();
    edit("crate.keel", [](const node& root) {
        named(root, "lock")->target = named(root, "label");
        named(root, "lid")->enemies = {root, named(root, "label")};
    });
    undo();
    CHECK(overrides_of(crate()).empty());
}

TEST_CASE_METHOD(edited_level, "Two removed objects return after the prefab has nested them") {
    for (int round = 0; round < 2; ++round) {
        crate()->children.pop_back();
        commit();
    }
    edit("crate.keel", [](const node& root) {
        named(root, "label")->children = {named(root, "lock")};
        root->children.erase(root->children.begin() + 1);
    });
    undo();
    undo();
    CHECK(state_of(crate()) == state_of(instantiate("crate.keel")));
}

TEST_CASE_METHOD(edited_level, "A wire that is redone comes after the prefab's new wires") {
    keel::wire<&Node::clicked, &Node::hurt>(*crate(), *named(level, "lid"), 1);
    commit();
    const keel::byte_buffer saved = support::value_of(keel::to_bytes(types(), level));
    undo();
    edit("crate.keel", [](const node& root) {
        keel::wire<&Node::clicked, &Node::hurt>(*root, *named(root, "lock"), 2);
    });
    redo();
    CHECK(state_of(level) ==
          state_of(support::value_of(keel::from_bytes<node>(types(), saved, {.context = assets}))));
}

TEST_CASE_METHOD(edited_level, "A redo loses nothing that a reload has taken the place of") {
    edit("crate.keel", [](const node& root) { named(root, "lock")->goal = Vec3{1, 1, 1}; });
    named(level, "lid")->children = {make_node("hat")};
    named(level, "lock")->goal->x = 5;
    commit();
    undo();
    edit("crate.keel", [](const node& root) {
        root->children.erase(root->children.begin());
        named(root, "lock")->goal.reset();
    });
    redo();
    CHECK(named(level, "hat") == nullptr);
    edit("crate.keel", [](const node& root) {
        root->children.push_back(make_node("lid"));
        named(root, "lock")->goal = Vec3{2, 2, 2};
    });
    CHECK(children_of(named(level, "lid")) == "hat");
    CHECK((named(level, "lock")->goal->x == 5 && named(level, "lock")->goal->y == 2));
    undo();
    CHECK(overrides_of(crate()).empty());
}

TEST_CASE_METHOD(edited_level, "A step is undone while a reload has taken its object away") {
    named(level, "lock")->health = 3;
    commit();
    reload();
    undo();
    edit("crate.keel", [](const node& root) { root->children.push_back(make_node("lock")); });
    CHECK(named(level, "lock")->health == 10);
    redo();
    CHECK(named(level, "lock")->health == 3);
}

TEST_CASE_METHOD(edited_level, "Identical wires and repeated handles are counted across a reload") {
    const auto add_wire = [](const node& root) {
        keel::wire<&Node::clicked, &Node::hurt>(*root, *root, 1);
    };
    add_wire(crate());
    crate()->children.pop_back();
    commit();
    edit("crate.keel", [&](const node& root) {
        add_wire(root);
        add_wire(root);
        root->enemies = {named(root, "label"), root, named(root, "label")};
    });
    undo();
    CHECK((crate()->clicked.size() == 2 && overrides_of(crate()).empty()));
    CHECK(crate()->enemies.at(2).lock() == named(level, "label"));
    redo();
    CHECK(crate()->clicked.size() == 3);
}

TEST_CASE_METHOD(edited_level,
                 "What a new object's on_loaded writes is no override after an undo") {
    const auto add_spawner = [](const node& owner, const std::string& name) {
        const node& made = owner->children.emplace_back(keel::make<Spawner>());
        made->name = name;
        keel::set_persistent_id(*made, name);
    };
    crate()->health = 50;
    crate()->children.pop_back();
    commit();
    edit("crate.keel", [&](const node& root) {
        add_spawner(root, "fire");
        add_spawner(named(root, "label"), "torch");
    });
    const node spark = named(level, "fire")->children.at(0);
    undo();
    CHECK(named(level, "fire")->children == std::vector<node>{spark});
    CHECK(children_of(named(level, "torch")) == "spark");
    CHECK(state_of(reopened(level)) == state_of(level));
    redo();
    CHECK(state_of(reopened(level)) == state_of(level));
}

TEST_CASE_METHOD(edited_level,
                 "An older step writes only its own fields, and keeps shared arrays") {
    const node rock = level->children.emplace_back(make_node("rock"));
    commit();
    rock->mesh = {1, 2, 3};
    rock->target = named(level, "lock");
    commit();
    const keel::shared_array<float> mesh = rock->mesh;
    crate()->mesh = mesh;
    commit();
    crate()->mesh = {};
    crate()->tags = {"a", "b"};
    commit();
    level->health = 1;
    commit();
    const node held = named(level, "lock");
    keel::history second{types(), crate()};
    without_step([&] {
        reload();
        return second.commit("Nothing");
    });
    CHECK(second.size() == 0);
    rock->position.x = 4; // it stays uncommitted
    crate()->told.clear();
    REQUIRE((succeeded(edits.undo()) && succeeded(edits.undo())));
    CHECK(crate()->told == std::vector<std::string>{"tags", "mesh"});
    CHECK(crate()->mesh.data() == mesh.data());
    CHECK((level->health == 10 && rock->position.x == 4));
}

TEST_CASE_METHOD(edited_level, "A hook may reload a prefab in the middle of an undo") {
    for (const char* const name : {"a", "b"}) {
        crate()->children.push_back(make_node(name));
        commit();
    }
    crate()->on_next_change = [&] { reload(); };
    undo();
    CHECK(children_of(crate()) == "hinge lid label a");
    undo();
    CHECK(overrides_of(crate()).empty());
    redo();
    redo();
    CHECK(children_of(crate()) == "hinge lid label a b");
}

#if !defined(KEEL_SINGLE_THREADED)
TEST_CASE_METHOD(edited_level, "A reload finds its history while other threads use theirs") {
    std::size_t other_steps = 0;
    std::thread other{[&] {
        const node own = keel::make<Node>();
        for (int round = 0; round < 20; ++round) {
            keel::history own_edits{types(), own};
            own->children.push_back(keel::make<Node>());
            other_steps += own_edits.commit("Add", own) ? own_edits.size() : 0;
        }
    }};
    for (int round = 0; round < 5; ++round) {
        edit("crate.keel", [](const node& root) { ++root->health; });
    }
    other.join();
    commit();
    CHECK((other_steps == 20 && edits.size() == 0 && crate()->health == 15));
}
#endif

TEST_CASE("Undoing every change of a value leaves no override, whatever was reloaded") {
    const auto change_value = [](const node& top, std::mt19937& random) {
        const node& owner = random() % 4 == 0 ? top : top->children[random() % 3];
        const int number = static_cast<int>(random() % 4);
        switch (random() % 7) {
        case 0:
            owner->health = number;
            break;
        case 1:
            owner->position.x = static_cast<float>(number);
            break;
        case 2:
            owner->position.y = static_cast<float>(number);
            break;
        case 3:
            owner->path = {number};
            break;
        case 4:
            owner->tags.insert(std::to_string(number));
            break;
        case 5:
            owner->tags.erase(std::to_string(number));
            break;
        default:
            owner->target = top->children[random() % 3];
        }
    };
    for (std::uint32_t seed = 0; seed < 8; ++seed) {
        INFO("seed " << seed);
        std::mt19937 random{seed};
        edited_level scene;
        for (int round = 0; round < 24; ++round) {
            if (const auto choice = random() % 8; choice < 4) {
                change_value(scene.crate(), random);
                scene.commit();
            } else if (choice < 6) {
                scene.edit("crate.keel", [&](const node& root) { change_value(root, random); });
            } else {
                choice == 6 ? scene.undo() : scene.redo();
            }
        }
        while (scene.edits.can_undo()) {
            scene.undo();
        }
        CHECK(overrides_of(scene.crate()).empty());
        CHECK(state_of(scene.crate()) == state_of(scene.instantiate("crate.keel")));
    }
}

TEST_CASE("Among random reloads, an undo or a redo gives what a save of that state loads as") {
    for (std::uint32_t seed = 0; seed < 10; ++seed) {
        std::mt19937 random{seed};
        edited_level scene;
        std::vector<keel::byte_buffer> saves;
        const auto commit = [&] {
            const std::size_t before = scene.edits.position();
            scene.commit();
            if (saves.empty() || scene.edits.position() != before) {
                saves.resize(scene.edits.position());
                saves.push_back(support::value_of(keel::to_bytes(types(), scene.level)));
            }
        };
        const auto reload = [&] {
            scene.edit("crate.keel", [&](const node& root) { edit_at_random(root, random); });
            return keel::result<void>{};
        };
        commit();
        for (int round = 0; round < 20; ++round) {
            INFO("seed " << seed << ", round " << round);
            const auto choice = random() % 9;
            if (choice < 4) {
                edit_at_random(scene.crate(), random);
                REQUIRE((choice != 0 || succeeded(reload())));
                commit();
            } else if (choice < 6) {
                scene.without_step(reload);
            } else {
                choice < 8 ? scene.undo() : scene.redo();
                REQUIRE(state_of(scene.level) ==
                        state_of(support::value_of(keel::from_bytes<node>(
                            types(), saves[scene.edits.position()], {.context = scene.assets}))));
            }
        }
    }
}
