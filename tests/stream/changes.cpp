#include "support/no_leaks.hpp"
#include "support/random_dungeon.hpp"
#include "support/saving.hpp"
#include "support/stream_link.hpp"

#include <keel/keel.hpp>
#include <keel/stream/record_delta.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

using namespace dungeon;
using support::no_leaks;
using support::refused;
using support::stream_link;
using support::succeeded;
using support::value_of;

/// What a graph saves. The reload drops the mark that a wire was once removed.
std::string saved_state(const keel::ref<Entity>& root) {
    return support::hex_of(support::bytes_of(support::reloaded(root, types()), types()));
}

/// A message that refers to an object, and does not send it again.
struct Holder {
    keel::ref<Entity> held;
};

struct Tile {
    int height = 0;
    int mesh = 0;

    friend constexpr auto describe(keel::tag<Tile>) {
        return keel::members(keel::member<&Tile::height>(),
                             keel::member<&Tile::mesh>().transient());
    }
};

class Floor : public keel::object<Floor> {
public:
    std::vector<Tile> tiles;
    std::map<int, Tile> marked;

    friend constexpr auto describe(keel::tag<Floor>) {
        return keel::members(keel::member<&Floor::tiles>(), keel::member<&Floor::marked>());
    }
};

/// A graph at the writer, and its copy at the reader.
template <class Root>
struct replicated : no_leaks {
    void start() { copy = link.template send<Root>(root); }

    keel::ref<Root> root = keel::make<Root>();
    stream_link link{types(), types()};
    keel::ref<Root> copy;
};

} // namespace

TEST_CASE_METHOD(no_leaks, "A stream's copy stays equal through random edits") {
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        random_editor editor{seed + 5000};
        const keel::ref<Entity> root = editor.make_graph(50);
        stream_link link{types(), types(), {.track_changes = seed % 2 == 0}};
        const keel::ref<Entity> copy = link.send<Entity>(root);
        for (int round = 0; round < 8; ++round) {
            INFO("seed " << seed << ", round " << round);
            for (std::size_t count = editor.below(16); count != 0; --count) {
                const std::vector<keel::ref<Entity>> edited = editor.edit(*root);
                // Other messages retire numbers, use them again, and carry objects whole.
                if (const std::size_t kind = editor.below(12); kind == 0) {
                    link.out.resend(*edited[0]);
                } else if (kind == 1) {
                    link.send<Entity>(edited[0]);
                } else if (kind == 2) {
                    REQUIRE(succeeded(link.out.write(edited)));
                    REQUIRE(succeeded(link.in.skip()));
                }
            }
            link.write_changes();
            REQUIRE((round % 3 != 2 || !link.in.read<std::string>()));
            REQUIRE((round % 4 == 3 ? succeeded(link.in.skip()) : succeeded(link.in.read<bool>())));
            REQUIRE(saved_state(copy) == saved_state(root));
            REQUIRE(link.sync() == 0);
        }
        root->children.clear();
        link.sync();
        REQUIRE(alive() == 2 * all_of(*root).size());
    }
}

TEST_CASE_METHOD(no_leaks, "Random changes survive a read that fails at its very end") {
    for (std::uint32_t seed = 0; seed < 30; ++seed) {
        random_editor editor{seed + 6000};
        const keel::ref<Entity> root = editor.make_graph(50);
        bool may_finish = true;
        const auto progress = [&](const keel::progress& now) {
            return may_finish || now.done != now.total;
        };
        stream_link link{
            types(), types(), {.track_changes = seed % 2 == 0}, {.progress = progress}};
        const keel::ref<Entity> copy = link.send<Entity>(root);
        for (int round = 0; round < 4; ++round) {
            INFO("seed " << seed << ", round " << round);
            for (int count = 0; count < 12; ++count) {
                editor.edit(*root);
            }
            link.write_changes();
            const std::string before = saved_state(copy);
            may_finish = false;
            REQUIRE(refused(link.in.read<bool>(), keel::errc::cancelled, ""));
            REQUIRE(saved_state(copy) == before);
            may_finish = true;
            REQUIRE(succeeded(link.in.read<bool>()));
            REQUIRE(saved_state(copy) == saved_state(root));
        }
    }
}

