#include "support/castle.hpp"
#include "support/stream_link.hpp"

#include <keel/json.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace {

using namespace support;
using namespace support::castle;
using keel::errc;
using room = keel::ref<Thing>;

/// Counts the passes over the graph that it is in.
class Turnstile : public keel::object<Turnstile, Thing> {
public:
    [[nodiscard]] int count() const { return ++passes; }
    void ignore(int) {}
    mutable int passes = 0;

    friend constexpr auto describe(keel::tag<Turnstile>) {
        return keel::members(keel::property<&Turnstile::count, &Turnstile::ignore>("count"),
                             keel::member<&Turnstile::passes>().transient());
    }
};

struct Doors {
    std::vector<keel::ref<Door>> all;
};

TEST_CASE_METHOD(two_rooms, "a link finds its object in either order of loading") {
    lever().door = door_link();
    CHECK(lever().door.key() == "cellar.keel");
    CHECK(lever().door.id() == "door");
    CHECK(lever().door.lock().get() == &door());
    leave();
    CHECK(alive() == 0);

    hall = enter("hall.keel");
    CHECK(!lever().door.lock());
    CHECK(lever().door.error().code() == errc::pending);
    CHECK(files->reads("cellar.keel") == 0);
    cellar = enter("cellar.keel");
    CHECK(lever().door.lock().get() == &door());

    hall = enter("hall.keel");
    CHECK(lever().door.lock().get() == &door());
}

TEST_CASE_METHOD(two_rooms, "a link survives an unload, and ignores what outlives the root") {
    lever().door = door_link();
    store("cellar.keel", cellar);
    const keel::ref<Door> old = lever().door.lock();
    cellar.reset();
    CHECK(!lever().door.lock());
    hall = reloaded(hall, types(), {.context = *assets});
    cellar = enter("cellar.keel");
    CHECK(lever().door.lock().get() == &door());
    CHECK(old.get() != &door());
    assets->place("cellar.keel", nullptr);
    CHECK(!lever().door.lock());
}

TEST_CASE_METHOD(two_rooms, "a placed root comes before the cached asset") {
    const keel::link<Door> held = door_link();
    store("cellar.keel", cellar);
    keel::asset<Thing> cached = assets->get<Thing>("cellar.keel");
    CHECK(held.lock().get() == &door());
    cellar.reset();
    CHECK(held.lock() == cached->children[0]);
    require_success(assets->reload("cellar.keel"));
    CHECK(held.lock() == cached->children[0]);
    cached.reset();
    assets->update();
    assets->evict_unused();
    CHECK(!assets->contains("cellar.keel"));
    CHECK(!held.lock());
}

TEST_CASE_METHOD(two_rooms, "a link follows an asset that is changed in place, or is a struct") {
    start({.reload = keel::reload::in_place});
    store("cellar.keel", cellar);
    const keel::asset<Thing> cached = assets->get<Thing>("cellar.keel");
    const keel::link<Door> added{*assets, "cellar.keel", "hatch"};
    CHECK(added.error().code() == errc::unknown_name);
    const keel::ref<Door> hatch = keel::make<Door>();
    keel::set_persistent_id(*hatch, "hatch");
    cellar->children.emplace_back(hatch);
    store("cellar.keel", cellar);
    require_success(assets->reload("cellar.keel"));
    CHECK(added.lock() == cached->children[1]);

    files->put("doors.keel", text_of(bytes_of(Doors{{hatch}}, types())));
    const keel::asset<Doors> doors = assets->get<Doors>("doors.keel");
    CHECK(keel::link<Door>{*assets, "./doors.keel", "hatch"}.lock() == doors->all[0]);
}

