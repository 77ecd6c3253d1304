// Values inside one object that both sides have changed.

#include "level.hpp"

#include <bitset>
#include <chrono>

namespace merge_tests {
namespace {

using numbers = std::vector<int>;

/// The merged list, or nothing if there is a clash.
std::optional<numbers> merge_tiles(const numbers& base, const numbers& ours,
                                   const numbers& theirs) {
    const auto with = [](const numbers& tiles) {
        return house([&](const level& own) { own["door"].tiles = tiles; });
    };
    if (!value_of(try_merge(with(base), with(ours), with(theirs))).clashes.empty()) {
        CHECK(contains(clashing_merge(with(base), with(ours), with(theirs)).report, "door.tiles"));
        return std::nullopt;
    }
    return level::of(clean_merge(with(base), with(ours), with(theirs)))["door"].tiles;
}

using node_edit = std::function<void(Node&)>;

edit of_door(const node_edit& change) {
    return [change](const level& own) { change(own["door"]); };
}

keel::ref<Node> merge_door(const node_edit& base, const node_edit& ours, const node_edit& theirs) {
    return merge_edits(house(of_door(base)), of_door(ours), of_door(theirs)).get("door");
}

std::string door_clash(const node_edit& base, const node_edit& ours, const node_edit& theirs) {
    return clash_edits(house(of_door(base)), of_door(ours), of_door(theirs)).report;
}

} // namespace

TEST_CASE("plain lists are aligned with the base") {
    CHECK(merge_tiles({5, 1, 3}, {5, 1, 3, 9}, {5, 1, 3, 7}) == numbers{5, 1, 3, 7, 9});
    CHECK(merge_tiles({5, 1, 3}, {8, 5, 1, 3}, {5, 1, 4}) == numbers{8, 5, 1, 4});
    CHECK(merge_tiles({5, 1, 3}, {1, 3}, {5, 1}) == numbers{1});
    CHECK(merge_tiles({5, 1, 3}, {6, 1, 3}, {5, 2, 3}) == numbers{6, 2, 3});
    CHECK(merge_tiles({0, 1, 0, 0}, {0, 0, 1, 0}, {0, 1, 0, 5}) == numbers{0, 0, 1, 5});
    CHECK(merge_tiles({0, 0, 0, 0}, {7, 0, 0, 0}, {0, 0, 7, 0}) == numbers{7, 0, 7, 0});
    CHECK(merge_tiles({1, 9}, {1, 3, 7, 9}, {1, 3, 5, 9}) == numbers{1, 3, 5, 7, 9});
    CHECK(merge_tiles({4, 3, 2, 1}, {3, 2, 1, 4}, {4, 3, 8, 2, 1}) == numbers{3, 8, 2, 1, 4});
}

TEST_CASE("a plain list clashes if its changes overlap or are ambiguous") {
    CHECK(!merge_tiles({5, 1, 3}, {5, 2, 3}, {5, 4, 3}));
    CHECK(!merge_tiles({5, 1, 3}, {5, 3}, {5, 4, 3}));
    CHECK(!merge_tiles({0, 0, 0}, {0, 0}, {0, 7, 0}));
    CHECK(!merge_tiles({5, 1, 3}, {5, 7, 8, 3}, {5, 3}));
    CHECK(!merge_tiles({4, 3, 2, 1}, {3, 2, 1, 4}, {3, 2, 1}));
    CHECK(!merge_tiles({5, 4, 3, 2, 1}, {4, 3, 5, 2, 1}, {4, 3, 2, 1, 5}));
    CHECK(!merge_tiles({9}, {9, 1, 0, 0}, {9, 2, 0, 0}));
    CHECK(!merge_tiles({5, 1, 3}, {7, 5, 1, 3}, {5, 1, 3, 7}));
}

TEST_CASE("an edit follows its element in a list of structs") {
    const auto base = [](Node& door) { door.stacks = {{"axe", 1, 5}, {"nail", 20, 1}}; };
    const auto count_nails = [](Node& door) { door.stacks[1].count = 30; };
    const keel::ref<Node> merged = merge_door(
        base, [](Node& door) { door.stacks = {{"nail", 20, 2}, {"rope", 3, 4}}; }, count_nails);
    REQUIRE(merged->stacks.size() == 2);
    CHECK(merged->stacks[0].count == 30);
    CHECK(merged->stacks[0].weight == 2);
    CHECK(merged->stacks[1].count == 3);
    CHECK(contains(door_clash(
                       base, [](Node& door) { door.stacks.pop_back(); }, count_nails),
                   "door.stacks[1]: ours removes it"));
}

TEST_CASE("sets and maps merge by their keys") {
    const auto base = [](Node& door) {
        door.tags = {"b", "d"};
        door.stock = {{"gold", 1}, {"iron", 2}, {"wood", 3}};
    };
    const std::string file = house(of_door(base));
    const edit ours = of_door([](Node& door) {
        door.tags = {"a", "b", "c", "e"};
        door.stock = {{"clay", 4}, {"gold", 5}, {"wood", 3}};
    });
    const edit theirs = of_door([](Node& door) {
        door.tags.insert({"aa", "e"});
        door.stock.insert({"ash", 6});
        door.stock["wood"] = 7;
    });
    const std::string merged = clean_merge(file, edited(file, ours), edited(file, theirs));
    CHECK(level::of(merged)["door"].tags == std::set<std::string>{"a", "aa", "b", "c", "e"});
    CHECK(merged == edited(edited(file, ours), theirs));
    CHECK(door_clash(
              base, [](Node& door) { door.stock.erase("gold"); },
              [](Node& door) { ++door.stock["gold"]; }) ==
          "door.stock[\"gold\"]: ours removes it, theirs has 2 (it was 1)\n");
}

TEST_CASE("variants and optionals merge inside one alternative") {
    const auto base = [](Node& door) {
        door.shape = Sphere{1, 1};
        door.goal = Point{};
    };
    const auto ours = [](Node& door) {
        std::get<Sphere>(door.shape).radius = 2;
        door.goal = Point{3, 0, 0};
    };
    const keel::ref<Node> merged = merge_door(base, ours, [](Node& door) {
        std::get<Sphere>(door.shape).mass = 4;
        door.goal = Point{0, 5, 0};
    });
    CHECK(std::get<Sphere>(merged->shape).radius * std::get<Sphere>(merged->shape).mass == 8);
    CHECK(merged->goal.value_or(Point{}).x * merged->goal.value_or(Point{}).y == 15);
    const std::string report = door_clash(base, ours, [](Node& door) {
        door.shape = 7;
        door.goal.reset();
    });
    CHECK(contains(report, "door.shape: ours has Sphere {radius: 2, mass: 1}, theirs has i32 7"));
    CHECK(contains(report, "door.goal: "));
}

TEST_CASE("shared arrays merge by their elements, and keep their sharing") {
    const auto share = [](const keel::shared_array<float>& heights) {
        return [heights](const level& own) { own["door"].heights = own["lamp"].heights = heights; };
    };
    const std::string base = house([&](const level& own) {
        share({1, 2, 3})(own);
        own["hall"].heights = {7};
        own["attic"].heights = own["cellar"].heights = {7};
    });
    const level merged = merge_edits(base, share({9, 2, 3}), share({1, 2, 8}));
    CHECK(std::ranges::equal(merged["door"].heights, std::vector<float>{9, 2, 8}));
    CHECK(merged["door"].heights.data() == merged["lamp"].heights.data());
    CHECK(merged["cellar"].heights.data() == merged["attic"].heights.data());
    CHECK(merged["hall"].heights.data() != merged["attic"].heights.data());
}

TEST_CASE("a value that pointers share merges as one value") {
    const std::string base = house([](const level& own) {
        own["lamp"].ball = own["door"].ball = std::make_shared<Sphere>(Sphere{1, 1});
        own["attic"].ball = own["cellar"].ball = std::make_shared<Sphere>(Sphere{1, 1});
    });
    const auto grow = [](const level& own) { own["lamp"].ball->radius = 2; };

    const level used = merge_edits(base, grow, [](const level& own) {
        own.add("hall", "crate").ball = own["door"].ball;
        own["door"].ball->mass = 3;
    });
    CHECK((used["crate"].ball == used["lamp"].ball && used["door"].ball == used["lamp"].ball));
    CHECK((used["crate"].ball->radius == 2 && used["crate"].ball->mass == 3));
    CHECK((used["attic"].ball == used["cellar"].ball && used["attic"].ball->radius == 1));

    const level parted = merge_edits(base, grow, [](const level& own) {
        own["cellar"].ball = std::make_shared<Sphere>(*own["cellar"].ball);
        own["hall"].ball = std::exchange(own["door"].ball, nullptr);
    });
    CHECK(parted["attic"].ball != parted["cellar"].ball);
    CHECK((parted["hall"].ball == parted["lamp"].ball && parted["door"].ball == nullptr));

    CHECK(
        contains(diff(base, edited(base, [](const level& own) { own["lamp"].ball->mass = 0.7F; })),
                 "door.ball: [{radius: 1, mass: 1}] -> [{radius: 1, mass: 0.7}]"));

    // The two values are equal, so only the sharing changes.
    const level repointed = merge_edits(
        base, [](const level& own) { own["door"].ball = own["attic"].ball; },
        [](const level& own) { own["attic"].ball->mass = 4; });
    CHECK(
        (repointed["door"].ball == repointed["cellar"].ball && repointed["lamp"].ball->mass == 1));

    const auto add_crate = [](const level& own) {
        own.add("hall", "crate").ball = std::make_shared<Sphere>(Sphere{5, 5});
    };
    const level twice = merge_edits(base, add_crate, [&](const level& own) {
        add_crate(own);
        grow(own);
    });
    CHECK(twice["crate"].ball->mass == 5);

    const level fewer = merge_edits(base, grow, [](const level& own) { own.take("door"); });
    CHECK((!fewer.has("door") && fewer["lamp"].ball->radius == 2));

    const clash found =
        clash_edits(base, grow, [](const level& own) { own["door"].ball->radius = 3; });
    CHECK(contains(found.report, ".ball.radius: ours has 2, theirs has 3 (it was 1)"));
    const level theirs = level::of(found.theirs);
    CHECK((theirs["lamp"].ball == theirs["door"].ball && theirs["lamp"].ball->radius == 3));
}

struct Progress {
    std::chrono::milliseconds played{};
    std::bitset<4> layers = {};
    std::filesystem::path script = {};
    std::shared_ptr<std::string> note = {};
};

TEST_CASE("times, bitsets, paths and pointers merge as the values that they are saved as") {
    using namespace std::chrono_literals;
    const auto text = [](const Progress& saved) { return value_of(keel::to_json({}, saved)); };
    const auto note = [](const char* words) { return std::make_shared<std::string>(words); };
    const std::string base = text({});
    CHECK(clean_merge(base, text({2s, 0b0001}), text({0s, 0b1000, "a/b.lua", note("hi")})) ==
          text({2s, 0b1001, "a/b.lua", note("hi")}));
    CHECK(clashing_merge(base, text({1s, 0, "a", note("hi")}), text({2s, 0, "b", note("yo")}))
              .report == "root.played.milliseconds: ours has 1000, theirs has 2000 (it was 0)\n"
                         "root.script: ours has \"a\", theirs has \"b\" (it was \"\")\n"
                         "root.note: ours has \"hi\", theirs has \"yo\"\n");
    const clash emptied =
        clashing_merge(text({.note = note("hi")}), base, text({.note = note("yo")}));
    CHECK((emptied.ours == base && emptied.theirs == text({.note = note("yo")})));
}

} // namespace merge_tests
