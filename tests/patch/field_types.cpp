#include "support/no_leaks.hpp"
#include "support/saving.hpp"

#include <keel/patch.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <forward_list>
#include <iterator>
#include <list>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace {

using support::refused;
using support::succeeded;
using support::value_of;

/// A set takes two of one time for equal.
struct Event {
    int time, kind;

    bool operator==(const Event&) const = default;
    bool operator<(const Event& other) const { return time < other.time; }
};

/// Counts how often any of its kind is moved.
struct MoveCounter {
    static inline std::size_t moves = 0;

    MoveCounter() = default;
    MoveCounter(const MoveCounter&) = default;
    MoveCounter(MoveCounter&&) noexcept { ++moves; }
    MoveCounter& operator=(const MoveCounter&) = default;
    MoveCounter& operator=(MoveCounter&&) noexcept {
        ++moves;
        return *this;
    }
    ~MoveCounter() = default;
};

struct Row {
    int number = 0;
    int cached = 0;
    MoveCounter counter;
    std::string note = {};

    friend constexpr auto describe(keel::tag<Row>) {
        return keel::members(keel::member<&Row::number>(), keel::member<&Row::note>(),
                             keel::member<&Row::cached>().transient(), keel::rest_transient);
    }
};

/// It cannot be moved.
struct Job {
    int number = 0;
    std::atomic<bool> is_running{false};

    friend constexpr auto describe(keel::tag<Job>) {
        return keel::members(keel::member<&Job::number>(), keel::rest_transient);
    }
};

struct Chain {
    std::vector<Chain> links;
};

/// Its setter passes the layer on to its children.
class Group : public keel::object<Group> {
public:
    std::vector<keel::ref<Group>> children;
    int depth = 0;
    int highest = 100;
    keel::ref<Group> busy_with;

    [[nodiscard]] int layer() const { return layer_; }

    keel::result<void> set_layer(int wanted) {
        if (wanted > highest) {
            return keel::error{keel::errc::bad_value, "there is no such layer"};
        }
        layer_ = wanted;
        for (const keel::ref<Group>& each : children) {
            each->depth = wanted;
        }
        return {};
    }

    friend constexpr auto describe(keel::tag<Group>) {
        return keel::members(keel::member<&Group::children>(), keel::member<&Group::depth>(),
                             keel::property<&Group::layer, &Group::set_layer>("layer"),
                             keel::member<&Group::busy_with>().transient(), keel::rest_transient);
    }

private:
    int layer_ = 0;
};

class grouped : public support::no_leaks {
public:
    keel::catalog types{keel::registry<Group>{}};
    keel::ref<Group> root = keel::make<Group>();

    [[nodiscard]] keel::snapshot snapshot() const {
        return value_of(keel::take_snapshot(types, root));
    }
};

} // namespace

TEST_CASE("A multiset is restored although it takes different keys for equal") {
    std::multiset<Event> events{{1, 1}, {1, 2}};
    const std::multiset<Event> expected = events;
    const keel::snapshot before = value_of(keel::take_snapshot({}, events));
    SECTION("one is to be erased") {
        events.insert({1, 3});
    }
    SECTION("one is to be inserted") {
        events.erase(events.begin());
    }
    REQUIRE(succeeded(keel::restore(before, events)));
    CHECK(events == expected);
}

TEST_CASE("A list whose elements cannot be moved changes its length") {
    std::deque<Job> jobs(2);
    jobs[1].number = 7;
    const keel::snapshot before = value_of(keel::take_snapshot({}, jobs));
    jobs.pop_front();
    REQUIRE(succeeded(keel::restore(before, jobs)));
    REQUIRE(jobs.size() == 2);
    CHECK(jobs[1].number == 7);
}

TEMPLATE_TEST_CASE("Many edits of a list, and their rollback, move each element only a few times",
                   "", std::vector<Row>, std::list<Row>, std::forward_list<Row>) {
    constexpr int count = 600;
    std::vector<Row> rows;
    rows.reserve(count);
    for (int number = 0; number < count; ++number) {
        rows.push_back({number, number, {}});
    }
    const keel::catalog types{keel::registry<Group>{}};
    std::pair<TestType, keel::ref<Group>> root{{rows.begin(), rows.end()}, keel::make<Group>()};
    const auto snapshot = [&] { return value_of(keel::take_snapshot(types, root)); };
    REQUIRE(succeeded(root.second->set_layer(50)));
    const keel::snapshot before = snapshot();
    std::erase_if(rows, [](const Row& each) { return each.number % 3 == 0; });
    rows.insert(rows.begin() + 1, 100, Row{-1, 0, {}});
    for (std::size_t index = 400; index < rows.size(); index += 2) {
        rows[index].number += count;
    }
    root.first.assign(rows.begin(), rows.end());
    REQUIRE(succeeded(root.second->set_layer(0)));
    const keel::snapshot after = snapshot();

    root.second->highest = 10;
    MoveCounter::moves = 0;
    CHECK(refused(keel::restore(before, root), keel::errc::bad_value, "layer"));
    CHECK(MoveCounter::moves < std::size_t{40} * count);
    CHECK(snapshot().fingerprint() == after.fingerprint());

    root.second->highest = 100;
    MoveCounter::moves = 0;
    REQUIRE(succeeded(keel::restore(before, root)));
    CHECK(MoveCounter::moves < std::size_t{20} * count);
    CHECK(snapshot().fingerprint() == before.fingerprint());
    CHECK(std::next(root.first.begin(), 302)->cached == 302);
}

