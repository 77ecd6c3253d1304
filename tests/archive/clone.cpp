#include "support/no_leaks.hpp"
#include "support/saving.hpp"
#include "support/small_stack.hpp"
#include "support/things.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace {

using keel::errc;
using keel::make;
using keel::ref;
using support::no_leaks;
using support::refused;
using support::value_of;

class Node;

struct Note {
    std::vector<Note> replies;
};

struct NodeData {
    std::string name;
    std::vector<ref<Node>> children;
    keel::weak<Node> watched;
    keel::shared_array<float> mesh;
    keel::shared_array<ref<Node>> team;
    Note note;
};

class Node : public keel::object<Node, NodeData> {
public:
    keel::signal<> touched;
    int loads = 0;
    int pokes = 0;
    const Node* poked_with = nullptr;

    void on_loaded() override { ++loads; }

    void poke(const Node* with) {
        ++pokes;
        poked_with = with;
    }

    friend constexpr auto describe(keel::tag<Node>) {
        return keel::members(keel::member<&Node::touched>(), keel::member<&Node::poke>(),
                             keel::member<&Node::pokes>().transient(), keel::rest_transient);
    }
};

struct Device {
    int textures = 0;
};

class Texture : public keel::object<Texture, Node> {
public:
    explicit Texture(Device& device) { ++device.textures; }

    friend constexpr auto describe(keel::tag<Texture>) {
        return keel::constructor([](Device& device) { return Texture(device); });
    }
};

class Unlisted : public keel::object<Unlisted, Node> {};

struct LinkData {
    ref<class Link> next;
};
class Link : public keel::object<Link, LinkData> {};

/// While `makes_lid` is set, its constructor makes a child and keeps a plain pointer to it.
class Chest : public keel::object<Chest, Node> {
public:
    static inline bool makes_lid = true;
    const Node* lid = nullptr;

    Chest() {
        if (makes_lid) {
            lid = children.emplace_back(make<Node>()).get();
        }
    }

    friend constexpr auto describe(keel::tag<Chest>) { return keel::rest_transient; }
};

const keel::catalog& types() {
    static const keel::catalog catalog{keel::registry<Texture, Link, Chest>{}};
    return catalog;
}

template <class T>
T copy_of(const T& original) {
    return value_of(keel::clone(types(), original));
}

class branch : public no_leaks {
public:
    ref<Node> outside = make<Node>();
    ref<Node> root = make<Node>();
    ref<Node> child = root->children.emplace_back(make<Node>());
};

TEST_CASE_METHOD(branch, "handles among the cloned objects point into the copy") {
    child->name = "child";
    child->watched = root;
    root->children.push_back(child);
    child->children = {root};

    const ref<Node> copy = copy_of(root);
    const ref<Node> inner = copy->children.at(0);
    CHECK(alive() == 5);
    CHECK((copy != root && inner != child && inner->name == "child"));
    CHECK(copy->children.at(1) == inner);
    CHECK(inner->watched.lock() == copy);
    CHECK(inner->children.at(0) == copy);
    child->children.clear();
    inner->children.clear();
}

TEST_CASE_METHOD(branch, "a weak handle that leads out of a clone leads to the same object") {
    outside = make<Unlisted>();
    root->watched = child->watched = outside;
    const ref<Node> copy = copy_of(root);
    CHECK(copy->watched.lock() == outside);
    CHECK(copy->children[0]->watched.lock() == outside);
    CHECK(outside.use_count() == 1);
    CHECK(outside->loads == 0);

    outside.reset();
    CHECK(!copy_of(root)->watched.lock());
}

TEST_CASE_METHOD(branch, "a clone has the wires from its objects, and not those from outside") {
    keel::wire<&Node::touched, &Node::poke>(*root, *child, outside).once();
    keel::wire<&Node::touched, &Node::poke>(*root, *outside, child);
    keel::wire<&Node::touched, &Node::poke>(*outside, *root, outside);

    const ref<Node> copy = copy_of(root);
    const ref<Node> inner = copy->children[0];
    copy->touched();
    copy->touched();
    CHECK((inner->pokes == 1 && inner->poked_with == outside.get()));
    CHECK((outside->pokes == 2 && outside->poked_with == inner.get()));
    CHECK(child->pokes == 0);

    outside->touched();
    CHECK((root->pokes == 1 && copy->pokes == 0));
}

TEST_CASE_METHOD(branch, "a wire to a class that is not in the catalog cannot be cloned") {
    outside = make<Unlisted>();
    keel::wire<&Node::touched, &Node::poke>(*root, *outside, child);
    CHECK(refused(keel::clone(types(), root), errc::unregistered_class, "Unlisted"));
    CHECK(alive() == 3);
}

