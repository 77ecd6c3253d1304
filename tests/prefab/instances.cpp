// Making, saving, copying and editing instances.

#include "prefab/studio.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <thread>
#include <utility>

namespace {

using namespace studio;
using support::contains;
using support::refused;
using support::require_success;
using support::value_of;

/// A project with a crate, which has a lid and a lock, and a level with one instance of that.
struct warehouse : project {
    warehouse() {
        const node prefab = make_node("crate", {make_node("lid"), make_node("lock")});
        prefab->stock["gold"].count = 3;
        prefab->stock["iron"].count = 4;
        prefab->tags = {"wood"};
        prefab->goal = Vec3{1, 2, 3};
        prefab->shape = Sphere{2};
        prefab->mesh = {1, 2, 3};
        prefab->children[0]->target = prefab;
        keel::wire<&Node::clicked, &Node::hurt>(*prefab->children[1], *prefab, 1);
        save("crate.keel", prefab);
        crate = instantiate("crate.keel");
        keel::set_persistent_id(*crate, "one");
        level = make_node("level", {crate});
    }

    [[nodiscard]] std::string text() const { return value_of(keel::to_json(types(), level)); }

    node crate;
    node level;
};

/// It keeps its context, to load something later.
class Loader : public keel::object<Loader> {
public:
    explicit Loader(keel::load_context given) : context(std::move(given)) {}

    keel::load_context context;
    keel::shared_array<float> mesh = {1, 2, 3};

    [[maybe_unused]] friend constexpr auto describe(keel::tag<Loader>) {
        return keel::members(
            keel::constructor([](const keel::load_context& given) { return Loader{given}; }),
            keel::member<&Loader::mesh>(), keel::rest_transient);
    }
};

} // namespace

TEST_CASE_METHOD(warehouse, "instances share their prefab's arrays until that changes") {
    const node second = instantiate("crate.keel");
    CHECK(second->mesh == crate->mesh);
    second->mesh = {4};
    CHECK(instantiate("crate.keel")->mesh == crate->mesh);
    CHECK(overrides_of(crate).empty());

    edit("crate.keel", [](const node& prefab) {
        prefab->mesh = {7, 8, 9};
        prefab->children[0]->mesh = {7, 8, 9};
    });
    const node third = instantiate("crate.keel");
    CHECK((third->mesh[0] == 7 && crate->mesh[0] == 7 && second->mesh[0] == 4));
    CHECK(third->mesh != third->children[0]->mesh);
    CHECK(instantiate("crate.keel")->children[0]->mesh == third->children[0]->mesh);
}

TEST_CASE("a constructor may keep the context that instantiate gives it") {
    const keel::catalog own_types{keel::registry<Loader>{}};
    const support::text_folder folder;
    keel::asset_cache assets{own_types};
    assets.mount(value_of(keel::folder::open(folder.path / ".")));
    require_success(keel::make_prefab(assets, *keel::make<Loader>(keel::load_context{}), "a.keel"));
    const keel::ref<Loader> made = value_of(keel::instantiate<Loader>(assets, "a.keel"));
    const keel::ref<Loader> later = value_of(keel::load<keel::ref<Loader>>(
        own_types, folder.path / "a.keel", {.context = made->context}));
    CHECK(later->mesh[2] == 3);
    CHECK(later->mesh.use_count() == 1);
}

