#pragma once

#include "support/assets.hpp"
#include "support/no_leaks.hpp"
#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Two files that use each other: a hall with a lever, and a cellar with a door.

namespace support::castle {

class Thing;
struct ThingData {
    std::string name;
    std::vector<keel::ref<Thing>> children;
    keel::weak<Thing> watched;
};

class Thing : public keel::object<Thing, ThingData> {};

enum class Pace { slow, fast };

class Door : public keel::object<Door, Thing> {
public:
    void open(double by) { angle += by; }
    void slam(Pace how, const std::string& noise) { heard = how == Pace::fast ? noise : "hush"; }

    double angle = 0;
    std::string heard;

    friend constexpr auto describe(keel::tag<Door>) {
        return keel::members(keel::member<&Door::open>(), keel::member<&Door::slam>(),
                             keel::member<&Door::angle>(), keel::member<&Door::heard>());
    }
};

class Gate : public keel::object<Gate, Door> {};

class Lever : public keel::object<Lever, Thing> {
public:
    keel::signal<double> pulled;
    keel::link<Door> door;
    std::vector<keel::link<Thing>> others;

    friend constexpr auto describe(keel::tag<Lever>) {
        return keel::members(keel::member<&Lever::pulled>(), keel::member<&Lever::door>(),
                             keel::member<&Lever::others>());
    }
};

const keel::catalog& types();

/// A fixture: both files are placed, and nothing joins them yet.
class two_rooms : public no_leaks {
public:
    two_rooms() {
        start();
        hall->children = {keel::make<Lever>()};
        cellar->children = {keel::make<Door>()};
        keel::set_persistent_id(lever(), "lever");
        keel::set_persistent_id(door(), "door");
        require_success(assets->place("hall.keel", hall));
        require_success(assets->place("cellar.keel", cellar));
    }

    /// Replaces the cache.
    void start(keel::cache_options options = {}) {
        assets.emplace(types(), std::move(options));
        assets->mount(files);
    }

    static Lever& lever_in(const keel::ref<Thing>& room) {
        return *keel::cast<Lever>(room->children[0]);
    }

    static Door& door_in(const keel::ref<Thing>& room) {
        return *keel::cast<Door>(room->children[0]);
    }

    [[nodiscard]] Lever& lever() const { return lever_in(hall); }
    [[nodiscard]] Door& door() const { return door_in(cellar); }
    [[nodiscard]] keel::link<Door> door_link() const { return {*assets, "cellar.keel", door()}; }

    void store(const std::string& key, const keel::ref<Thing>& root) const {
        files->put(key, text_of(bytes_of(root, types())));
    }

    /// Loads a file and places it.
    keel::ref<Thing> enter(const std::string& key) {
        keel::ref<Thing> root = value_of(keel::from_bytes<keel::ref<Thing>>(
            types(), value_of(assets->sources().read(key)), {.context = *assets}));
        require_success(assets->place(key, root));
        return root;
    }

    /// Saves both files and unloads them.
    void leave() {
        store("hall.keel", hall);
        store("cellar.keel", cellar);
        hall.reset();
        cellar.reset();
    }

    /// Pulls the lever, and gives how far that has moved the door.
    [[nodiscard]] double pull() const {
        const double before = door().angle;
        lever().pulled(1.0);
        return door().angle - before;
    }

    const std::shared_ptr<shelf> files = std::make_shared<shelf>();
    std::optional<keel::asset_cache> assets;
    keel::ref<Thing> hall = keel::make<Thing>();
    keel::ref<Thing> cellar = keel::make<Thing>();
};

} // namespace support::castle
