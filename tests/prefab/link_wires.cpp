#include "support/castle.hpp"
#include "support/stream_link.hpp"

#include <keel/json.hpp>

#include <catch2/catch_test_macros.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace {

using namespace support;
using namespace support::castle;
using keel::errc;
using room = keel::ref<Thing>;

keel::connection join(Lever& lever, Door& door) {
    return keel::wire<&Lever::pulled, &Door::open>(lever, door);
}

/// The text with its first `old_part` replaced.
std::string with(std::string text, std::string_view old_part, std::string_view new_part) {
    return text.replace(text.find(old_part), old_part.size(), new_part);
}

/// Its constructor wires it to a door that the context gives.
class Plate : public keel::object<Plate, Lever> {
public:
    explicit Plate(Door& target) { join(*this, target); }

    friend constexpr auto describe(keel::tag<Plate>) {
        return keel::constructor([](Door& target) { return Plate{target}; });
    }
};

TEST_CASE_METHOD(two_rooms, "an ordinary wire into another placed file is saved") {
    join(lever(), door());
    require_success(keel::wire(types(), lever(), "pulled", door(), "slam", Pace::fast, "bang"));
    const keel::snapshot taken = value_of(keel::take_snapshot(types(), hall));
    CHECK(text_of(value_of(keel::to_bytes(types(), taken))) == text_of(bytes_of(hall, types())));
    const std::string text = value_of(keel::to_json(types(), hall));
    CHECK(text.find(R"("slot": "Door.open@cellar.keel:door")") != std::string::npos);
    leave();

    hall = enter("hall.keel");
    lever().pulled(1.0);
    cellar = enter("cellar.keel");
    CHECK(pull() == 1);
    CHECK(door().heard == "bang");
    CHECK(value_of(keel::to_json(types(), hall)) == text);
    hall = value_of(keel::from_json<room>(types(), text, {.context = *assets}));
    CHECK(pull() == 1);

    const keel::byte_buffer bytes = bytes_of(hall, types());
    CHECK(text_of(value_of(value_of(keel::document::from_bytes(bytes)).to_bytes())) ==
          text_of(bytes));
}

TEST_CASE_METHOD(two_rooms, "an ordinary wire survives the unloading of its target's file") {
    cellar->children.emplace_back(keel::make<Gate>());
    const keel::connection made = join(lever(), door());
    join(lever(), *keel::cast<Door>(cellar->children[1]));
    store("cellar.keel", cellar);
    cellar.reset();
    CHECK(alive() == 2);
    CHECK(made.connected());
    const std::vector<keel::wire_info> listed = keel::wires_from(lever());
    REQUIRE(listed.size() == 2);
    CHECK((!listed[0].target && listed[0].slot_name == "open" && listed[0].target_id == "door"));
    CHECK(keel::wires_to(lever()).empty());
    CHECK(mentions(bytes_of(hall, types()), "Door.open@cellar.keel:Gate-"));

    cellar = enter("cellar.keel");
    CHECK(pull() == 1);
    CHECK(keel::cast<Door>(cellar->children[1])->angle == 1);
    cellar = enter("cellar.keel");
    CHECK(pull() == 1);
    made.disconnect();
    CHECK(pull() == 0);
}

TEST_CASE_METHOD(two_rooms, "a wire may lead to a placed root itself") {
    keel::ref<Door> gate = keel::make<Door>();
    assets->place("gate.keel", gate);
    join(lever(), *gate);
    store("gate.keel", gate);
    gate.reset();
    gate = keel::cast<Door>(enter("gate.keel"));
    lever().pulled(2.0);
    CHECK(gate->angle == 2);
}

TEST_CASE_METHOD(two_rooms, "a wire stays with a target that has left the file or outlives it") {
    store("cellar.keel", cellar);
    join(lever(), door());
    const keel::ref<Door> held{&door()};
    SECTION("it has moved to the sender's file") {
        hall->children.push_back(std::move(cellar->children[0]));
    }
    SECTION("both files own it") {
        hall->children.emplace_back(held);
        assets->place("hall.keel", hall);
    }
    cellar.reset();
    cellar = enter("cellar.keel");
    CHECK(pull() == 0);
    CHECK(held->angle == 1);
    CHECK(!mentions(bytes_of(hall, types()), "@cellar"));
}

TEST_CASE_METHOD(two_rooms, "a wire leaves a target that is only held when its file comes back") {
    store("cellar.keel", cellar);
    join(lever(), door());
    const keel::ref<Door> held{&door()};
    cellar.reset();
    CHECK(mentions(bytes_of(hall, types()), "@cellar.keel:door"));
    cellar = enter("cellar.keel");
    CHECK(pull() == 1);
    CHECK(held->angle == 0);
}

TEST_CASE_METHOD(two_rooms, "a wire goes with a target that is deleted from its file") {
    join(lever(), door());
    cellar->children.clear();
    CHECK(keel::wires_from(lever()).empty());
}

TEST_CASE_METHOD(two_rooms, "a wire is made to a link whose file is not loaded") {
    const keel::link<Door> target = door_link();
    store("cellar.keel", cellar);
    cellar.reset();
    CHECK(refused(keel::wire(types(), lever(), "pulled", target, "opne"), errc::unknown_name,
                  "open"));
    CHECK(refused(keel::wire(types(), lever(), "pulled", keel::link<Door>{}, "open"),
                  errc::bad_value, "no key"));
    value_of(keel::wire(types(), lever(), "pulled", target, "open", 5)).once();
    value_of(keel::wire(types(), lever(), "pulled", target, "open", 100)).block();
    lever().pulled(1.0);
    hall = reloaded(hall, types());
    assets->place("hall.keel", hall);
    cellar = enter("cellar.keel");
    CHECK(pull() == 5);
    CHECK(pull() == 0);
    CHECK(keel::wires_from(lever()).size() == 1);
}