TEST_CASE_METHOD(warehouse, "each override is one line, as small as its meaning") {
    crate->health = 50;
    crate->position.x = 0.1F;
    crate->corners[2] = 7;
    crate->stock["gold"].count = 9;
    crate->stock.erase("iron");
    crate->tags = {"old"};
    crate->goal->y = 5;
    std::get<Sphere>(crate->shape).radius = 4;
    crate->children[0]->color = Color::red;
    crate->children.back() = make_node("hat");

    const std::string saved = text();
    INFO(saved);
    for (const char* const line :
         {R"("$prefab": "crate.keel")", R"("health": 50)", R"("position.x": 0.1,)",
          R"("corners[2]": 7)", R"("stock[\"gold\"].count": 9)", R"("stock[-\"iron\"]": true)",
          R"("tags[+\"old\"]": true)", R"("tags[-\"wood\"]": true)", R"("goal.y": 5.0)",
          R"("shape<Sphere>.radius": 4.0)", R"("lid: color": "red")", R"("lock: $removed": true)",
          R"("children[end]": ["hat"])"}) {
        CHECK(contains(saved, line));
    }
    CHECK(!contains(saved, "position.y"));
    CHECK(state_of(reopened(level, "level.json")) == state_of(level));
    CHECK(state_of(reopened(level, "level.keel")) == state_of(level));
    CHECK(value_of(keel::to_json(types(), load("level.keel"))) == saved);
}

TEST_CASE_METHOD(warehouse, "overrides can be typed by hand") {
    folder.write("typed.json", R"({"root": "level", "objects": [
        {"$id": "level", "$class": "Node", "children": ["c"], "target": "c/lid"},
        {"$id": "c", "$prefab": "crate.keel", "speed": 2, "position": {"y": 0.1}, "goal": null,
         "path": [1, 2], "corners": [4, 5, 6], "shape.radius": 8, "stock[tin]": {"count": 1},
         "lid : target": "level", "lock: position": [1, 2, 3], "tags": []}]})");
    const node loaded = load("typed.json");
    const node own = loaded->children[0];
    CHECK(loaded->target.lock() == own->children[0]);
    CHECK((own->speed == 2 && own->position.y == 0.1F && !own->goal && own->tags.empty()));
    CHECK((own->path == std::vector{1, 2} && own->corners[1] == 5));
    CHECK(std::get<Sphere>(own->shape).radius == 8);
    CHECK((own->stock.size() == 3 && own->stock["tin"].count == 1));
    CHECK(own->children[0]->target.lock() == loaded);
    CHECK(own->children[1]->position.z == 3);

    const auto load_with = [&](const std::string& line) {
        folder.write("wrong.json",
                     R"({"root": "c", "objects": [{"$id": "c", "$prefab": "crate.keel",)"
                     "\n" +
                         line + "}]}");
        return try_load("wrong.json");
    };
    CHECK(refused(load_with(R"("health": "high")"), keel::errc::bad_value, "c.health (line 2)"));
    CHECK(refused(load_with(R"("health": 1e12)"), keel::errc::bad_value, "does not fit"));
    CHECK(refused(load_with(R"("position..x": 1)"), keel::errc::bad_path, "line 2"));
    CHECK(refused(load_with(R"("lid: $removed": false)"), keel::errc::bad_value, "only be true"));
}

TEST_CASE_METHOD(warehouse, "wires into, out of and inside an instance are saved") {
    const node lock = named(crate, "lock");
    keel::wires_from(*lock)[0].link.disconnect();
    keel::wire<&Node::clicked, &Node::hurt>(*lock, *level, 2);
    keel::wire<&Node::clicked, &Node::hurt>(*level, *lock, 3);
    CHECK(contains(text(), "lock: $unwire(clicked, $root, hurt)"));

    for (const node& each : {reopened(level), reopened(level, "level.keel")}) {
        named(each, "lock")->clicked();
        each->clicked();
        CHECK(named(each, "crate")->health == 10);
        CHECK(each->health == 8);
        CHECK(named(each, "lock")->health == 7);
    }
}

