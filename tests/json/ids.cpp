#include "support/no_leaks.hpp"
#include "support/saving.hpp"
#include "support/small_stack.hpp"
#include "support/texts.hpp"
#include "support/things.hpp"

#include <keel/json.hpp>
#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#if defined(__linux__)
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace {

using namespace support;

class Node;
using Level = keel::ref<Node>;
using Nodes = std::vector<Level>;

struct NodeData {
    std::string name;
    int weight;
    std::unordered_set<keel::weak<Node>> seen;
    Nodes children;
};

class Node : public keel::object<Node, NodeData> {
public:
    keel::signal<> hit;
    void open(const std::string&) {}

    friend constexpr auto describe(keel::tag<Node>) {
        return keel::members(keel::member<&Node::hit>(), keel::member<&Node::open>());
    }
};

class Pebble : public keel::object<Pebble> {};

const keel::catalog types{keel::registry<Node, Pebble, things::Oddity>{}};

Level named(std::string name) {
    Level made = keel::make<Node>();
    made->name = std::move(name);
    return made;
}

/// Each node comes before its children.
Nodes all_in(const Level& root) {
    Nodes all{root};
    for (std::size_t index = 0; index < all.size(); ++index) {
        const Level next = all[index];
        all.insert(all.end(), next->children.begin(), next->children.end());
    }
    return all;
}

Level make_tree(things::dice& random, int count) {
    Nodes all{named("0")};
    for (int index = 1; index < count; ++index) {
        const Level parent = random.pick(all);
        parent->children.push_back(all.emplace_back(named(std::to_string(index))));
    }
    return all[0];
}

template <class T = Level>
T loaded(std::string_view text) {
    return value_of(keel::from_json<T>(types, text));
}

template <class T>
std::string printed(const T& value) {
    return json_of(value, types);
}

std::string tree_text() {
    things::dice random{1};
    return printed(make_tree(random, 12));
}

std::string id_of(const Level& node) {
    return std::string{keel::persistent_id(*node)};
}

std::set<std::string> ids_in(const Level& root) {
    std::set<std::string> all;
    for (const Level& node : all_in(root)) {
        all.insert(id_of(node));
    }
    return all;
}

/// Gives every object an id, and writes no file.
void give_ids(const Level& root) {
    const keel::save_options options{
        .ids = keel::ids::all,
        .progress = [](const keel::progress& now) { return now.total == 0; }};
    CHECK(!keel::to_bytes(types, root, options));
}

std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream in{text};
    for (std::string line; std::getline(in, line);) {
        lines.push_back(line.substr(0, line.find_last_not_of(',') + 1));
    }
    return lines;
}

using changes = std::pair<std::size_t, std::size_t>;

/// How many lines the shortest diff removes and adds, commas apart.
changes diff(const std::string& before, const std::string& after) {
    const std::vector<std::string> old_lines = lines_of(before);
    const std::vector<std::string> new_lines = lines_of(after);
    std::vector<std::size_t> common(new_lines.size() + 1);
    for (const std::string& line : old_lines) {
        const std::vector<std::size_t> above = common;
        for (std::size_t index = 0; index < new_lines.size(); ++index) {
            common[index + 1] = line == new_lines[index]
                                    ? above[index] + 1
                                    : std::max(common[index], above[index + 1]);
        }
    }
    return {old_lines.size() - common.back(), new_lines.size() - common.back()};
}

/// A node without children, and its mention.
constexpr std::size_t node_lines = 9;

constexpr std::string_view prefab = R"({"root": "box", "objects": [
    {"$id": "box", "$class": "Node", "children": ["lid", "nail", "hinge"],
     "seen": ["hinge", "lid", "nail"]},
    {"$id": "lid", "$class": "Node"}, {"$id": "nail", "$class": "Node"},
    {"$id": "hinge", "$class": "Node"}]})";

void wire(const Level& from, const Level& to, const std::string& label) {
    keel::wire<&Node::hit, &Node::open>(*from, *to, label);
}

/// For each node's name: its children's, and then its wires in order.
using outline = std::map<std::string, std::vector<std::string>>;

outline outline_of(const Level& root) {
    outline found;
    for (const Level& node : all_in(root)) {
        std::vector<std::string>& parts = found[node->name];
        for (const Level& child : node->children) {
            parts.push_back(child->name);
        }
        for (const keel::wire_info& each : keel::wires_from(*node)) {
            parts.push_back(each.constants[0].text() + keel::cast<Node>(each.target)->name);
        }
    }
    return found;
}