TEST_CASE_METHOD(two_rooms, "a link gives an id that the file keeps, and is saved with ids") {
    const room attic = keel::make<Thing>();
    attic->children = {keel::make<Door>()};
    const keel::ref<Lever> alone = keel::make<Lever>();
    CHECK(!mentions(bytes_of(alone, types()), "Lever-"));
    alone->door = {*assets, "attic.keel", door_in(attic)};
    alone->others = {{*assets, "attic.keel", *attic}};
    const keel::snapshot taken = value_of(keel::take_snapshot(types(), alone));
    CHECK(!mentions(value_of(keel::to_bytes(types(), alone, {.ids = keel::ids::none})), "Lever-"));
    CHECK(mentions(value_of(keel::to_bytes(types(), taken)), "Lever-"));
    const keel::ref<Lever> copy = value_of(keel::clone(types(), alone));
    CHECK(mentions(bytes_of(copy, types()), "Lever-"));

    store("attic.keel", attic);
    const room again = enter("attic.keel");
    CHECK(alone->door.lock().get() == &door_in(again));
    CHECK(alone->others[0].lock() == again);
}

TEST_CASE_METHOD(two_rooms, "a link finds objects that came after the placement") {
    const keel::link<Door> named{*assets, "cellar.keel", "hatch"};
    CHECK(!named.lock());
    cellar->children.emplace_back(keel::make<Door>());
    keel::set_persistent_id(*cellar->children[1], "hatch");
    CHECK(named.lock() == cellar->children[1]);
    keel::set_persistent_id(*cellar->children[1], "trap");
    CHECK(!named.lock());

    const keel::ref<Door> fresh = keel::make<Door>();
    const keel::link<Door> early{*assets, "cellar.keel", *fresh};
    assets->place("cellar.keel", cellar);
    cellar->children.emplace_back(fresh);
    CHECK(early.lock() == fresh);

    cellar->children.emplace_back(keel::make<Door>());
    store("cellar.keel", cellar);
    const keel::link<Door> typed{*assets, "cellar.keel", keel::persistent_id(*cellar->children[3])};
    CHECK(typed.lock() == cellar->children[3]);
}

TEST_CASE_METHOD(two_rooms, "a link to one of two loads of a file keeps to that one") {
    const keel::byte_buffer bytes =
        value_of(keel::to_bytes(types(), room{keel::make<Door>()}, {.ids = keel::ids::all}));
    cellar->children.push_back(value_of(keel::from_bytes<room>(types(), bytes)));
    cellar->children.push_back(value_of(keel::from_bytes<room>(types(), bytes)));
    const keel::link<Thing> second{*assets, "cellar.keel", *cellar->children[2]};
    store("cellar.keel", cellar);
    cellar = enter("cellar.keel");
    CHECK(second.lock() == cellar->children[2]);
}

TEST_CASE_METHOD(two_rooms, "hits and misses do not pass over the graph again") {
    const keel::catalog counting{keel::registry<Thing, Door, Turnstile>{}};
    keel::asset_cache own{counting};
    const keel::ref<Turnstile> turnstile = keel::make<Turnstile>();
    cellar->children.emplace_back(turnstile);
    own.place("cellar.keel", cellar);
    const keel::link<Door> hit{own, "cellar.keel", door()};
    std::vector<keel::link<Door>> misses;
    for (int number = 0; number < 50; ++number) {
        misses.emplace_back(own, "cellar.keel", "gone " + std::to_string(number));
        CHECK(!misses.back().lock());
    }
    const int before = turnstile->passes;
    for (int frame = 0; frame < 20; ++frame) {
        keel::set_persistent_id(*keel::make<Thing>(), "spark " + std::to_string(frame));
        own.place("sky.keel", keel::make<Thing>());
        CHECK(!hit.lock() == (frame > 10));
        CHECK(std::ranges::none_of(misses, [](const auto& each) { return bool{each.lock()}; }));
        cellar->children[0] = frame == 10 ? nullptr : cellar->children[0];
    }
    CHECK(turnstile->passes == before);
}