TEST_CASE_METHOD(warehouse, "a load without its cache or its prefab fails, unless it keeps them") {
    crate->health = 50;
    crate->color = Color::red;
    crate->children.push_back(make_node("hat"));
    level->target = crate->children[0];
    save("level.keel", level);
    const std::string saved = text();
    CHECK(refused(keel::load<node>(types(), folder.path / "level.keel"), keel::errc::cannot_create,
                  "{.context = assets}"));

    keel::asset_cache empty{types()};
    CHECK(refused(keel::load<node>(types(), folder.path / "level.keel", {.context = empty}),
                  keel::errc::file_not_found, "crate.keel"));
    for (const keel::load_context& context : {keel::load_context{}, keel::load_context{empty}}) {
        const node kept =
            value_of(keel::load<node>(types(), folder.path / "level.keel",
                                      {.unknown = keel::unknown::keep, .context = context}));
        CHECK(value_of(keel::to_json(types(), kept)) == saved);
        CHECK(state_of(reopened(kept, "again.keel")) == state_of(level));
    }
    const keel::document file = value_of(keel::document::load(folder.path / "level.keel"));
    CHECK(support::text_of(value_of(file.to_bytes())) == folder.read("level.keel"));
}

TEST_CASE_METHOD(warehouse, "a file without ids is no prefab") {
    require_success(keel::save(types(), keel::make<Node>(), folder.path / "bare.keel"));
    CHECK(refused(keel::instantiate(assets, "bare.keel"), keel::errc::bad_value, "keel::ids::all"));
    CHECK(refused(keel::instantiate<Spawner>(assets, "crate.keel"), keel::errc::wrong_type,
                  "Spawner"));
}

TEST_CASE_METHOD(warehouse, "an instance is reverted by place, by object or whole") {
    const std::string plain = state_of(level);
    const node lid = crate->children[0];
    crate->health = 1;
    crate->position = {1, 2, 3};
    crate->stock.erase("gold");
    lid->speed = 9;
    crate->children = {lid, make_node("hat")};
    CHECK(value_of(keel::overridden_paths(types(), *crate)) ==
          std::vector<std::string>{"health", "position.x", "position.y", "position.z", "stock",
                                   "children"});

    require_success(keel::revert(types(), *crate, "position.y"));
    CHECK((crate->position.x == 1 && crate->position.y == 0 && crate->health == 1));
    require_success(keel::revert(types(), *crate, "stock[\"gold\"]"));
    CHECK(crate->stock["gold"].count == 3);
    require_success(keel::revert(types(), *crate, "children"));
    CHECK(children_of(crate) == "lid lock");
    CHECK((crate->children[0] == lid && lid->speed == 9));
    require_success(keel::revert(types(), *lid));
    CHECK((lid->speed == 1 && crate->health == 1));
    require_success(keel::revert(types(), *crate));
    CHECK(state_of(level) == plain);
    CHECK(overrides_of(crate).empty());

    CHECK(refused(keel::revert(types(), *crate, "helth"), keel::errc::unknown_name, "health"));
    CHECK(refused(keel::revert(types(), *level), keel::errc::bad_value,
                  "has not come from a prefab"));
}

TEST_CASE_METHOD(warehouse, "reverting all can be undone and redone") {
    const std::string plain = state_of(level);
    const node lock = crate->children[1];
    crate->health = 50;
    crate->children.back() = make_node("hat");
    require_success(keel::pin(types(), *crate, "speed"));
    const std::string first = text();
    keel::history edits{types(), level};

    require_success(keel::revert(types(), *crate));
    require_success(edits.commit("Revert"));
    for (int turn = 0; turn < 2; ++turn) {
        CHECK(state_of(level) == plain);
        CHECK(overrides_of(crate).empty());
        require_success(edits.undo());
        CHECK(text() == first);
        require_success(edits.redo());
    }
}

TEST_CASE_METHOD(warehouse, "a pinned value stays when the prefab changes") {
    require_success(keel::pin(types(), *crate, "position"));
    require_success(keel::pin(types(), *crate, "children[0].health"));
    CHECK(contains(overrides_of(crate), "one/lid.health: 10 -> 10"));
    save("level.json", level);
    edit("crate.keel",
         [](const node& root) { root->position.y = 4, root->children[0]->health = 4; });
    for (const node& each : {level, load("level.json")}) {
        CHECK(named(each, "crate")->position.y == 0);
        CHECK(named(each, "lid")->health == 10);
    }
    require_success(keel::revert(types(), *crate, "position"));
    CHECK(crate->position.y == 4);
    CHECK(!contains(text(), "position."));
}