TEST_CASE_METHOD(replicated<Entity>, "Only what has changed is sent, written and announced") {
    const keel::ref<Lamp> lamp = root->add<Lamp>("lamp");
    lamp->outline = {{1, 2, 3}, {4, 5, 6}};
    start();
    const keel::ref<Lamp> lamp_copy = keel::cast<Lamp>(copy->children[0]);
    CHECK(link.sync() == 0);

    lamp_copy->position.y = 7;
    lamp_copy->name = "local";
    lamp->position.x = 1.1F;
    lamp->power = 0.3F;
    CHECK(link.sync() <= 3 + 16);
    CHECK(copy->children[0] == lamp_copy);
    CHECK(lamp_copy->position == Vec3{1.1F, 7, 0});
    CHECK(lamp_copy->name == "local");
    CHECK(lamp_copy->changes == "position power ");
    CHECK(lamp_copy->loads == 1);
    CHECK(copy->changes.empty());

    root->add<Lamp>("second")->outline = lamp->outline;
    link.out.resend_changes();
    CHECK(link.send<Entity>(root) == copy);
    CHECK(copy->changes == "children ");
    CHECK(copy->loads == 1);
    CHECK(copy->children[1]->loads == 1);
    CHECK(copy->children[1]->changes.empty());
    CHECK(keel::cast<Lamp>(copy->children[1])->outline.data() == lamp_copy->outline.data());

    lamp->power = 5;
    link.out.resend(*lamp);
    link.sync();
    CHECK(lamp_copy->name == "lamp");
    CHECK(lamp_copy->loads == 2);
    CHECK(lamp_copy->changes == "position power ");
    CHECK(link.sync() == 0);
}

TEST_CASE_METHOD(no_leaks, "Without track_changes, the first changes carry every object whole") {
    const keel::ref<Entity> root = keel::make<Entity>();
    const keel::ref<Hero> hero = root->add<Hero>(std::string(200, 'h'));
    root->add<Chest>("chest")->items = {{"key"}};
    stream_link link{types(), types(), {}};
    const keel::ref<Entity> copy = link.send<Entity>(root);
    Hero& hero_copy = *keel::cast<Hero>(copy->children[0]);
    Chest& chest_copy = *keel::cast<Chest>(copy->children[1]);
    hero_copy.setter_calls = 0;
    chest_copy.items[0].cached = 9;

    hero->position.z = 4;
    CHECK(link.sync() > 200);
    CHECK(hero_copy.changes == "position ");
    CHECK(hero_copy.setter_calls == 0);
    CHECK(hero_copy.loads == 1);
    CHECK(chest_copy.items[0].cached == 9);
    CHECK((copy->changes + chest_copy.changes).empty());
    hero->position.z = 5;
    CHECK(link.sync() < 12);
}

TEST_CASE_METHOD(replicated<Chest>, "A change in a long container is small, and spares the rest") {
    root->notches.resize(5000);
    std::iota(root->notches.begin(), root->notches.end(), 0);
    for (int index = 0; index < 1000; ++index) {
        root->items.push_back({"item", index});
        root->shelves[std::to_string(index)] = {"jar", index};
        root->runes.insert(2 * index);
    }
    root->secret = std::make_unique<Item>();
    start();
    copy->items[100].cached = copy->items[900].cached = copy->shelves["7"].cached = 1;
    copy->secret->cached = 1;
    const Item* const shelf = &copy->shelves["8"];

    root->notches.insert(root->notches.begin() + 2500, -1);
    CHECK(link.sync() < 24);
    root->notches.erase(root->notches.begin());
    root->notches.push_back(-2);
    CHECK(link.sync() < 32);
    root->items.insert(root->items.begin() + 500, {"new", -1});
    root->items.erase(root->items.begin() + 3);
    root->items[900].count = 0;
    root->shelves["7"].count = -7;
    root->shelves.erase("500");
    root->shelves["55x"] = {};
    root->runes.insert(777);
    root->secret->count = 3;
    copy->changes.clear();
    CHECK(link.sync() < 110);
    CHECK(saved_state(copy) == saved_state(root));
    CHECK(copy->changes == "items shelves runes secret ");
    CHECK(copy->items[99].cached + copy->items[900].cached + copy->shelves["7"].cached +
              copy->secret->cached ==
          4);
    CHECK(&copy->shelves["8"] == shelf);

    copy->items.clear();
    root->items.pop_back();
    link.sync();
    CHECK(copy->items.size() == root->items.size());
}

