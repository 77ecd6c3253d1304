#include "support/no_leaks.hpp"
#include "support/saving.hpp"
#include "support/small_stack.hpp"

#include <keel/engine/leaks.hpp>
#include <keel/stream.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace {

using keel::any_object;
using keel::make;
using keel::ref;
using keel::weak;
using handle = ref<any_object>;

struct Pocket {
    int size = 0;
    handle item;
};

/// Its handle is reached only through its codec.
template <class Handle>
struct Sealed {
    Handle inside;

    [[nodiscard]] handle open() const {
        if constexpr (std::is_same_v<Handle, handle>) {
            return inside;
        } else {
            return inside.lock();
        }
    }

    friend constexpr auto describe(keel::tag<Sealed>) {
        return keel::members(keel::named(std::is_same_v<Handle, handle> ? "Strong" : "Weak"),
                             keel::codec([](const Sealed& from) { return from.open(); },
                                         [](const handle& from) { return Sealed{from}; }));
    }
};

struct Tree {
    keel::shared_array<Tree> left;
    keel::shared_array<Tree> right;
    handle item;
};

struct NodeData {
    std::vector<handle> children;
    std::map<std::string, handle> by_name;
    std::map<handle, int> scores;
    std::optional<handle> maybe;
    std::variant<int, Pocket> either;
    std::unique_ptr<Pocket> bag;
    Tree tree;
    Sealed<handle> sealed;
    Sealed<weak<any_object>> loosely_sealed;
    weak<any_object> parent;
};

class Node : public keel::object<Node, NodeData> {};

struct OwnedData {
    handle owner;
};

class Owned : public keel::facet<Owned, OwnedData> {};
class Door : public keel::object<Door, Owned> {};

class Safe : public keel::object<Safe> {
public:
    [[nodiscard]] handle treasure() const { return hidden; }
    void set_treasure(handle value) { hidden = std::move(value); }
    [[nodiscard]] handle guard() const { return watcher.lock(); }
    [[nodiscard]] handle room() const { return place; }
    [[nodiscard]] handle replica() const { return make<Safe>(); }
    void ignore(const handle&) {}

    handle hidden;
    weak<any_object> watcher;
    any_object* place = nullptr;
    std::map<int, std::vector<handle>> cache;
    std::variant<int, std::tuple<int, std::optional<handle>>> scratch;
    std::ostringstream notes;
    handle undescribed;

    friend constexpr auto describe(keel::tag<Safe>) {
        using keel::member;
        using keel::property;
        return keel::members(property<&Safe::treasure, &Safe::set_treasure>("treasure"),
                             property<&Safe::guard, &Safe::ignore>("guard"),
                             property<&Safe::room, &Safe::ignore>("room"),
                             property<&Safe::replica, &Safe::ignore>("replica"),
                             member<&Safe::cache>().transient(),
                             member<&Safe::scratch>().transient(),
                             member<&Safe::notes>().transient(), keel::rest_transient);
    }
};

struct tracking : support::no_leaks {
    ~tracking() {
        for (const keel::leak_report::live_object& each : tracker.report({}).objects) {
            const handle object = each.object.lock();
            if (Node* const left = keel::cast<Node>(object.get())) {
                static_cast<NodeData&>(*left) = {};
            } else if (Safe* const safe = keel::cast<Safe>(object.get())) {
                *safe = Safe{};
            } else if (Door* const door = keel::cast<Door>(object.get())) {
                door->owner = nullptr;
            }
        }
    }

    [[nodiscard]] std::string cycles() const {
        std::string paths;
        for (const keel::leak_report::cycle& each : tracker.report(types).cycles) {
            paths += (paths.empty() ? "" : "; ") + each.path;
        }
        return paths;
    }

    keel::catalog types{keel::registry<Node, Door, Safe>{}};
    keel::leak_tracker tracker;
    ref<Node> node = make<Node>();
};

TEST_CASE_METHOD(tracking, "a leak report counts objects by class and label, and prints cycles") {
    ref<Door> door = make<Door>();
    const std::vector<handle> others{make<Door>(), make<Door>()};
    keel::set_label(*door, "front\n\xFF");
    node->children = {door};
    door->owner = std::exchange(node, nullptr);
    door.reset();
    const keel::leak_report leaks = tracker.report(types);
    CHECK(leaks.text() == R"(4 live objects
  2 Door
  1 Door "front\x0A\xFF"
  1 Node
1 cycle
  Node.children[0] -> Door.owner -> Node  (Door "front\x0A\xFF")
)");
    keel::cast<Door>(leaks.cycles.at(0).objects.back().object.lock())->owner = nullptr;
    CHECK(leaks.objects[0].object.expired());
    CHECK(tracker.report(types).text() == "2 live objects\n  2 Door\n");
}

TEST_CASE_METHOD(tracking, "each tracker notes what is made or loaded while it lives") {
    const keel::leak_tracker inner;
    for (int index = 0; index < 1000; ++index) {
        static_cast<void>(make<Door>());
    }
    CHECK(inner.report(types).empty());
    const handle loaded = support::reloaded(handle{make<Door>()}, types);
    CHECK(inner.report(types).objects.at(0).object.lock() == loaded);
    CHECK(tracker.report(types).objects.size() == 2);
}