TEST_CASE_METHOD(two_rooms, "a wire between files checks the class of its target") {
    require_success(keel::wire(types(), lever(), "pulled", door_link(), "open"));
    cellar->children[0] = keel::make<Gate>();
    keel::set_persistent_id(door(), "door");
    CHECK(pull() == 1);
    cellar->children[0] = keel::make<Thing>();
    keel::set_persistent_id(*cellar->children[0], "door");
    CHECK(refused(keel::fire(types(), lever(), "pulled", 1.0), errc::wrong_type, "not a Door"));
    assets.reset();
    require_success(keel::fire(types(), lever(), "pulled", 1.0));
}

TEST_CASE_METHOD(two_rooms, "a wire between files loads by the rules for changed classes") {
    join(lever(), door());
    const std::string text = value_of(keel::to_json(types(), hall));
    hall = value_of(keel::from_json<room>(types(), with(text, "Door.open", "Thing.open"),
                                          {.context = *assets}));
    CHECK(pull() == 1);
    for (const std::string_view gone : {"Door.shut", "Hatch.open"}) {
        const std::string changed = with(text, "Door.open", gone);
        CHECK(!keel::from_json<room>(types(), changed));
        const room kept =
            value_of(keel::from_json<room>(types(), changed, {.unknown = keel::unknown::keep}));
        CHECK(value_of(keel::to_json(types(), kept)) == changed);
    }
}

TEST_CASE_METHOD(two_rooms, "a constructor's wire into another file is not doubled") {
    const keel::catalog more{keel::registry<Thing, Door, Plate>{}};
    hall->children = {keel::make<Plate>(door())};
    hall = reloaded(hall, more, {.context = {*assets, door()}});
    CHECK(pull() == 1);
}

TEST_CASE_METHOD(two_rooms, "clones, prototypes and streams carry wires between files") {
    keel::asset_cache other{types()};
    const room other_cellar = reloaded(cellar, types());
    other.place("cellar.keel", other_cellar);
    require_success(keel::wire(types(), lever(), "pulled", door_link(), "open"));
    const keel::prototype<Thing> plan = value_of(keel::make_prototype(types(), hall));
    for (int round = 0; round < 2; ++round) {
        lever_in(value_of(keel::clone(types(), hall))).pulled(1.0);
        lever_in(value_of(plan.spawn())).pulled(1.0);
    }
    CHECK(door().angle == 4);

    stream_link pipe{types(), types(), {.track_changes = true}, {.context = other}};
    const room copy = pipe.send<Thing>(hall);
    require_success(keel::wire(types(), lever(), "pulled", door_link(), "open", 10));
    pipe.sync();
    lever_in(copy).pulled(1.0);
    CHECK(door_in(other_cellar).angle == 11);
}

TEST_CASE_METHOD(two_rooms, "undo brings back a wire between files") {
    keel::history edits{types(), hall};
    require_success(keel::wire(types(), lever(), "pulled", door_link(), "open"));
    require_success(edits.commit("Wire", lever()));
    hall->children.clear();
    require_success(edits.commit("Delete"));
    require_success(edits.undo());
    CHECK(pull() == 1);
    require_success(edits.undo());
    CHECK(pull() == 0);
    require_success(edits.redo());
    CHECK(pull() == 1);
}

TEST_CASE_METHOD(two_rooms, "an unload is no edit of the wires that led into the file") {
    store("cellar.keel", cellar);
    keel::history edits{types(), hall};
    join(lever(), door());
    require_success(edits.commit("Wire"));
    const keel::snapshot before = value_of(keel::take_snapshot(types(), hall));
    cellar.reset();
    CHECK(value_of(keel::diff(before, hall)).empty());
    CHECK(mentions(value_of(keel::to_bytes(types(), before)), "@cellar.keel:door"));
    cellar = enter("cellar.keel");

    lever().name = "brass";
    require_success(edits.commit("Name"));
    require_success(edits.undo());
    CHECK(pull() == 1);
    require_success(keel::restore(before, hall));
    CHECK(pull() == 1);
    require_success(edits.undo());
    CHECK(pull() == 0);
    require_success(edits.redo());
    CHECK(pull() == 1);

    hall->children.clear();
    require_success(keel::restore(before, hall));
    CHECK(pull() == 1);
}

TEST_CASE_METHOD(two_rooms, "loading in place does not double a wire into another file") {
    join(lever(), door());
    const std::filesystem::path path = std::filesystem::temp_directory_path() /
                                       (std::string{keel::persistent_id(*hall)} + ".keel");
    require_success(keel::save(types(), hall, path));
    require_success(keel::load_into(types(), hall, path));
    CHECK(pull() == 1);
    require_success(keel::load_into(types(), hall, path));
    CHECK(pull() == 1);
    keel::wires_from(lever())[0].link.disconnect();
    require_success(keel::load_into(types(), hall, path));
    CHECK(pull() == 1);
    std::filesystem::remove(path);
}

} // namespace