TEST_CASE_METHOD(two_rooms, "a link says why it is empty") {
    CHECK(keel::link<Door>{}.empty());
    CHECK(!keel::link<Door>{}.lock());
    const keel::link<Lever> wrong{*assets, "cellar.keel", "door"};
    CHECK(!wrong.lock());
    CHECK(refused(keel::result<void>{wrong.error()}, errc::wrong_type, "is a Door, not a Lever"));
    CHECK(keel::link<Door>{"cellar.keel", "door"}.error().code() == errc::cannot_create);
    CHECK(refused(assets->place("C:/cellar.keel", cellar), errc::bad_path, "is not a key"));
    lever().door = {*assets, "C:/cellar.keel", door()};
    CHECK(lever().door.error().code() == errc::bad_path);
    CHECK(refused(keel::to_bytes(types(), hall), errc::bad_path, "is not a key"));

    cellar->children.emplace_back(keel::make<Turnstile>());
    CHECK(refused(assets->place("attic.keel", cellar), errc::unregistered_class, "Turnstile"));
    CHECK(keel::link<Door>{*assets, "attic.keel", "door"}.error().code() ==
          errc::unregistered_class);
    CHECK(door_link().lock());
}

TEST_CASE_METHOD(two_rooms, "a link outlives its cache, and takes the next one") {
    lever().door = door_link();
    CHECK(lever().door.lock());
    assets.reset();
    CHECK(!lever().door.lock());
    hall = reloaded(hall, types());
    const keel::link<Door> copy = lever().door;
    start();
    assets->place("cellar.keel", *cellar);
    CHECK(!copy.lock());
    assets->place("hall.keel", hall);
    CHECK(copy.lock().get() == &door());
}

TEST_CASE_METHOD(two_rooms, "a link is one string in text and in a document") {
    keel::set_persistent_id(door(), "a:b \"c\"");
    lever().door = door_link();
    std::string text = value_of(keel::to_json(types(), hall));
    CHECK(text.find(R"("door": {"@link": "cellar.keel:a:b \"c\""})") != std::string::npos);
    hall = value_of(keel::from_json<room>(types(), text, {.context = *assets}));
    CHECK(lever().door.lock().get() == &door());

    const keel::byte_buffer bytes = bytes_of(hall, types());
    const keel::document whole = value_of(keel::document::from_bytes(bytes));
    CHECK(text_of(value_of(whole.to_bytes())) == text_of(bytes));
    CHECK(value_of(keel::dependencies(bytes)).empty());
    require_success(whole.objects()[1]["door"]["@link"].set("cellar.keel"));
    CHECK(refused(keel::from_bytes<room>(types(), value_of(whole.to_bytes())), errc::bad_value,
                  "this one has no id"));
}

TEST_CASE_METHOD(two_rooms, "copies of a link keep its cache") {
    keel::asset_cache other{types()};
    const room other_cellar = reloaded(cellar, types());
    other.place("cellar.keel", other_cellar);
    lever().door = door_link();
    CHECK(lever_in(value_of(keel::clone(types(), hall))).door.lock().get() == &door());
    const keel::prototype<Thing> plan = value_of(keel::make_prototype(types(), hall));
    CHECK(lever_in(value_of(plan.spawn())).door.lock().get() == &door());
    const keel::value held{lever().door};
    CHECK(value_of(held.as<keel::link<Thing>>()).lock().get() == &door());
    CHECK(value_of(held.as<std::string>()) == "cellar.keel:door");
    CHECK(held == keel::value{door_link()});

    const std::map<keel::link<Door>, int> keyed{{door_link(), 1}};
    CHECK(reloaded(keyed, {}, {.context = other}).begin()->first.lock() ==
          other_cellar->children[0]);
}