/// Adds a crate, perhaps with a lid, and wires it to the hub, from the hub and inside itself.
void add_crate(things::dice& random, const Level& parent, const Level& hub,
               const std::string& name) {
    const Level crate = named(name);
    const auto place = static_cast<std::ptrdiff_t>(random.below(parent->children.size() + 1));
    parent->children.insert(parent->children.begin() + place, crate);
    if (random.below(2) == 0) {
        crate->children = {named(name + " lid")};
    }
    const Nodes parts = all_in(crate);
    for (std::size_t left = 1 + random.below(4); left != 0; --left) {
        const std::size_t way = random.below(3);
        const Level from = way == 0 ? hub : random.pick(parts);
        wire(from, way == 1 ? hub : random.pick(parts), name + std::to_string(left));
    }
}

} // namespace

TEST_CASE_METHOD(no_leaks, "an object gets its id when it is first saved as text") {
    const Level node = named("a");
    const keel::byte_buffer plain = bytes_of(node, types);
    CHECK(id_of(node).empty());
    CHECK(contains(printed(node), "\"$id\": \"Node-"));
    CHECK(id_of(node).starts_with("Node-"));
    CHECK(id_of(reloaded(node, types)) == id_of(node));
    CHECK(id_of(value_of(keel::clone(types, node))).empty());
    CHECK((value_of(keel::to_bytes(types, node, {.ids = keel::ids::none})) == plain));
    const Level other = named("a");
    const keel::byte_buffer with_ids =
        value_of(keel::to_bytes(types, other, {.ids = keel::ids::all}));
    CHECK(mentions(with_ids, id_of(other)));
    CHECK(id_of(other) != id_of(node));
    CHECK(id_of(other).size() == std::string_view{"Node-"}.size() + 13);
}

TEST_CASE_METHOD(no_leaks, "an id stays with its object, and no copy takes it") {
    const keel::ref<Pebble> pebble = keel::make<Pebble>();
    printed(pebble);
    const std::string_view id = keel::persistent_id(*pebble);
    const keel::weak<Pebble> watcher = pebble;
    CHECK(keel::persistent_id(*pebble).data() == id.data());
    const keel::ref<Pebble> copy = keel::make<Pebble>(*pebble);
    CHECK(keel::persistent_id(*copy).empty());
    keel::set_persistent_id(*copy, "copy");
    *copy = *pebble;
    CHECK(keel::persistent_id(*copy) == "copy");
    Pebble on_stack;
    keel::set_persistent_id(on_stack, id);
    CHECK(keel::persistent_id(on_stack) == id);
}

TEST_CASE_METHOD(no_leaks, "a seed makes ids repeatable, and never gives one that is in use") {
    const auto text_with = [](auto seed) {
        keel::seed_ids(seed);
        return tree_text();
    };
    const std::string text = text_with(7U);
    CHECK(text_with(7U) == text);
    CHECK(text_with(8U) != text);

    // An id that no file has had is of the next save's generation, so only its bits can differ.
    const Level level = named("level");
    keel::seed_ids(7);
    give_ids(level);
    const std::string first = id_of(level);
    level->children = {named("new")};
    keel::seed_ids(7);
    CHECK(all_in(loaded(printed(level))).size() == 2);
    CHECK(id_of(level) == first);
    CHECK(text_with(std::nullopt) != text_with(std::nullopt));
}

TEST_CASE_METHOD(no_leaks, "no id is used again, by a later save or by another branch") {
    const std::string text = tree_text();
    std::unordered_set<std::string> seen;
    for (int branch = 0; branch < 20; ++branch) {
        const Level level = loaded(text);
        const Level added = level->children.emplace_back(named("new"));
        printed(level);
        CHECK(seen.insert(id_of(added)).second);
    }
}

#if defined(__linux__)
TEST_CASE_METHOD(no_leaks, "a forked process makes other ids than its parent") {
    const text_folder folder;
    tree_text();
    const pid_t child = ::fork();
    REQUIRE(child >= 0);
    const std::string text = tree_text();
    if (child == 0) {
        folder.write("child", text);
        std::_Exit(0);
    }
    REQUIRE(::waitpid(child, nullptr, 0) == child);
    CHECK(folder.read("child").size() == text.size());
    CHECK(folder.read("child") != text);
}
#endif