TEST_CASE_METHOD(tracking, "a cycle is found through every kind of field") {
    const auto path_after = [&](const std::function<void()>& link) {
        link();
        std::string found = cycles();
        static_cast<NodeData&>(*node) = {};
        return found;
    };
    CHECK(path_after([&] { node->children = {nullptr, node}; }) == "Node.children[1] -> Node");
    CHECK(path_after([&] { node->by_name["me"] = node; }) == "Node.by_name[\"me\"] -> Node");
    CHECK(path_after([&] { node->scores[node] = 1; }) == "Node.scores[Node] -> Node");
    CHECK(path_after([&] { node->maybe = node; }) == "Node.maybe -> Node");
    CHECK(path_after([&] { node->either = Pocket{1, node}; }) == "Node.either.item -> Node");
    CHECK(path_after([&] { node->bag = std::make_unique<Pocket>(Pocket{1, node}); }) ==
          "Node.bag.item -> Node");
    CHECK(path_after([&] { node->tree.left = {Tree{{}, {}, node}}; }) ==
          "Node.tree.left[0].item -> Node");
    CHECK(path_after([&] { node->sealed.inside = node; }) == "Node.sealed -> Node");
}

TEST_CASE_METHOD(tracking, "a cycle is found through properties and transient fields") {
    ref<Safe> safe = make<Safe>();
    safe->set_treasure(safe);
    safe->watcher = safe;
    safe->cache[3] = {safe};
    safe->scratch = std::tuple<int, std::optional<handle>>{1, safe};
    const std::string all = "Safe.treasure -> Safe; Safe.cache -> Safe; Safe.scratch -> Safe";
    CHECK(cycles() == all);
    safe.reset();
    CHECK(cycles() == all);
}

TEST_CASE_METHOD(tracking, "a cycle is found through kept fields") {
    const ref<Door> door = make<Door>();
    door->owner = node;
    node->children = {door};
    const keel::byte_buffer bytes = support::bytes_of(node, types);
    const keel::leak_tracker inner;
    const handle loaded =
        support::value_of(keel::from_bytes<handle>({}, bytes, {.unknown = keel::unknown::keep}));
    CHECK(inner.report({}).cycles.at(0).path == "Node.children[0] -> Door.owner -> Node");
    keel::discard_kept(*loaded);
}

TEST_CASE_METHOD(tracking, "no cycle passes a weak handle, or a getter or codec that locks one") {
    const ref<Safe> safe = make<Safe>();
    node->children = {safe, safe};
    node->parent = node;
    node->loosely_sealed.inside = node;
    safe->watcher = node;
    CHECK(cycles().empty());
    CHECK(tracker.report(types).objects.size() == 2);
}

TEST_CASE_METHOD(tracking, "no cycle passes a getter whose object is owned only by members") {
    const ref<Node> room = make<Node>();
    const ref<Safe> safe = make<Safe>();
    node->children = {safe};
    safe->place = node.get();
    room->children = {std::exchange(node, nullptr)};
    CHECK(cycles().empty());
}

TEST_CASE_METHOD(tracking, "objects behind a member that is not described are still listed") {
    ref<Safe> safe = make<Safe>();
    safe->undescribed = safe;
    safe.reset();
    CHECK(tracker.report(types).text() == "2 live objects\n  1 Node\n  1 Safe\n");
}

TEST_CASE_METHOD(tracking, "emptying the last field of each path leaves no cycle") {
    std::vector<ref<Node>> all{node, make<Node>(), make<Node>(), make<Node>()};
    for (const ref<Node>& each : all) {
        each->children.assign(all.begin(), all.end());
    }
    for (const keel::leak_report::cycle& each : tracker.report(types).cycles) {
        std::ranges::replace(keel::cast<Node>(each.objects.back().object.lock())->children,
                             each.objects.front().object.lock(), handle{});
    }
    CHECK(cycles().empty());
}

TEST_CASE_METHOD(tracking, "a shared array is searched once, however many paths lead to it") {
    node->tree.item = node;
    for (int level = 0; level < 60; ++level) {
        const keel::shared_array<Tree> below{node->tree};
        node->tree = {below, below, nullptr};
    }
    CHECK(tracker.report(types).cycles.size() == 1);

    const keel::leak_tracker inner;
    const ref<Node> known = support::reloaded(node, types);
    const handle unknown = support::value_of(keel::from_bytes<handle>(
        {}, support::bytes_of(node, types), {.unknown = keel::unknown::keep}));
    CHECK(inner.report(types).cycles.size() == 2);
    keel::discard_kept(*unknown);
}

TEST_CASE_METHOD(tracking, "a ring of 100,000 is found on a small stack, and printed by its ends") {
    keel::leak_report leaks;
    support::on_a_small_stack([&] {
        const ref<Door> first = make<Door>();
        Door* last = first.get();
        for (int index = 1; index < 100'000; ++index) {
            last->owner = make<Door>();
            last = keel::cast<Door>(last->owner.get());
        }
        last->owner = first;
        leaks = tracker.report(types);
        last->owner = nullptr;
    });
    CHECK(leaks.objects.size() == 100'001);
    REQUIRE(leaks.cycles.size() == 1);
    CHECK(leaks.cycles[0].objects.size() == 32);
    CHECK(leaks.cycles[0].path.find("Door.owner -> (99968 more) -> Door.owner") !=
          std::string::npos);
}

} // namespace