TEST_CASE_METHOD(two_rooms, "cursors and paths read and set links") {
    const keel::cursor place = keel::inspect(types(), lever());
    require_success(place["door"].set(door_link()));
    CHECK(lever().door.lock().get() == &door());
    CHECK(value_of(place["door"]["@link"].as<std::string>()) == "cellar.keel:door");
    require_success(place["door"]["@link"].set("cellar.keel:none"));
    CHECK(lever().door.error().code() == errc::unknown_name);
    require_success(value_of(place["others"].append()).set("hall.keel:lever"));
    CHECK(lever().others[0].lock().get() == &lever());
    require_success(keel::set(types(), lever(), "door", "cellar.keel:door"));
    CHECK(value_of(value_of(keel::get(types(), lever(), "door")).as<keel::link<Door>>()).lock());
    CHECK(refused(place["door"].set("door"), errc::bad_value, "a key, a colon and an id"));
    CHECK(lever().door == door_link());
}

TEST_CASE_METHOD(two_rooms, "undo and patches bring links and their objects back") {
    keel::history edits{types(), hall};
    const keel::snapshot before = value_of(keel::take_snapshot(types(), hall));
    lever().door = door_link();
    const keel::patch change = value_of(keel::diff(before, hall));
    CHECK(change.text().find("cellar.keel:door") != std::string::npos);
    require_success(edits.commit("Link"));
    hall->children.clear();
    require_success(edits.commit("Delete"));
    require_success(edits.undo());
    CHECK(lever().door.lock().get() == &door());
    require_success(edits.undo());
    CHECK(lever().door.empty());
    require_success(keel::apply(types(), reloaded(change), hall));
    CHECK(lever().door.lock().get() == &door());

    keel::history below{types(), cellar};
    cellar->children.clear();
    require_success(below.commit("Delete"));
    CHECK(!lever().door.lock());
    require_success(below.undo());
    CHECK(lever().door.lock().get() == &door());
}

TEST_CASE_METHOD(two_rooms, "a stream sends links and their changes") {
    stream_link pipe{types(), types(), {.track_changes = true}, {.context = *assets}};
    lever().others = {door_link()};
    const room copy = pipe.send<Thing>(hall);
    CHECK(lever_in(copy).others[0].lock().get() == &door());
    CHECK(pipe.sync() < 4);
    lever().door = door_link();
    pipe.sync();
    CHECK(lever_in(copy).door.lock().get() == &door());
}

TEST_CASE_METHOD(two_rooms, "a save names each weak handle into another placed file") {
    cellar->children.emplace_back(keel::make<Thing>());
    lever().watched = &door();
    hall->watched = cellar->children[1];
    const keel::snapshot taken = value_of(keel::take_snapshot(types(), hall));
    const std::string line = R"(Lever "lever".watched -> cellar.keel:door)";
    CHECK(refused(keel::to_bytes(types(), hall), errc::bad_value, line));
    CHECK(refused(keel::to_bytes(types(), hall), errc::bad_value, "cellar.keel:Thing-"));
    CHECK(refused(keel::to_json(types(), hall), errc::bad_value, line));
    CHECK(refused(keel::to_bytes(types(), taken), errc::bad_value, line));
    CHECK(refused(keel::to_bytes(types(), lever().watched), errc::bad_value, "root -> cellar"));

    std::vector<std::string> names;
    require_success(keel::to_json(types(), hall, {.dropped = &names}));
    REQUIRE(names.size() == 2);
    CHECK(names[1] == line);
    CHECK(lever_in(value_of(keel::clone(types(), hall))).watched.lock().get() == &door());
}

TEST_CASE_METHOD(two_rooms, "other weak handles that leave the graph are dropped as before") {
    const room nowhere = keel::make<Thing>();
    hall->watched = nowhere;
    lever().watched = hall;
    CHECK(reloaded(hall->children[0], types())->watched.expired());
    CHECK(reloaded(hall, types())->watched.expired());

    const room taken = std::move(cellar->children[0]);
    hall->watched = taken;
    CHECK(reloaded(hall, types())->watched.expired());
}

} // namespace