TEST_CASE_METHOD(replicated<Entity>,
                 "A number that is used again is not taken for its old object") {
    root->target = root->add("first");
    keel::cast<Lamp>(root->add<Lamp>("lamp"))->outline = {{1, 1, 1}};
    keel::wire<&Entity::triggered, &Entity::hit>(*root, *root->children[0], 2);
    start();
    const keel::weak<Entity> first = copy->children[0];

    root->children[0] = keel::make<Entity>();
    root->children[0]->name = "second";
    root->target = root->children[0];
    keel::wire<&Entity::triggered, &Entity::hit>(*root, *root->children[0], 2);
    const keel::shared_array<Vec3> outline{{2, 2, 2}};
    keel::cast<Lamp>(root->children[1])->outline = outline;
    SECTION("in the same message") {}
    SECTION("in an earlier message") {
        link.send<Entity>(root->children[0]);
        REQUIRE(succeeded(link.out.write(outline)));
        REQUIRE(succeeded(link.in.read<keel::shared_array<Vec3>>()));
    }
    link.sync();
    CHECK(first.expired());
    CHECK(saved_state(copy) == saved_state(root));
    CHECK(copy->changes == "children target ");
}

TEST_CASE_METHOD(replicated<Entity>, "Handles and wires arrive once their target has been sent") {
    const keel::ref<Entity> outside = keel::make<Entity>();
    const keel::ref<Entity> child = root->add("child");
    child->target = outside;
    keel::wire<&Entity::triggered, &Entity::hit>(*child, *outside, 3);
    start();
    CHECK(link.sync() == 0);

    root->children.push_back(outside);
    link.sync();
    CHECK(copy->children[0]->target.lock() == copy->children[1]);
    copy->children[0]->triggered();
    CHECK(copy->children[1]->damage == 3);
}

TEST_CASE_METHOD(replicated<Entity>, "An unchanged wire keeps its connection") {
    const keel::ref<Entity> child = root->add("child");
    const keel::connection first = keel::wire<&Entity::triggered, &Entity::hit>(*root, *child, 1);
    keel::wire<&Entity::triggered, &Entity::hit>(*root, *child, 10);
    start();
    const keel::connection second = keel::wires_from(*copy)[1].link;

    root->name = "renamed";
    CHECK(link.sync() < 20);
    first.disconnect();
    keel::wire<&Entity::triggered, &Entity::hit>(*root, *child, 100);
    link.sync();
    CHECK(second.connected());
    copy->triggered();
    CHECK(copy->children[0]->damage == 110);

    keel::wires_from(*root)[0].link.block(true);
    keel::wires_from(*root)[1].link.disconnect();
    link.sync();
    CHECK(second.connected());
    copy->triggered();
    CHECK(copy->children[0]->damage == 110);
    CHECK(copy->changes == "name ");
}

TEST_CASE_METHOD(replicated<Entity>, "A ring that is broken at the writer ends at the reader") {
    root->add("first")->add("second")->children.push_back(root->children[0]);
    start();
    CHECK(alive() == 6);
    root->children[0]->children[0]->children.clear();
    link.sync();
    root->children.clear();
    link.sync();
    CHECK(alive() == 2);
}

TEST_CASE_METHOD(replicated<Hero>, "Changed properties go through their setters, in order") {
    start();
    REQUIRE(succeeded(root->set_maximum(200)));
    root->set_health(150);
    link.sync();
    CHECK(copy->health() == 150);
    CHECK(copy->changes == "health maximum ");

    copy->changes.clear();
    copy->highest = 300;
    root->name = "late";
    root->add("pet");
    REQUIRE(succeeded(root->set_maximum(400)));
    link.write_changes();
    const keel::result<bool> failed = link.in.read<bool>();
    CHECK(refused(failed, keel::errc::bad_value, "no hero has that maximum"));
    CHECK(failed.error().path() == "Hero.maximum");
    CHECK(copy->changes.empty());

    copy->highest = 400;
    REQUIRE(succeeded(link.in.read<bool>()));
    CHECK(copy->changes == "name children maximum ");
    CHECK(copy->children.size() == 1);
    CHECK(copy->children[0]->loads == 1);
    CHECK(alive() == 4);
}

TEST_CASE_METHOD(replicated<Lamp>, "A write that fails leaves its changes for the next") {
    start();
    root->add<Lamp>("new")->outline = {{1, 2, 3}};
    root->colour = static_cast<Colour>(99);
    link.out.resend_changes();
    CHECK(!link.out.write(true));
    CHECK(link.pipe.bytes().empty());

    root->colour = Colour::red;
    REQUIRE(succeeded(link.out.write(true)));
    REQUIRE(succeeded(link.in.read<bool>()));
    CHECK(saved_state(copy) == saved_state(root));
}