TEST_CASE_METHOD(no_leaks, "ids that have gone to no file change no later save") {
    things::dice random{3};
    const Level level = make_tree(random, 12);
    for (const Level& node : all_in(level)) {
        level->seen.emplace(node);
    }
    const keel::byte_buffer plain = bytes_of(level, types);
    const text_folder folder;
    CHECK(!keel::to_bytes(types, level, {.ids = keel::ids::all, .limits = {.size = 100}}));
    CHECK(!keel::save(types, level, folder.path / "no" / "such.keel", {.ids = keel::ids::all}));
    give_ids(level);
    const std::string id = id_of(level);
    CHECK(!id.empty());
    CHECK((bytes_of(level, types) == plain));

    // Only those that a file has had count.
    const Level left_out = level->children.emplace_back(named("left out"));
    give_ids(level);
    level->children.pop_back();
    printed(level);
    CHECK(id_of(reloaded(level, types)) == id);
    CHECK(id_of(reloaded(left_out, types)).empty());
}

TEST_CASE_METHOD(no_leaks, "an importer chooses ids, of any length") {
    const Level level = named("level");
    for (const std::size_t size : {1U, 7U, 8U, 32U, 33U, 200U, 70'000U, 2U}) {
        keel::set_persistent_id(*level->children.emplace_back(named("")), std::string(size, 'x'));
    }
    keel::set_persistent_id(*level, "the level");
    const Level again = reloaded(level, types);
    CHECK(ids_in(again) == ids_in(level));
    const std::string text = printed(level);
    CHECK(printed(again) == text);

    // It keeps its place, and an id that is in use stays where it is.
    keel::set_persistent_id(*again->children[1], "renamed");
    CHECK(diff(text, printed(again)) == changes{2, 2});
    keel::set_persistent_id(*again->children[0], "xx");
    printed(again);
    CHECK(id_of(again->children[0]).starts_with("Node-"));
    CHECK(id_of(again->children.back()) == "xx");
    keel::set_persistent_id(*again, "");
    CHECK(id_of(again).empty());
}

TEST_CASE_METHOD(no_leaks, "of objects with one id, the root's own keeps it, or else the first") {
    const Level own = loaded(prefab);
    const Level intruder = loaded(prefab);
    own->children.insert(own->children.begin(), intruder);
    CHECK(value_of(keel::find_object<Node>(types, own, "lid")) == own->children[1]);
    CHECK(id_of(intruder) == "box");
    const std::string text = printed(own);
    CHECK(id_of(own->children[1]) == "lid");
    CHECK(id_of(intruder->children[0]).starts_with("Node-"));
    CHECK(printed(own) == text);
    CHECK(!contains(printed(intruder), "\"lid\""));

    const Level level = named("level");
    level->children = {loaded(prefab), loaded(prefab), loaded(prefab)};
    CHECK(value_of(keel::find_object<Node>(types, level, "lid")) ==
          level->children[0]->children[0]);
    CHECK(ids_in(reloaded(level, types)).size() == 13);
    CHECK(ids_in(level->children[0]) == ids_in(loaded(prefab)));
}

TEST_CASE_METHOD(no_leaks, "an object is found by its id") {
    const Level level = loaded(tree_text());
    for (const Level& node : all_in(level)) {
        CHECK(value_of(keel::find_object(types, level, id_of(node))) == node);
    }
    const Level outside = loaded(prefab);
    const Level fresh = level->children.emplace_back(named("fresh"));
    level->seen.emplace(outside);
    CHECK(keel::find_object(types, level, "box").error().code() == keel::errc::unknown_name);
    CHECK(keel::find_object(types, level, "").error().code() == keel::errc::unknown_name);
    CHECK(keel::find_object(types, 3, "box").error().code() == keel::errc::unknown_name);
    CHECK(keel::find_object<Pebble>(types, Nodes{level, outside}, "box").error().code() ==
          keel::errc::wrong_type);
    CHECK(id_of(fresh).empty());
}

TEST_CASE_METHOD(no_leaks,
                 "after random edits among several files, every save loads and is steady") {
    for (std::uint32_t seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        things::dice random{seed};
        keel::seed_ids(seed);
        Nodes roots{make_tree(random, seed % 4 == 0 ? 150 : 5), loaded(prefab)};
        roots[1]->seen.clear(); // a handle that leaves the graph does not load as it was
        for (int step = 0; step < 30; ++step) {
            const Level root = random.pick(roots);
            const Level node = random.pick(all_in(root));
            const std::size_t edit = random.below(7);
            if (edit == 0) {
                roots.push_back(reloaded(root, types));
            } else if (edit == 1) {
                node->children.push_back(reloaded(random.pick(all_in(random.pick(roots))), types));
            } else if (edit == 2 && !node->children.empty()) {
                roots.push_back(node->children.back());
                node->children.pop_back();
            } else if (edit == 3) {
                keel::set_persistent_id(*node, id_of(random.pick(all_in(root))));
            } else if (edit == 4) {
                keel::seed_ids(seed);
            } else {
                node->children.push_back(make_tree(random, 3));
            }
            if (random.below(2) == 0) {
                const keel::byte_buffer saved =
                    value_of(keel::to_bytes(types, root, {.ids = keel::ids::all}));
                const Level again = value_of(keel::from_bytes<Level>(types, saved));
                CHECK(ids_in(root).size() == all_in(root).size());
                CHECK(ids_in(again) == ids_in(root));
                CHECK((bytes_of(root, types) == saved));
                CHECK((bytes_of(again, types) == saved));
            }
        }
    }
    keel::seed_ids(std::nullopt);
}

TEST_CASE_METHOD(no_leaks, "a wire is listed with its newer end, whichever version made the ids") {
    const Level level = loaded(R"({"root": "Node-k7x2m9qa", "objects": [
        {"$id": "Node-k7x2m9qa", "$class": "Node", "children": ["Node-412345678"]},
        {"$id": "Node-412345678", "$class": "Node"}]})");
    wire(level, level->children[0], "old");
    level->children.push_back(named("new"));
    wire(level->children[0], level->children[1], "new");
    const std::string text = printed(level);
    CHECK(id_of(level->children[1]).starts_with("Node-5"));
    CHECK(contains(text, R"("from": "Node-k7x2m9qa")"));
    CHECK(contains(text, R"("from": "Node-412345678")"));
    CHECK(printed(loaded(text)) == text);
}