TEST_CASE_METHOD(grouped, "A rollback brings back the transient members of erased elements") {
    const std::size_t count = GENERATE(1U, 100U);
    std::tuple<std::vector<Row>, std::map<int, Row>, std::optional<Row>, keel::ref<Group>> all;
    auto& [list, map, maybe, group] = all;
    group = root;
    REQUIRE(succeeded(group->set_layer(50)));
    list.resize(200);
    const keel::snapshot before = value_of(keel::take_snapshot(types, all));
    list.insert(list.begin(), count, Row{1, 7, {}});
    map[1].cached = 8;
    maybe = Row{1, 9, {}};
    REQUIRE(succeeded(group->set_layer(0)));
    group->highest = 10;
    CHECK(refused(keel::restore(before, all), keel::errc::bad_value, "layer"));
    REQUIRE(list.size() == 200 + count);
    CHECK((list[count - 1].cached == 7 && list[count].cached == 0));
    CHECK(map.at(1).cached == 8);
    CHECK((maybe && maybe->cached == 9));
}

TEST_CASE("A patch of a long list of numbers has only the edits, unless most have changed") {
    const keel::catalog types;
    std::vector<std::uint16_t> original(1001);
    std::iota(original.begin(), original.end(), std::uint16_t{0});
    const auto lines_for = [&](auto edit) {
        std::vector<std::uint16_t> numbers = original;
        const keel::snapshot before = value_of(keel::take_snapshot(types, numbers));
        edit(numbers);
        const keel::patch change = value_of(keel::diff(before, numbers));
        std::vector<std::uint16_t> copy = original;
        REQUIRE(succeeded(keel::apply(types, change, copy, {.stale = keel::stale::refuse})));
        CHECK(copy == numbers);
        REQUIRE(succeeded(keel::apply(types, change.inverse(), copy)));
        CHECK(copy == original);
        return std::ranges::count(change.text(), '\n');
    };
    CHECK(lines_for([](auto& list) { list[0] = list[501] = list[1000] = 0x5000; }) == 3);
    CHECK(lines_for([](auto& list) { list[1000] += 0x100; }) == 1);
    CHECK(lines_for([](auto& list) { std::rotate(list.begin(), list.begin() + 1, list.end()); }) ==
          2);
    CHECK(lines_for([](auto& list) { list.erase(list.begin() + 7, list.begin() + 107); }) == 100);
    CHECK(lines_for([](auto& list) { std::ranges::fill(list, 0x5000); }) == 1);
}

TEST_CASE_METHOD(grouped, "A restored member is not lost to the setter of its object's owner") {
    const keel::ref<Group> child = root->children.emplace_back(keel::make<Group>());
    child->depth = 7;
    const keel::snapshot before = snapshot();
    REQUIRE(succeeded(root->set_layer(3)));
    REQUIRE(succeeded(keel::restore(before, root)));
    CHECK(child->depth == 7);
}

TEST_CASE_METHOD(grouped, "A patch that is applied twice does not double a repeated handle") {
    const keel::snapshot before = snapshot();
    root->children.assign(2, keel::make<Group>());
    const keel::patch change = value_of(keel::diff(before, root));
    REQUIRE(succeeded(keel::apply(types, change, root)));
    CHECK(root->children.size() == 2);
}

TEST_CASE_METHOD(grouped, "A removal follows its object to the right one of a map's equal keys") {
    const keel::ref<Group> leaving = root->children.emplace_back(keel::make<Group>());
    std::multimap<int, keel::ref<Group>> groups{{1, root}};
    const keel::snapshot before = value_of(keel::take_snapshot(types, groups));
    root->children.clear();
    const keel::patch removal = value_of(keel::diff(before, groups));
    groups.emplace(1, leaving);
    REQUIRE(succeeded(keel::apply(types, removal, groups)));
    CHECK(groups == decltype(groups){{1, root}, {1, nullptr}});
}

TEST_CASE_METHOD(grouped, "An object that keeps itself alive leaves the graph whole") {
    const keel::snapshot before = snapshot();
    Group& leaving = *root->children.emplace_back(keel::make<Group>());
    leaving.children = {keel::make<Group>()};
    leaving.busy_with = root->children[0];
    REQUIRE(succeeded(keel::restore(before, root)));
    CHECK(leaving.children.size() == 1);
    const keel::ref<Group> last = std::move(leaving.busy_with);
}

TEST_CASE("The limits of a diff apply to its later snapshot") {
    Chain chain;
    const keel::snapshot before = value_of(keel::take_snapshot({}, chain));
    Chain* last = &chain;
    for (int depth = 1; depth < 10; ++depth) {
        last = &last->links.emplace_back();
    }
    const keel::snapshot after = value_of(keel::take_snapshot({}, chain));
    for (const keel::limits& each :
         {keel::limits{.nesting = 9}, keel::limits{.size = 20}, keel::limits{.memory = 5}}) {
        CHECK(refused(keel::diff(before, chain, {.limits = each}), keel::errc::limit_exceeded,
                      "limit"));
        CHECK(refused(keel::diff(before, after, {.limits = each}), keel::errc::limit_exceeded,
                      "limit"));
    }
    CHECK(succeeded(keel::diff(before, after, {.limits = {.nesting = 10}})));
}