TEST_CASE_METHOD(warehouse, "a reload that adds an object takes no override for a hook's write") {
    crate->tags.insert("heavy");
    crate->children.emplace_back(instantiate("crate.keel"))->tags.insert("inner");
    edit("crate.keel", [](const node& root) { root->children.push_back(make_node("label")); });
    CHECK(contains(text(), R"(tags[+\"heavy\"])"));
    CHECK(state_of(reopened(level)) == state_of(level));
}

TEST_CASE_METHOD(warehouse, "a save refuses an instance that lies inside one of its own objects") {
    const node lid = crate->children[0];
    crate->children.erase(crate->children.begin());
    lid->held = crate;
    level->children = {lid};
    CHECK(refused(keel::to_bytes(types(), level), keel::errc::bad_value, "inside its own object"));
    require_success(keel::unpack(types(), *crate));
    CHECK(state_of(reopened(level)) == state_of(level));
}

TEST_CASE_METHOD(warehouse, "make_prefab replaces an existing prefab, whose instances follow") {
    const node box = make_node("box");
    require_success(keel::make_prefab(assets, *box, "crate.keel"));
    CHECK(crate->name == "box");
}

TEST_CASE_METHOD(project, "a made prefab may gain an id that its first instance's level has") {
    const bool is_lamp_first = GENERATE(false, true);
    const node shelf = make_node("shelf");
    const node lamp = make_node("lamp");
    node level = make_node("level", {is_lamp_first ? lamp : shelf, is_lamp_first ? shelf : lamp});
    require_success(keel::make_prefab(assets, *shelf, "shelf.keel"));
    const node reloaded = reopened(level);
    level = GENERATE(false, true) ? reloaded : level;
    const node own_lamp = named(level, "lamp");
    const bool has_history = GENERATE(false, true);
    keel::history edits{types(), has_history ? level : own_lamp};
    edit("shelf.keel", [](const node& root) { root->children = {make_node("lamp")}; });
    require_success(edits.commit("Nothing"));
    CHECK(edits.size() == 0);
    const node loaded = reopened(level);
    edit("shelf.keel", [](const node& root) { root->children[0]->health = 7; });
    CHECK(keel::persistent_id(*own_lamp) == "lamp");
    for (const node& each : {level, loaded}) {
        CHECK(named(each, "shelf")->children.at(0)->health == 7);
        CHECK(overrides_of(named(each, "shelf")).empty());
        CHECK(each->children[is_lamp_first ? 0 : 1]->health == 10);
    }
}

TEST_CASE_METHOD(warehouse, "make_prefab and apply_to_prefab change no id") {
    const node shelf = make_node("shelf", {crate, make_node("vase")});
    level->children = {shelf};
    crate->health = 5;
    shelf->target = level;
    require_success(keel::make_prefab(assets, *shelf, "shelf.json"));
    CHECK(keel::prefab_of(*shelf) == "shelf.json");
    CHECK(!contains(text(), "vase"));
    CHECK(contains(folder.read("shelf.json"), R"("$prefab": "crate.keel")"));

    const node other = level->children.emplace_back(instantiate("shelf.json"));
    other->children.push_back(make_node("book", {instantiate("crate.keel")}));
    require_success(keel::apply_to_prefab(assets, *other));
    CHECK(overrides_of(other).empty());
    CHECK(children_of(shelf) == "crate vase book");
    edit("crate.keel", [](const node& root) {
        root->speed = 3;
        root->mesh = {};
    });
    CHECK(named(other->children[2], "crate")->speed == 3);

    const node loaded = reopened(level);
    CHECK(state_of(loaded) == state_of(level));
    CHECK(value_of(keel::find_object<Node>(types(), loaded, "one/lid")) == named(loaded, "lid"));
    CHECK(value_of(keel::find_object<Node>(types(), loaded, "book")) ==
          loaded->children[1]->children[2]);
}

