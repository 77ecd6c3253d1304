#include "open_plugin.hpp"

#include <keel/object.hpp>

#include <catch2/catch_test_macros.hpp>

namespace {

using namespace game;

// The plugin has its own of each, under the same names.
class Hidden : public keel::facet<Hidden> {};
class Secret : public keel::object<Secret, Node, Hidden> {};

} // namespace

TEST_CASE("a plugin's copy of a type is at another address, and equal") {
    const OpenPlugin plugin;
    const keel::ref<Node> light = plugin->make_light();
    CHECK(&keel::type_of(*light) != &keel::type_of<Light>());
    CHECK(keel::type_of(*light) == keel::type_of<Light>());
    CHECK(keel::type_of(*light).is_a(keel::type_of<Glowing>()));
    CHECK(keel::is_exactly<Light>(light));
    CHECK(!keel::is_exactly<Node>(light));
}

TEST_CASE("the host casts a Light that a plugin made") {
    const OpenPlugin plugin;
    const keel::ref<Node> light = plugin->make_light();
    CHECK(keel::cast<Light>(light.get()) == light.get());
    CHECK(keel::cast<Mesh>(light.get()) == nullptr);
    CHECK(keel::cast<Solid>(light.get()) == nullptr);

    const keel::ref<Glowing> glowing = keel::cast<Glowing>(light);
    REQUIRE(glowing);
    CHECK(glowing->brightness() == 60);
    CHECK(keel::cast<Node>(glowing.get()) == light.get());
}

TEST_CASE("a plugin casts a Light that the host made") {
    const OpenPlugin plugin;
    const keel::ref<Light> light = keel::make<Light>();
    const Casts casts = plugin->cast(light.get());
    CHECK(casts.light == light.get());
    CHECK(casts.mesh == nullptr);
    CHECK(casts.glowing == static_cast<Glowing*>(light.get()));
    CHECK(casts.solid == nullptr);
    CHECK(plugin->node_of(light.get()) == light.get());
}

TEST_CASE("classes of one name in the unnamed namespaces of host and plugin stay distinct") {
    const OpenPlugin plugin;
    const keel::ref<Node> ours = keel::make<Secret>();
    const keel::ref<Node> theirs = plugin->make_secret();
    REQUIRE(keel::type_of(*ours).qualified_name() == keel::type_of(*theirs).qualified_name());
    CHECK(keel::type_of(*ours) != keel::type_of(*theirs));

    CHECK(keel::is<Secret>(ours));
    CHECK(keel::is<Hidden>(ours));
    CHECK(!keel::is<Secret>(theirs));
    CHECK(!keel::is<Hidden>(theirs));

    CHECK(plugin->is_secret(*theirs));
    CHECK(plugin->is_hidden(*theirs));
    CHECK(!plugin->is_secret(*ours));
    CHECK(!plugin->is_hidden(*ours));
}

TEST_CASE("the host frees a plugin's object, and the plugin's weak handle expires") {
    const OpenPlugin plugin;
    keel::ref<Node> light = plugin->make_light();
    keel::weak<Node> observer = plugin->observe(light);
    CHECK(observer.lock().get() == light.get());
    CHECK(plugin->live_objects() == 1);

    light.reset();
    CHECK(!plugin->lock(observer));
    CHECK(plugin->live_objects() == 0);
    CHECK(keel::live_objects() == 0);
}

TEST_CASE("a plugin frees the host's object, and the host's weak handle expires") {
    const OpenPlugin plugin;
    keel::ref<Node> light = keel::make<Light>();
    keel::weak<Node> observer = light;
    CHECK(plugin->lock(observer).get() == light.get());
    CHECK(keel::live_objects() == 1);

    plugin->release(light);
    CHECK(observer.expired());
    plugin->release(observer);
    CHECK(keel::live_objects() == 0);
    CHECK(plugin->live_objects() == 0);
}

TEST_CASE("a weak handle outlives the plugin that made it and its object") {
    keel::weak<Node> observer;
    {
        const OpenPlugin plugin;
        const keel::ref<Node> light = plugin->make_light();
        observer = plugin->observe(light);
        REQUIRE(!observer.expired());
    }
    CHECK(!plugin_is_in_memory());
    CHECK(!observer.lock());
}

TEST_CASE("a long chain of the host's and a plugin's objects is freed from either side") {
    const OpenPlugin plugin;
    const auto make_chain = [&] {
        keel::ref<Node> head;
        for (int link = 0; link < 100'000; ++link) {
            const keel::ref<Node> next = link % 2 == 0 ? plugin->make_light() : keel::make<Node>();
            next->children.push_back(head);
            head = next;
        }
        return head;
    };
    make_chain().reset();
    keel::ref<Node> chain = make_chain();
    plugin->release(chain);
    CHECK(keel::live_objects() == 0);
    CHECK(plugin->live_objects() == 0);
}