TEST_CASE_METHOD(branch, "a clone shares an array, unless its elements hold handles") {
    root->team = child->team = {make<Node>()};
    root->mesh = {1, 2};
    child->mesh = {3};
    root->team[0]->mesh = root->mesh;
    root->team[0]->team = {make<Node>()};

    const ref<Node> copy = copy_of(root);
    CHECK(copy->mesh.data() == root->mesh.data());
    CHECK(copy->children[0]->mesh.data() == child->mesh.data());
    CHECK(copy->team[0]->mesh.data() == root->mesh.data());
    CHECK(copy->team[0] != root->team[0]);
    CHECK(copy->team.data() == copy->children[0]->team.data());
    CHECK((support::bytes_of(copy, types()) == support::bytes_of(root, types())));
}

TEST_CASE_METHOD(branch, "a clone's transient fields start afresh, and its hooks run once") {
    root->pokes = 3;
    const ref<Node> copy = copy_of(root);
    CHECK(copy->pokes == 0);
    CHECK((copy->loads == 1 && copy->children[0]->loads == 1 && root->loads == 0));
}

TEST_CASE_METHOD(branch, "any value can be cloned") {
    const std::vector<ref<Node>> copies = copy_of(std::vector<ref<Node>>{child, root, nullptr});
    CHECK((copies[0] != child && copies[1]->children[0] == copies[0] && !copies[2]));
    CHECK(copy_of(std::string{"text"}) == "text");
}

TEST_CASE_METHOD(branch, "a clone takes a context and a nesting limit, and may fail whole") {
    Device device;
    child->children = {root, make<Texture>(device)};
    child->watched = outside;
    outside->children = {make<Node>()};
    CHECK(refused(keel::clone(types(), root), errc::cannot_create, "Device"));
    CHECK(alive() == 5);
    CHECK(outside->children.size() == 1);

    child->children.erase(child->children.begin());
    CHECK(support::succeeded(keel::clone(types(), root, {.context = device})));
    CHECK(device.textures == 2);

    child->children = {make<Unlisted>()};
    CHECK(refused(keel::clone(types(), root), errc::unregistered_class, "Unlisted"));

    outside->note.replies.emplace_back().replies.emplace_back();
    CHECK(refused(keel::clone(types(), outside, {.nesting = 2}), errc::limit_exceeded, "Note"));
}

TEST_CASE_METHOD(no_leaks, "a chain of a million is cloned on a small stack") {
    constexpr std::size_t length = 1'000'000;
    std::size_t copied = 0;
    support::on_a_small_stack([&] {
        ref<Link> head;
        for (std::size_t count = 0; count < length; ++count) {
            const ref<Link> link = make<Link>();
            link->next = std::exchange(head, link);
        }
        head = keel::clone(types(), head).value();
        for (const Link* link = head.get(); link != nullptr; link = link->next.get()) {
            ++copied;
        }
    });
    CHECK(copied == length);
}

TEST_CASE_METHOD(no_leaks, "clones of random graphs save as the same bytes") {
    const keel::catalog known{keel::registry<things::Oddity>{}};
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        things::dice random{seed};
        things::make_graph(random, 1 + random.below(40));
        const std::vector roots{random.pick(things::all), random.pick(things::all)};
        const auto copies = value_of(keel::clone(known, roots));
        CHECK(copies[0] != roots[0]);
        CHECK((support::bytes_of(copies, known) == support::bytes_of(roots, known)));

        const auto plan = value_of(keel::make_prototype(known, roots[0]));
        const keel::byte_buffer cloned =
            support::bytes_of(value_of(keel::clone(known, roots[0])), known);
        CHECK((support::bytes_of(value_of(plan.spawn()), known) == cloned));
        CHECK((support::bytes_of(value_of(plan.spawn()), known) == cloned));
        things::forget_all();
    }
}

template <class T>
keel::prototype<T> plan_of(const ref<T>& original) {
    return value_of(keel::make_prototype(types(), original));
}

TEST_CASE_METHOD(branch, "a prototype spawns the graph as it was, and does not keep it alive") {
    child->name = "child";
    child->watched = root;
    root->children.push_back(child);
    root->mesh = {1, 2};
    root->team = child->team = {make<Node>()};
    const float* const mesh = root->mesh.data();
    const keel::prototype<Node> plan = plan_of(root);
    child->name = "changed";
    root = child = nullptr;
    CHECK(alive() == 1);

    const ref<Node> first = value_of(plan.spawn());
    const ref<Node> second = value_of(plan.spawn());
    CHECK(alive() == 7);
    for (const ref<Node>& copy : {first, second}) {
        const ref<Node> inner = copy->children.at(0);
        CHECK((inner->name == "child" && copy->children.at(1) == inner));
        CHECK((inner->watched.lock() == copy && inner->loads == 1 && copy->loads == 1));
        CHECK((copy->mesh.data() == mesh && copy->team.data() == inner->team.data()));
    }
}

