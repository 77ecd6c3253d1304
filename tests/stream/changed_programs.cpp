// `resend_changes` between programs whose classes differ, and for data that the schema alone knows.

#include "support/assets.hpp"
#include "support/no_leaks.hpp"
#include "support/saving.hpp"
#include "support/stream_link.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

using support::no_leaks;
using support::stream_link;

namespace server {

enum class Mood { calm, angry, asleep };

struct Point {
    float x, y;
};

class Ship;

struct ShipData {
    std::string name;
    Point place;
    std::vector<Point> route;
    std::vector<Mood> moods;
    int fuel = 0;
    char trim = 0;
    std::map<std::string, int> cargo;
    keel::ref<Ship> escort;
    keel::ref<keel::any_object> guest;
    keel::shared_array<keel::ref<Ship>> fleet;
    keel::flow::saved_value note;
};
class Ship : public keel::object<Ship, ShipData> {};

struct GhostData {
    keel::ref<Ship> haunts;
    int age = 0;
};
class Ghost : public keel::object<Ghost, GhostData> {};

const keel::catalog types{keel::registry<Ship, Ghost>{}};

} // namespace server

namespace client {

enum class Mood { angry, calm };
constexpr auto describe(keel::tag<Mood>) {
    return keel::retired("asleep");
}

struct Point {
    double y, x, depth;
};

class Ship;

struct ShipData {
    std::string title;
    Point place;
    std::vector<Point> route;
    std::vector<Mood> moods;
    std::string fuel;
    int trim = 0;
    keel::ref<keel::any_object> guest;
};

class Ship : public keel::object<Ship, ShipData> {
public:
    std::string changes;
    bool throws = false;

    void on_changed(std::string_view field) override {
        changes.append(field).append(" ");
        if (throws) {
            throw std::runtime_error{"the hook has failed"};
        }
    }

    friend constexpr auto describe(keel::tag<Ship>) {
        return keel::members(
            keel::renamed("name", "title"), keel::rest_transient,
            keel::converted<int>("fuel", [](int litres) { return std::to_string(litres); }));
    }
};

const keel::catalog types{keel::registry<Ship>{}};

} // namespace client

keel::ref<server::Ship> make_ship() {
    keel::ref<server::Ship> ship = keel::make<server::Ship>();
    ship->route = {{1, 1}, {2, 2}};
    ship->moods = {server::Mood::asleep, server::Mood::calm};
    ship->escort = keel::make<server::Ship>();
    ship->guest = keel::make<server::Ghost>();
    return ship;
}

} // namespace

TEST_CASE_METHOD(no_leaks, "Changes reach renamed, converted and reordered fields") {
    for (const bool tracks : {true, false}) {
        const keel::ref<server::Ship> ship = make_ship();
        stream_link link{server::types,
                         client::types,
                         {.track_changes = tracks},
                         {.unknown = keel::unknown::skip}};
        const keel::ref<client::Ship> copy = link.send<client::Ship>(ship);
        link.sync();
        CHECK(copy->changes.empty());
        copy->place.depth = copy->route[1].depth = 9;

        ship->name = "Hope";
        ship->place.x = 3;
        ship->route.insert(ship->route.begin(), {0, 5});
        ship->moods.push_back(server::Mood::angry);
        ship->fuel = 40;
        ship->trim = static_cast<char>(-3);
        link.sync();
        CHECK(copy->changes == "title place route moods fuel trim ");
        CHECK(copy->title == "Hope");
        CHECK((copy->place.x == 3 && copy->place.depth == 9));
        CHECK((copy->route[0].y == 5 && copy->route[2].depth == 9));
        CHECK(copy->moods == std::vector{client::Mood::calm, client::Mood::angry});
        CHECK(copy->fuel == "40");
        CHECK(copy->trim == int{ship->trim}); // NOLINT(*-signed-char-misuse,*-str34-c)

        // Skipped fields and classes still bring objects and arrays that later changes may use.
        copy->changes.clear();
        const keel::ref<server::Ship> late = keel::make<server::Ship>();
        ship->cargo["tea"] = 2;
        ship->fleet = {late};
        keel::cast<server::Ghost>(ship->guest)->haunts = keel::make<server::Ship>();
        link.sync();
        late->name = "Late";
        link.sync();
        CHECK(copy->changes.empty());
        ship->guest = late;
        link.sync();
        CHECK(keel::cast<client::Ship>(copy->guest)->title == "Late");
        CHECK(keel::cast<client::Ship>(copy->guest)->changes.empty());
    }
}