TEST_CASE_METHOD(warehouse, "what apply_to_prefab and unpack do to the graph can be undone") {
    const node other = level->children.emplace_back(instantiate("crate.keel"));
    crate->health = 50;
    const std::string first = text();
    keel::history edits{types(), level};
    require_success(keel::apply_to_prefab(assets, *crate));
    require_success(edits.commit("Apply"));
    CHECK(other->health == 50);
    require_success(keel::unpack(types(), *crate));
    require_success(edits.commit("Unpack", *crate));
    CHECK(keel::prefab_of(*crate).empty());

    require_success(edits.undo());
    CHECK(keel::prefab_of(*crate) == "crate.keel");
    require_success(edits.undo());
    CHECK(other->health == 10);
    CHECK(text() == first);
}

TEST_CASE_METHOD(warehouse, "unpacking leaves the nested instances as instances") {
    crate->health = 5;
    save("level.keel", level);
    const node outer = instantiate("level.keel");
    const std::string id{keel::persistent_id(*named(outer, "lid"))};
    require_success(keel::unpack(types(), *outer));
    CHECK(keel::prefab_of(*outer->children[0]) == "crate.keel");
    CHECK(overrides_of(outer->children[0]).ends_with("/one.health: 10 -> 5\n"));
    CHECK(keel::persistent_id(*named(reopened(outer), "lid")) == id);

    const node flat = instantiate("level.keel");
    require_success(keel::unpack(types(), *flat, {.nested = true}));
    CHECK(!contains(value_of(keel::to_json(types(), flat)), "$prefab"));
}

TEST_CASE_METHOD(warehouse, "a clone or a spawn of an instance is an instance") {
    crate->health = 50;
    crate->children.back() = make_node("hat");
    const keel::prototype<Node> plan = value_of(keel::make_prototype(types(), crate));
    level->children = {crate, value_of(keel::clone(types(), crate)), value_of(plan.spawn())};
    edit("crate.keel", [](const node& root) { root->children[0]->speed = 4; });
    for (const node& root : {level, reopened(level)}) {
        for (const node& each : root->children) {
            CHECK(keel::prefab_of(*each) == "crate.keel");
            CHECK((each->health == 50 && named(each, "lid")->speed == 4));
            CHECK(children_of(each) == "lid hat");
        }
    }
    CHECK(!contains(text(), "lid: "));
}

TEST_CASE_METHOD(warehouse, "a level that is loaded twice keeps both its instances") {
    crate->children[0]->health = 4;
    save("level.keel", level);
    const node world = make_node("world", {load("level.keel"), load("level.keel")});
    const node again = reopened(world);
    CHECK(!contains(folder.read("reopened.json"), "$removed"));
    edit("crate.keel", [](const node& root) { root->children[0]->speed = 4; });
    for (const node& each : again->children) {
        CHECK((named(each, "lid")->speed == 4 && named(each, "lid")->health == 4));
    }
}

TEST_CASE_METHOD(warehouse, "snapshots and patches carry instances") {
    crate->health = 50;
    const keel::snapshot before = value_of(keel::take_snapshot(types(), level));
    std::string from_snapshot;
    std::thread{[&] { from_snapshot = keel::to_json(types(), before).value(); }}.join();
    CHECK(from_snapshot == text());
    const keel::save_options baked{.prefabs = keel::prefabs::baked};
    CHECK(value_of(keel::to_bytes(types(), before, baked)) ==
          value_of(keel::to_bytes(types(), level, baked)));

    level->children.clear();
    crate = {};
    const keel::byte_buffer sent =
        value_of(keel::to_bytes(types(), value_of(keel::diff(before, level)).inverse()));
    require_success(
        keel::apply(types(), value_of(keel::from_bytes<keel::patch>(types(), sent)), level));
    CHECK(text() == from_snapshot);
    edit("crate.keel", [](const node& root) { root->speed = 4; });
    CHECK(level->children[0]->speed == 4);
}