TEST_CASE_METHOD(replicated<Entity>, "An object of a skipped message takes changes without hooks") {
    root->add("old");
    REQUIRE(succeeded(link.out.write(root)));
    REQUIRE(succeeded(link.in.skip()));
    root->add("new");
    link.sync();
    REQUIRE(succeeded(link.out.write(Holder{root})));
    copy = value_of(link.in.read<Holder>()).held;
    CHECK(copy->changes.empty());
    CHECK(copy->loads + copy->children[0]->loads + copy->children[1]->loads == 3);
}

TEST_CASE_METHOD(no_leaks, "The first message of a stream that tracks changes is a file") {
    stream_link link{types(), types()};
    REQUIRE(succeeded(link.out.write(keel::make<Lamp>())));
    CHECK(succeeded(keel::from_bytes<keel::ref<Lamp>>(types(), link.pipe.bytes())));
}

TEST_CASE("A delta leads from any bytes to any others") {
    namespace detail = keel::detail;
    std::mt19937 random{7}; // NOLINT(*-msc32-c,*-msc51-cpp): the test must repeat
    const auto text = [&](std::size_t most) {
        std::string made(random() % most, 'a');
        const std::size_t letters = 1 + (random() % 9);
        for (char& each : made) {
            each = static_cast<char>('a' + (random() % letters));
        }
        return made;
    };
    for (int round = 0; round < 2000; ++round) {
        const std::string before = text(round % 2 == 0 ? 12 : 400);
        std::string after = before;
        for (std::size_t edits = random() % 5; edits != 0; --edits) {
            after.replace(random() % (after.size() + 1), random() % 30,
                          random() % 2 == 0 ? text(20) : before.substr(before.size() / 2));
        }
        detail::binary_writer out;
        detail::write_delta(out, before, after);
        detail::binary_reader in{{out.buffer()}};
        std::string made;
        REQUIRE(detail::read_delta(in, before, made));
        REQUIRE(made == after);
        REQUIRE(in.remaining() == 0);
    }
}

TEST_CASE_METHOD(no_leaks, "The elements that stay in a container keep their transient members") {
    const keel::catalog floors{keel::registry<Floor>{}};
    const keel::ref<Floor> floor = keel::make<Floor>();
    for (int height = 1; height <= 300; ++height) {
        floor->tiles.push_back({height});
    }
    floor->marked = {{1, {}}, {2, {}}};
    stream_link link{floors, floors};
    const keel::ref<Floor> copy = link.send<Floor>(floor);
    for (Tile& each : copy->tiles) {
        each.mesh = each.height;
    }
    copy->marked[2].mesh = 7;

    SECTION("The writer erases many") {
        std::erase_if(floor->tiles, [](const Tile& each) { return each.height % 3 == 0; });
    }
    SECTION("The reader has changed the length") {
        copy->tiles.insert(copy->tiles.begin() + 100, Tile{-1, -1});
    }
    floor->tiles.insert(floor->tiles.begin(), Tile{});
    floor->marked.erase(1);
    link.sync();
    REQUIRE(copy->tiles.size() == floor->tiles.size());
    for (std::size_t index = 0; index < floor->tiles.size(); ++index) {
        REQUIRE(copy->tiles[index].height == floor->tiles[index].height);
        REQUIRE(copy->tiles[index].mesh == floor->tiles[index].height);
    }
    CHECK((copy->marked.size() == 1 && copy->marked[2].mesh == 7));
}

TEST_CASE("A delta cannot copy more than the old record has") {
    namespace detail = keel::detail;
    const auto makes_record = [](std::vector<std::uint8_t> delta) {
        detail::binary_reader in{{std::as_bytes(std::span{delta})}};
        std::string made;
        return detail::read_delta(in, "abcd", made);
    };
    CHECK(makes_record({4, 1}));
    CHECK(!makes_record({5, 1}));      // past the end
    CHECK(!makes_record({0, 3, 1}));   // a jump to before the start
    CHECK(!makes_record({4, 3, 7}));   // all of it twice
    CHECK(!makes_record({0, 9, 'x'})); // a missing byte
    CHECK(!makes_record({4, 0}));      // no last step
}