TEST_CASE_METHOD(no_leaks, "Changes pass through a program that only keeps the data") {
    const keel::ref<server::Ship> ship = make_ship();
    const keel::catalog none;
    stream_link first{server::types, none, {}, {.unknown = keel::unknown::keep}};
    stream_link second{none, server::types};
    const auto copy = second.send<server::Ship>(first.send<keel::any_object>(ship));
    for (int round = 0; round < 3; ++round) {
        ship->cargo["tea"] = round;
        ship->fleet = {keel::make<server::Ship>(), ship->escort};
        keel::cast<server::Ghost>(ship->guest)->age = round;
        first.sync();
        second.sync();
        REQUIRE(support::bytes_of(copy, server::types) == support::bytes_of(ship, server::types));
        CHECK(first.sync() + second.sync() == 0);
    }
}

TEST_CASE_METHOD(no_leaks, "A changed object may hold a type that the stream has not met") {
    const keel::ref<server::Ship> ship = make_ship();
    stream_link link{server::types, server::types};
    const keel::ref<server::Ship> copy = link.send<server::Ship>(ship);
    ship->note = server::Point{4, 5};
    link.sync();
    CHECK(support::bytes_of(copy, server::types) == support::bytes_of(ship, server::types));
    link.sync(); // it defines the other classes again
    ship->note = server::Point{4, 6};
    CHECK(link.sync() < 12);
    ship->escort->note = std::vector<int>{1};
    link.sync();
    CHECK(support::bytes_of(copy, server::types) == support::bytes_of(ship, server::types));
}

TEST_CASE_METHOD(support::stocked, "A changed asset comes from the reader's cache") {
    files->put("new.png", "pixels");
    const keel::ref<support::Room> room = keel::make<support::Room>();
    stream_link link{
        support::room_types(), support::room_types(), {.track_changes = true}, {.context = *cache}};
    const keel::ref<support::Room> copy = link.send<support::Room>(room);
    room->skin = keel::asset<support::Texture>{"new.png"};
    link.sync();
    CHECK(copy->skin->pixels == "pixels");
    CHECK(link.sync() == 0);
}

TEST_CASE_METHOD(no_leaks, "A message whose on_changed throws has been read") {
    const keel::ref<server::Ship> ship = make_ship();
    stream_link link{
        server::types, client::types, {.track_changes = true}, {.unknown = keel::unknown::skip}};
    const keel::ref<client::Ship> copy = link.send<client::Ship>(ship);
    copy->throws = true;
    ship->route.push_back({});
    link.write_changes();
    CHECK_THROWS_AS(link.in.read<bool>(), std::runtime_error);
    copy->throws = false;
    ship->route.push_back({});
    link.sync();
    CHECK(copy->route.size() == 4);
}

TEST_CASE_METHOD(no_leaks, "A record that grows by small changes stays within the reader's limit") {
    const keel::ref<server::Ship> ship = keel::make<server::Ship>();
    stream_link link{
        server::types, server::types, {.track_changes = true}, {.limits = {.memory = 200'000}}};
    const keel::ref<server::Ship> copy = link.send<server::Ship>(ship);
    keel::result<bool> read = true;
    for (int round = 0; read && round < 30; ++round) {
        ship->name.append(10'000, 'x');
        link.write_changes();
        read = link.in.read<bool>();
    }
    CHECK(support::refused(read, keel::errc::limit_exceeded, "memory"));
    CHECK(copy->name.size() > 100'000);
}
