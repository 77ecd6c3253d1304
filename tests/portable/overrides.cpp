// Each kind of override, and instances in save games, streams and patches. The prefabs are golden
// files too.

#include "portable/golden.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace overridden {

struct Spot {
    float x = 0;
    float y = 0;

    bool operator==(const Spot&) const = default;
};

struct Skin {};

enum class Paint : std::uint8_t { bare, red };

class Wagon;
using wagon = keel::ref<Wagon>;

struct WagonData {
    std::int32_t weight = 1;
    std::uint64_t serial = 0;
    bool is_open = false;
    bool is_ready = false;
    std::string name;
    Paint paint = Paint::bare;
    Spot spot;
    std::optional<Spot> goal = Spot{};
    std::variant<std::int32_t, Spot> aim = Spot{};
    std::array<std::int16_t, 2> axles{};
    std::map<std::string, std::int32_t> stock;
    std::map<std::int32_t, Spot> seats;
    std::set<std::string> tags;
    keel::asset<Skin> skin;
    keel::weak<Wagon> beside;
    std::vector<keel::weak<Wagon>> watched;
    std::vector<wagon> parts;
};

class Wagon : public keel::object<Wagon, WagonData> {
public:
    keel::signal<> shaken;

    void load(std::int32_t more) { weight += more; }
    void on_loaded() override { is_ready = true; }

    friend constexpr auto describe(keel::tag<Wagon>) {
        return keel::members(keel::member<&Wagon::shaken>(), keel::member<&Wagon::load>());
    }
};

namespace {

using namespace portable;

const keel::catalog wagons{keel::registry<Wagon>{}};

wagon with_id(wagon object, const char* id) {
    keel::set_persistent_id(*object, id);
    return object;
}

wagon make_wagon(const char* id) {
    return with_id(keel::make<Wagon>(), id);
}

std::string ids_of(const std::vector<wagon>& parts) {
    std::string ids;
    for (const wagon& part : parts) {
        ids += std::string{keel::persistent_id(*part)} + ";";
    }
    return ids;
}

wagon make_prefab() {
    wagon made = make_wagon("wagon");
    made->parts = {make_wagon("wheel"), make_wagon("boot"), make_wagon("lid \"1\""),
                   make_wagon("horn"), make_wagon("axle")};
    made->spot = {1, 2};
    made->stock = {{"gold", 1}, {"tin", 2}, {"salt", 3}};
    made->seats = {{-1, {3, 4}}};
    made->tags = {"old", "dry"};
    made->watched = {made->parts[0], made->parts[4], made->parts[0]};
    keel::wire<&Wagon::shaken, &Wagon::load>(*made->parts[0], *made, 10);
    keel::wire<&Wagon::shaken, &Wagon::load>(*made->parts[0], *made, 100);
    return made;
}

/// A cache whose prefabs come from golden files.
class project {
public:
    project() { add("wagon.keel", make_prefab()); }

    /// Mounts golden/<name>, which `root` must reproduce, as the file `key`.
    void add(const char* name, const wagon& root, const char* key = nullptr) {
        const auto saved = value_of(keel::to_bytes(wagons, root, {.ids = keel::ids::all}));
        keel::memory_folder files;
        require_success(files.write(key != nullptr ? key : name, reproduced_bytes(name, saved)));
        assets.mount(std::move(files));
    }

    wagon instantiate(const char* key, const char* id) {
        return with_id(value_of(keel::instantiate<Wagon>(assets, key)), id);
    }

    std::vector<wagon> reproduced(const char* stem, const wagon& root) {
        return reproduced_forms(stem, root, wagons, {.context = assets});
    }