TEST_CASE_METHOD(warehouse, "load_into changes the overrides of living instances") {
    const node lid = crate->children[0];
    lid->health = 3;
    save("level.json", level);
    folder.write("level.json",
                 support::edited(folder.read("level.json"), "health\": 3", "speed\": 6"));
    require_success(
        keel::load_json_into(types(), level, folder.path / "level.json", {.context = assets}));
    CHECK((named(level, "lid") == lid && lid->health == 10 && lid->speed == 6));
    CHECK(overrides_of(crate) == "one/lid.speed: 1 -> 6\n");
}

TEST_CASE_METHOD(warehouse, "a stream carries instances, which follow the reader's prefabs") {
    crate->children[0]->health = 3;
    keel::memory_pipe pipe;
    keel::writer out{types(), pipe, {.track_changes = true}};
    keel::asset_cache theirs{types()};
    theirs.mount(value_of(keel::folder::open(folder.path / ".")));
    keel::reader in{types(), pipe, {.context = theirs}};
    const node prefab = load("crate.keel");
    prefab->speed = 8;
    save("crate.keel", prefab);

    require_success(out.write(level));
    const node received = value_of(in.read<node>());
    CHECK(named(received, "crate")->speed == 8);
    CHECK(overrides_of(received->children[0]) == "one/lid.health: 10 -> 3\n");

    crate->health = 2;
    out.resend_changes();
    require_success(out.write(0));
    require_success(in.read<int>());
    CHECK(received->children[0]->health == 2);
    CHECK(keel::prefab_of(*received->children[0]) == "crate.keel");
}

TEST_CASE_METHOD(warehouse, "what on_loaded writes is no override") {
    const keel::ref<Spawner> prefab = keel::make<Spawner>();
    save("spawner.keel", prefab);
    const node spawner = level->children.emplace_back(instantiate("spawner.keel"));
    CHECK((spawner->health == 20 && children_of(spawner) == "spark"));
    CHECK(overrides_of(spawner).empty());
    CHECK(state_of(reopened(level)) == state_of(level));

    spawner->health = 7;
    spawner->children.push_back(make_node("hat"));
    node loaded = level;
    for (int turn = 0; turn < 2; ++turn) {
        loaded = reopened(loaded);
        CHECK(loaded->children[1]->health == 14);
        CHECK(children_of(loaded->children[1]) == "hat spark");
    }
    CHECK(contains(overrides_of(loaded->children[1]), "health"));
}

TEST_CASE_METHOD(warehouse, "each field of a typed struct stays an override") {
    folder.write("typed.json", R"({"root": "c", "objects": [
        {"$id": "c", "$prefab": "crate.keel", "position": {"x": 8, "y": 0}}]})");
    const node loaded = load("typed.json");
    edit("crate.keel", [](const node& root) { root->position = {5, 5, 5}; });
    for (const node& each : {loaded, reopened(loaded)}) {
        CHECK((each->position.x == 8 && each->position.y == 0 && each->position.z == 5));
    }
    require_success(keel::revert(types(), *loaded, "position"));
    CHECK(overrides_of(loaded).empty());
}

TEST_CASE_METHOD(warehouse, "an object's instance is found while instances come and go") {
    std::vector<node> crates;
    for (std::size_t round = 0; round < 60; ++round) {
        crates.push_back(instantiate("crate.keel"));
        if (round % 20 == 19) {
            crates.erase(crates.begin(), crates.end() - 2);
            edit("crate.keel", [](const node& root) { ++root->health; });
        }
        for (const node& each : {crates.front(), crates.back()}) {
            CHECK(value_of(keel::instance_root(types(), *each->children[1])) == each);
        }
        CHECK(!value_of(keel::instance_root(types(), *level)));
    }
}