TEST_CASE_METHOD(no_leaks, "one edit changes one line, through text and through bytes") {
    const std::string text = tree_text();
    for (std::size_t index = 0; index < 12; index += 3) {
        const Level level = loaded(text);
        all_in(level)[index]->weight = 7;
        CHECK(diff(text, printed(reloaded(level, types))) == changes{1, 1});
        CHECK(diff(text, printed(level)) == changes{1, 1});
    }
    const auto whole = loaded<keel::document>(text);
    require_success(whole.root()["weight"].set(7));
    CHECK(diff(text, printed(whole)) == changes{1, 1});
}

TEST_CASE_METHOD(no_leaks,
                 "inserting, removing and moving an object leave the others' lines alone") {
    const std::string text = tree_text();
    const Level level = loaded(text);
    level->children.insert(level->children.begin(), named("new"));
    const std::string longer = printed(reloaded(level, types));
    CHECK(diff(text, longer) == changes{0, node_lines});
    CHECK(longer.find("\"new\"") < longer.find("\"name\": \"1\""));

    const Level again = loaded(longer);
    const Level moved = again->children[0];
    again->children.erase(again->children.begin());
    CHECK(printed(again) == text);
    REQUIRE(!again->children[0]->children.empty());
    again->children[0]->children.push_back(moved);
    CHECK(diff(longer, printed(again)) == changes{1, 1});
}

TEST_CASE_METHOD(no_leaks,
                 "an object that comes back after an undo shares no id with its successor") {
    const Level level = loaded(tree_text());
    const Level undone = level->children.emplace_back(named("new"));
    printed(level);
    level->children.back() = named("new");
    printed(level);
    level->children.push_back(undone);
    CHECK(all_in(loaded(printed(level))).size() == 14);
}