    keel::asset_cache assets{wagons};
};

PORTABLE_TEST("overrides of values are saved by their places") {
    project files;
    const wagon built = files.instantiate("wagon.keel", "first");
    built->serial = 0xFFFFFFFFFFFFFFFE;
    built->is_open = true;
    built->name = "mail";
    built->paint = Paint::red;
    built->spot.y = 0.5F;
    built->goal->x = 6;
    std::get<Spot>(built->aim).y = 7;
    built->axles[1] = -8;
    built->stock = {{"gold", 9}, {"salt", 3}, {"a \"b\" \\", 4}};
    built->seats[-1].x = 5;
    built->tags = {"old", "wet"};
    built->skin = keel::asset<Skin>{"oak.png"};
    built->parts[2]->goal.reset();
    built->parts[2]->aim = 3;
    require_success(keel::pin(wagons, *built, "weight"));

    for (const wagon& loaded : files.reproduced("override_values", built)) {
        expect(loaded->serial == built->serial && loaded->is_open && loaded->name == "mail");
        expect(loaded->paint == Paint::red && loaded->skin.key() == "oak.png");
        expect(loaded->spot == Spot{1, 0.5F} && loaded->goal == Spot{6, 0});
        expect(loaded->aim == built->aim && loaded->axles == built->axles);
        expect(loaded->stock == built->stock && loaded->seats == built->seats);
        expect(loaded->tags == built->tags);
        expect(!loaded->parts.at(2)->goal && loaded->parts.at(2)->aim == built->parts[2]->aim);
        expect(value_of(keel::source_of(wagons, *loaded, "weight")).is_override());
    }
}

PORTABLE_TEST("overrides insert, remove and move objects, handles and wires") {
    project files;
    const wagon built = files.instantiate("wagon.keel", "first");
    const std::vector<wagon> old = built->parts;
    built->parts = {make_wagon("bell"), old[0], old[2],
                    make_wagon("lamp"), old[4], make_wagon("hook")};
    old[2]->parts = {old[3]};
    old[2]->beside = built;
    built->watched.pop_back();
    keel::set_persistent_id(*old[4], "rear");
    keel::wires_from(*old[0]).at(1).link.disconnect();

    for (const wagon& loaded : files.reproduced("override_objects", built)) {
        expect(ids_of(loaded->parts) == "bell;first/wheel;first/lid \"1\";lamp;rear;hook;");
        const Wagon& lid = *loaded->parts.at(2);
        expect(ids_of(lid.parts) == "first/horn;" && lid.beside.lock() == loaded);
        expect(loaded->watched.size() == 2 && loaded->watched.at(0).lock() == loaded->parts[1]);
        expect(loaded->watched.at(1).lock() == loaded->parts.at(4));
        loaded->parts[1]->shaken();
        expect(loaded->weight == 11);
    }
}

PORTABLE_TEST("an object that became a prefab keeps its ids") {
    const auto folder = scratch_folder("made_prefab");
    keel::asset_cache assets{wagons};
    assets.mount(value_of(keel::folder::open(folder)));
    const wagon built = make_prefab();
    require_success(keel::make_prefab(assets, *built, "wagon.keel"));
    built->beside = built->parts[1];

    project files;
    for (const wagon& loaded : files.reproduced("instance_prefix", built)) {
        expect(ids_of(loaded->parts) == "wheel;boot;lid \"1\";horn;axle;");
        expect(loaded->beside.lock() == loaded->parts.at(1));
    }
}

/// Adds a variant of the wagon, and level.keel with two instances of that. In the level's second
/// release, one of them is gone and the other has moved.
void add_level(project& files, bool is_updated) {
    const wagon red = files.instantiate("wagon.keel", "red");
    red->paint = Paint::red;
    files.add("wagon_variant.keel", red);

    const wagon level = make_wagon("level");
    level->parts = {files.instantiate("wagon_variant.keel", "north"),
                    files.instantiate("wagon_variant.keel", "south")};
    if (is_updated) {
        level->parts.pop_back();
        level->parts[0]->spot.x = 40;
    }
    files.add(is_updated ? "level_updated.keel" : "level.keel", level, "level.keel");
}

wagon play(project& files) {
    wagon game = files.instantiate("level.keel", "game");
    game->parts[0]->parts[1]->is_open = true;
    game->parts[1]->weight = 30;
    return game;
}

void expect_played(const Wagon& game) {
    expect(keel::prefab_of(game) == "level.keel");
    const Wagon& north = *game.parts.at(0);
    expect(north.paint == Paint::red && north.parts.at(1)->is_open && north.is_ready);
    expect(keel::persistent_id(*north.parts[1]) == "game/north/red/boot");
}

/// The stored save game, as the updated level makes it. Its change to `south` is an orphan.
wagon load_with_orphan(project& updated) {
    keel::load_report report;
    wagon game = value_of(keel::from_bytes<wagon>(wagons, golden_bytes("save_game.keel", {}),
                                                  {.report = &report, .context = updated.assets}));
    expect(!report.empty() && game->parts.size() == 1);
    return game;
}

/// The orphan applies again when `game` is loaded with the level's first release.
void expect_orphan(const wagon& game) {
    project first;
    add_level(first, false);
    const auto saved = value_of(keel::to_bytes(wagons, game));
    const wagon back = value_of(keel::from_bytes<wagon>(wagons, saved, {.context = first.assets}));
    expect(back->parts.size() == 2 && back->parts.at(1)->weight == 30);
}

PORTABLE_TEST("a save game of nested prefabs loads, gains an update, and keeps its orphans") {
    project first;
    add_level(first, false);
    for (const wagon& game : first.reproduced("save_game", play(first))) {
        expect_played(*game);
        expect(game->parts[0]->spot == Spot{1, 2} && game->parts.at(1)->weight == 30);
    }

    project updated;
    add_level(updated, true);
    const wagon game = load_with_orphan(updated);
    game->parts[0]->name = "played on";
    for (const wagon& loaded : updated.reproduced("orphans", game)) {
        expect_played(*loaded);
        expect(loaded->parts[0]->spot == Spot{40, 2} && loaded->parts[0]->name == "played on");
        expect_orphan(loaded);
    }
}

PORTABLE_TEST("a stream and a patch carry an instance with its prefab, pins and orphans") {
    project updated;
    add_level(updated, true);
    const wagon game = load_with_orphan(updated);
    require_success(keel::pin(wagons, *game, "weight"));
    const auto expect_whole = [](const wagon& copy) {
        expect_played(*copy);
        expect(copy->parts[0]->spot == Spot{40, 2});
        expect(value_of(keel::source_of(wagons, *copy, "weight")).is_override());
        expect(!value_of(keel::source_of(wagons, *copy, "is_ready")).is_override());
        expect_orphan(copy);
    };

    keel::memory_pipe sent;
    require_success(keel::writer{wagons, sent}.write(game));
    keel::memory_pipe arrived;
    require_success(arrived.write(golden_bytes("stream_instance.keel", sent.bytes())));
    expect_whole(value_of(keel::reader{wagons, arrived}.read<wagon>()));

    std::vector<wagon> games;
    const keel::snapshot empty = value_of(keel::take_snapshot(wagons, games));
    const keel::patch made = value_of(keel::diff(empty, std::vector{game}));
    const keel::patch stored = value_of(only_read<keel::patch>("patch_instance.keel", made));
    require_success(keel::apply(wagons, stored, games));
    expect_whole(games.at(0));
}

} // namespace
} // namespace overridden
