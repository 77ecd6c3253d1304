#include "open_plugin.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>

namespace {

using namespace game;

using host_types = keel::registry<Light, Mesh>;

keel::result<keel::ref<Node>> load_laser_level(const keel::catalog& types) {
    return keel::load<keel::ref<Node>>(types, LASER_FILE);
}

/// Whether `level` saves to the bytes that a program with Laser built in wrote.
bool saves_as_built_in(const keel::catalog& types, const keel::ref<Node>& level) {
    std::ostringstream file;
    file << std::ifstream{LASER_FILE, std::ios::binary}.rdbuf();
    return std::ranges::equal(*keel::to_bytes(types, level), file.str(), {}, {},
                              [](char byte) { return static_cast<std::byte>(byte); });
}

void check_has_laser(const keel::catalog& types) {
    CHECK(types.create<Glowing>("Laser").value()->brightness() == 5);
    CHECK(saves_as_built_in(types, load_laser_level(types).value()));
}

void check_lacks_laser(const keel::catalog& types) {
    REQUIRE(types.find("Laser") == nullptr);
    CHECK(types.classes().size() == host_types::size);
    CHECK(types.create("Laser").error().code() == keel::errc::unregistered_class);
    CHECK(keel::is<Light>(types.create("Light").value()));

    const keel::error refusal = load_laser_level(types).error();
    CHECK(refusal.code() == keel::errc::unregistered_class);
    CHECK(refusal.message().find("Laser") != std::string::npos);
    CHECK(keel::live_objects() == 0);
}

} // namespace

TEST_CASE("a host without Laser saves a plugin's to the same bytes as a program that has it") {
    const OpenPlugin plugin;
    keel::catalog types{host_types{}};
    const keel::ref<Node> level = plugin->make_laser_level();
    CHECK(keel::to_bytes(types, level).error().code() == keel::errc::unregistered_class);

    REQUIRE(types.join(plugin->types()));
    CHECK(saves_as_built_in(types, level));
}

TEST_CASE("a host without Laser loads one through a plugin's catalog") {
    const OpenPlugin plugin;
    keel::catalog types{host_types{}};
    REQUIRE(types.join(plugin->types()));

    const keel::ref<Node> level = load_laser_level(types).value();
    const keel::ref<Light> laser = keel::cast<Light>(level->children.at(0));
    REQUIRE(laser);
    CHECK(keel::type_of(*laser).name() == "Laser");
    CHECK(laser->name == "cutter");
    CHECK(laser->brightness() == 900);
    CHECK(laser->parent.lock().get() == level.get());
    CHECK(saves_as_built_in(types, level));
}

TEST_CASE("a host without Laser wires one by name, saves and loads the wires, and unloads it") {
    keel::catalog types{host_types{}};
    const auto mesh = keel::make<Mesh>();
    keel::connection link;
    {
        const OpenPlugin plugin;
        REQUIRE(types.join(plugin->types()));
        const keel::ref<Node> level = plugin->make_laser_level();
        Node& laser = *level->children.at(0);
        level->children.emplace_back(mesh);
        link =
            keel::wire(types, *mesh, "struck", laser, "tune", keel::from_signal, "steady").value();
        REQUIRE(keel::wire(types, laser, "overheated", *mesh, "warm"));

        const auto loaded =
            keel::from_bytes<keel::ref<Node>>(types, keel::to_bytes(types, level).value()).value();
        const keel::ref<Mesh> loaded_mesh = keel::cast<Mesh>(loaded->children.at(1));
        loaded_mesh->struck(0.5F);
        CHECK(keel::get(types, *loaded, "children[0].watts").value() == 450);
        CHECK(keel::get(types, *loaded, "children[0].beam").value().text() == "steady");
        CHECK(keel::fire(types, *loaded->children[0], "overheated", 30));
        CHECK(loaded_mesh->heat == 30);
    }
    CHECK(!plugin_is_in_memory());
    mesh->struck(1);
    CHECK(!link.connected());
    CHECK(keel::wires_to(*mesh).empty());
}

TEST_CASE("a plugin is joined, used, parted and unloaded three times") {
    keel::catalog types{host_types{}};
    for (int round = 0; round < 3; ++round) {
        {
            const OpenPlugin plugin;
            REQUIRE(types.join(plugin->types()));
            check_has_laser(types);
            types.part(plugin->types());
            check_lacks_laser(types);
            CHECK(plugin->live_objects() == 0);
            CHECK(plugin_is_in_memory());
        }
        REQUIRE(!plugin_is_in_memory());
        check_lacks_laser(types);
    }
}

TEST_CASE("a prototype of a plugin's class lets the plugin unload, and then gives an error") {
    keel::catalog types{host_types{}};
    keel::prototype<Node> laser_level;
    const keel::prototype<Light> light = keel::make_prototype(types, keel::make<Light>()).value();
    {
        const OpenPlugin plugin;
        REQUIRE(types.join(plugin->types()));
        laser_level = keel::make_prototype(types, plugin->make_laser_level()).value();
        CHECK(saves_as_built_in(types, laser_level.spawn().value()));
    }
    REQUIRE(!plugin_is_in_memory());
    CHECK(laser_level.spawn().error().code() == keel::errc::unregistered_class);

    // The plugin may have been built again, with other fields.
    const OpenPlugin again;
    REQUIRE(types.join(again->types()));
    CHECK(laser_level.spawn().error().code() == keel::errc::unregistered_class);
    CHECK(light.spawn());
}

TEST_CASE("a plugin that is just unloaded leaves the catalog, three times") {
    keel::catalog types{host_types{}};
    for (int round = 0; round < 3; ++round) {
        {
            const OpenPlugin plugin;
            REQUIRE(types.join(plugin->types()));
            check_has_laser(types);
        }
        REQUIRE(!plugin_is_in_memory());
        check_lacks_laser(types);
    }
}

TEST_CASE("the host's classes, loaded while a plugin with the same ones was joined, outlive it") {
    keel::catalog types{host_types{}};
    keel::ref<Node> level;
    {
        const OpenPlugin plugin;
        REQUIRE(types.join(plugin->types()));
        level = load_laser_level(types).value();
        level->children = {types.create<Node>("Light").value()};
    }
    CHECK(!plugin_is_in_memory());
    CHECK(keel::cast<Glowing>(level->children.at(0))->brightness() == 60);
    CHECK(keel::to_bytes(types, level));
}

TEST_CASE("a plugin that was built in another mode cannot join") {
    void* const library = dlopen(HEADER_ONLY_PLUGIN_FILE, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(library != nullptr);
    const auto plugin_types =
        reinterpret_cast<keel::catalog* (*)()>(dlsym(library, "plugin_types"));
    keel::catalog types{host_types{}};
    const keel::result<void> joined = types.join(*plugin_types());
    REQUIRE(!joined);
    CHECK(joined.error().code() == keel::errc::name_clash);
    CHECK(joined.error().message().starts_with("a catalog built header-only"));
    CHECK(types.find("Laser") == nullptr);
    dlclose(library);
}