TEST_CASE_METHOD(no_leaks, "an object in two files has one id, and a place and comments in each") {
    const std::string text = tree_text();
    const Level level = loaded(text);
    const Level box = loaded("// A box\n" + std::string{prefab});
    const std::string box_text = printed(box);
    level->children.insert(level->children.begin(), {box, loaded(prefab)});
    const std::string longer = printed(level);
    CHECK(diff(text, longer).first == 0);
    CHECK(contains(longer, "\"lid\""));
    CHECK(contains(box_text, "// A box"));
    CHECK(!contains(longer, "// A box"));
    CHECK(printed(level) == longer);
    CHECK(printed(loaded(longer)) == longer);
    CHECK(printed(box) == box_text);

    level->children.erase(level->children.begin());
    printed(level);
    level->children.back()->children.push_back(box);
    const std::string moved = printed(level);
    CHECK(moved.find(R"("$id": "box")") < moved.find(R"("name": "1")"));
}

TEST_CASE_METHOD(no_leaks,
                 "a root that is no object keeps its file's ids, wherever a prefab joins it") {
    const std::string text = printed(Nodes{named("only")});
    for (const std::ptrdiff_t place : {0, 1}) {
        auto level = loaded<Nodes>(text);
        level.insert(level.begin() + place, loaded(prefab));
        const std::string longer = printed(level);
        CHECK(diff(text, longer).first == 0);
        CHECK(contains(longer, "\"lid\""));
        CHECK(printed(level) == longer);
    }
}

TEST_CASE_METHOD(no_leaks, "what the root owns is listed after the one that it mentions before") {
    auto level = loaded<Nodes>(printed(Nodes{named("first"), named("last")}));
    level.insert(level.begin() + 1, named("middle"));
    const std::string text = printed(level);
    CHECK(text.find("first") < text.find("middle"));
    CHECK(text.find("middle") < text.find("last"));
}

TEST_CASE_METHOD(no_leaks, "owners come first, even if a save learns late that it needs ids") {
    const Level level = named("level");
    level->children = {named("attic"), named("cellar")};
    level->children[0]->children = {loaded(prefab)};
    level->children[1]->children = {named("wine")};
    level->seen.insert(level->children.begin(), level->children.end());
    const keel::byte_buffer bytes = value_of(keel::to_bytes(types, level));
    const std::string text = printed(level);
    CHECK(text.find("attic") < text.find("\"$id\": \"hinge\""));
    CHECK(text.find("\"$id\": \"hinge\"") < text.find("cellar"));
    CHECK(std::ranges::equal(value_of(keel::to_bytes(types, level)), bytes));
}

TEST_CASE_METHOD(no_leaks, "a new object follows its owner, under a root whose id was chosen") {
    const Level level = named("top");
    level->children = {named("attic"), named("cellar")};
    keel::set_persistent_id(*level, "the level");
    keel::set_persistent_id(*level->children[0], "upstairs");
    const std::string before = printed(level);
    level->children[0]->children = {named("lamp")};
    const std::string text = printed(level);
    CHECK(text.find("attic") < text.find("lamp"));
    CHECK(text.find("lamp") < text.find("cellar"));
    CHECK(printed(loaded(text)) == text);
    level->children[0]->children.clear();
    CHECK(printed(level) == before);
}

TEST_CASE_METHOD(no_leaks, "a set of handles keeps its order as its objects change") {
    things::dice random{2};
    const Level level = make_tree(random, 12);
    for (const Level& node : all_in(level)) {
        level->seen.emplace(node);
    }
    const std::string text = printed(level);
    CHECK(printed(level) == text);
    const Level again = loaded(text);
    again->children[0]->name = "zebra";
    CHECK(diff(text, printed(again)) == changes{1, 1});
}

TEST_CASE_METHOD(no_leaks, "random graphs are the same through text, bytes and text") {
    using Thing = keel::ref<things::Thing>;
    const auto plain_bytes = [](const Thing& root) {
        return value_of(keel::to_bytes(types, root, {.ids = keel::ids::none}));
    };
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        things::dice random{seed};
        things::make_graph(random, 1 + random.below(30));
        const Thing root{things::all[0].get()};
        const keel::byte_buffer plain = plain_bytes(root);
        const std::string text = printed(root);
        const auto again = loaded<Thing>(text);
        CHECK((plain_bytes(again) == plain));
        CHECK(printed(reloaded(again, types)) == text);
        const keel::byte_buffer converted = value_of(loaded<keel::document>(text).to_bytes());
        CHECK(printed(value_of(keel::from_bytes<Thing>(types, converted))) == text);
        things::forget_all();
    }
}