TEST_CASE_METHOD(branch, "a spawn leads to the objects outside for as long as they live") {
    child->watched = outside;
    keel::wire<&Node::touched, &Node::poke>(*root, *outside, child);
    keel::wire<&Node::touched, &Node::poke>(*root, *child, outside);
    const keel::prototype<Node> plan = plan_of(root);
    CHECK(outside.use_count() == 1);

    const ref<Node> early = value_of(plan.spawn());
    early->touched();
    CHECK(early->children[0]->watched.lock() == outside);
    CHECK((outside->poked_with == early->children[0].get() && outside->loads == 0));
    CHECK(early->children[0]->poked_with == outside.get());

    outside.reset();
    const ref<Node> late = value_of(plan.spawn());
    CHECK(late->children[0]->watched == keel::weak<Node>{});
    CHECK(keel::wires_from(*late).size() == 1);
}

TEST_CASE_METHOD(branch, "a spawn uses the prototype's options, or its own, and may fail whole") {
    Device first;
    Device second;
    child->children = {make<Texture>(first), root};
    child->note.replies.emplace_back().replies.emplace_back();
    const keel::prototype<Node> plan =
        value_of(keel::make_prototype(types(), root, {.context = first}));
    CHECK(refused(plan_of(root).spawn(), errc::cannot_create, "Device"));
    for (const keel::limits& tight :
         {keel::limits{.nesting = 2}, keel::limits{.size = 50}, keel::limits{.memory = 700}}) {
        const keel::prototype_options options{.context = second, .limits = tight};
        CHECK(refused(plan.spawn(options), errc::limit_exceeded, ""));
        CHECK(refused(keel::make_prototype(types(), root, options), errc::limit_exceeded, ""));
    }
    CHECK(alive() == 4);

    second.textures = 0;
    value_of(plan.spawn())->children[0]->children.clear();
    CHECK((first.textures == 2 && second.textures == 0));
    value_of(plan.spawn({.context = second}))->children[0]->children.clear();
    CHECK((first.textures == 2 && second.textures == 1));

    child->children = {make<Unlisted>()};
    CHECK(refused(keel::make_prototype(types(), root), errc::unregistered_class, "Unlisted"));
}

TEST_CASE_METHOD(branch, "a prototype shares its catalog, and fails while a class has parted") {
    keel::prototype<Node> plan;
    CHECK((!plan && refused(plan.spawn(), errc::bad_value, "empty")));
    CHECK(!value_of(plan_of(ref<Node>{}).spawn()));

    plan = value_of(keel::make_prototype(keel::catalog{types()}, root));
    CHECK(value_of(plan.spawn())->children.size() == 1);

    keel::catalog host;
    support::require_success(host.join(types()));
    plan = value_of(keel::make_prototype(host, root));
    CHECK(plan.spawn());
    host.part(types());
    CHECK(refused(plan.spawn(), errc::unregistered_class, "Node"));
    support::require_success(host.join(types()));
    CHECK(plan.spawn());
}

/// A later release's Chest, which is no Node.
class LaterChest : public keel::object<LaterChest> {
    friend constexpr auto describe(keel::tag<LaterChest>) { return keel::named("Chest"); }
};

TEST_CASE_METHOD(no_leaks, "a spawn fails if a kept class has come back with other bases") {
    keel::catalog host{keel::registry<Node>{}};
    const keel::prototype<Node> plan = value_of(keel::make_prototype(
        host, value_of(keel::from_bytes<ref<Node>>(host, support::bytes_of(make<Chest>(), types()),
                                                   {.unknown = keel::unknown::keep}))));
    CHECK(keel::kept_class_name(*value_of(plan.spawn())) == "Chest");
    support::require_success(host.join(keel::catalog{keel::registry<LaterChest>{}}));
    CHECK(refused(plan.spawn(), errc::wrong_type, "Node"));
}

TEST_CASE_METHOD(branch, "a spawn fills the children that a constructor makes this time") {
    // The file mentions the lid before the chest that makes it.
    const ref<Chest> chest = make<Chest>();
    chest->children[0]->name = "lid";
    chest->watched = outside;
    root->children = {chest->children[0], chest};
    const keel::prototype<Node> plan = plan_of(root);
    for (const bool makes_lid : {false, false, true, true, false, true}) {
        Chest::makes_lid = makes_lid;
        const ref<Node> copy = value_of(plan.spawn());
        const ref<Chest> inner = keel::cast<Chest>(copy->children.at(1));
        CHECK((inner->children == std::vector{copy->children[0]}));
        CHECK((inner->children[0]->name == "lid" && inner->watched.lock() == outside));
        CHECK(inner->lid == (makes_lid ? copy->children[0].get() : nullptr));
    }
}

} // namespace