TEST_CASE_METHOD(no_leaks, "a long chain goes to text and back on a small stack") {
    std::size_t length = 0;
    on_a_small_stack([&] {
        Level chain;
        for (int index = 0; index < 10'000; ++index) {
            const Level next = std::exchange(chain, keel::make<Node>());
            chain->children.assign(next ? 1 : 0, next);
        }
        const std::string text = keel::to_json(types, chain).value();
        length = all_in(keel::from_json<Level>(types, text).value()).size();
    });
    CHECK(length == 10'000);
}

TEST_CASE_METHOD(no_leaks, "branches that add wired crates under different parents merge in git") {
    const text_folder folder;
    const auto git = [&](const std::string& arguments) {
        const std::string command =
            "git -C \"" + folder.path.string() + "\" --git-dir=.git --work-tree=. " +
            "-c user.name=keel -c user.email=keel@example.invalid -c commit.gpgsign=false "
            "-c core.autocrlf=false -c core.hooksPath=none " +
            arguments + " > \"" + (folder.path / "log").string() + "\" 2>&1";
        return std::system(command.c_str()) == 0; // NOLINT(bugprone-command-processor)
    };
    if (!git("init -q")) {
        SKIP("there is no git");
    }
    // Each case is a file, so that one merge does them all.
    const char* const wanted = std::getenv("KEEL_MERGES");
    const std::uint32_t count =
        wanted != nullptr ? static_cast<std::uint32_t>(std::stoul(wanted)) : 60;
    std::vector<std::array<std::string, 3>> texts(count);
    std::vector<std::array<outline, 3>> outlines(count);
    for (std::uint32_t seed = 0; seed < count; ++seed) {
        things::dice random{seed};
        const std::size_t size = 2 + random.below(6);
        Level base = make_tree(random, static_cast<int>(size));
        const std::size_t hub = random.below(size);
        for (std::size_t round = random.below(4); round != 0;
             --round) { // earlier work, already merged
            const Nodes old = all_in(base);
            const Level from = random.pick(old);
            wire(from, random.pick(old), "old" + std::to_string(round));
            add_crate(random, random.pick(old), old[hub], "old crate " + std::to_string(round));
            base = loaded(printed(base));
        }
        texts[seed][0] = printed(base);
        outlines[seed][0] = outline_of(base);
        const std::size_t total = all_in(base).size();
        std::size_t parent = random.below(total);
        for (std::size_t side = 1; side < 3; ++side) {
            const Level branch = loaded(texts[seed][0]);
            const Nodes old = all_in(branch);
            add_crate(random, old[parent], old[hub], side == 1 ? "ours" : "theirs");
            texts[seed][side] = printed(seed % 2 == 0 ? branch : reloaded(branch, types));
            outlines[seed][side] = outline_of(branch);
            parent = (parent + 1 + random.below(total - 1)) % total;
        }
    }
    const auto commit = [&](std::size_t side) {
        for (std::uint32_t seed = 0; seed < count; ++seed) {
            folder.write(std::to_string(seed) + ".json", texts[seed][side]);
        }
        return git("add \"*.json\"") && git("commit -q -m edit");
    };
    REQUIRE((commit(0) && git("branch theirs") && commit(1) && git("branch ours") &&
             git("checkout -q theirs") && commit(2)));
    const bool is_merged = git("merge -q --no-edit --ff ours");
    INFO(folder.read("log"));
    CHECK(is_merged);

    for (std::uint32_t seed = 0; seed < count; ++seed) {
        const std::string text = folder.read(std::to_string(seed) + ".json");
        CAPTURE(seed, text);
        const Level level = loaded(text);
        outline merged = outline_of(level);
        CHECK(outline_of(loaded(printed(level))) == merged);
        // Without what one branch added, it is the other, in the same order.
        for (const auto& [side, other] : {std::pair{1U, "theirs"}, std::pair{2U, "ours"}}) {
            outline rest = merged;
            const auto is_others = [name = other](const std::string& each) {
                return contains(each, name);
            };
            std::erase_if(rest, [&](const auto& each) { return is_others(each.first); });
            for (auto& each : rest) {
                std::erase_if(each.second, is_others);
            }
            CHECK(rest == outlines[seed][side]);
        }
    }
}
