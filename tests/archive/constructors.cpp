#include "support/no_leaks.hpp"
#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <forward_list>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

// The children that a constructor makes, and its connections and wires, survive a load.

namespace {

using keel::make;
using keel::ref;
using keel::weak;
using support::bytes_of;
using support::no_leaks;
using support::reloaded;
using support::value_of;

class Sensor : public keel::object<Sensor> {
public:
    void set_level(int next) {
        level = next;
        tripped();
    }
    void reset() { ++resets; }

    keel::signal<> tripped;
    int level = 0;
    int resets = 0;

    friend constexpr auto describe(keel::tag<Sensor>) {
        return keel::members(
            keel::member<&Sensor::tripped>(), keel::member<&Sensor::reset>(),
            keel::member<&Sensor::resets>(),
            keel::property(
                "level", [](const Sensor& sensor) { return sensor.level; }, &Sensor::set_level));
    }
};

class Camera : public keel::object<Camera, Sensor> {};

/// Holds one sensor of its own in each kind of field.
class Alarm : public keel::object<Alarm> {
public:
    Alarm() {
        row = {make<Sensor>(), make<Sensor>(), main};
        chain = {make<Sensor>(), make<Sensor>()};
        for (Sensor* const each : all()) {
            each->tripped.connect<&Alarm::ring>(*this);
        }
        cleared.connect<&Sensor::reset>(*main);
    }

    void ring() { ++rings; }

    [[nodiscard]] std::vector<Sensor*> all() const {
        return {main.get(),          row.at(0).get(),         row.at(1).get(),
                chain.front().get(), named.at("door").get(),  pool.begin()->get(),
                spare->get(),        std::get<1>(slot).get(), hidden_.get()};
    }

    weak<Sensor> focus;
    ref<Sensor> main = make<Sensor>();
    std::vector<ref<Sensor>> row;
    std::forward_list<ref<Sensor>> chain;
    std::map<std::string, ref<Sensor>> named{{"door", make<Sensor>()}};
    std::set<ref<Sensor>> pool{make<Sensor>()};
    std::optional<ref<Sensor>> spare = make<Sensor>();
    std::variant<int, ref<Sensor>> slot = make<Sensor>();
    Sensor* borrowed = main.get();
    keel::signal<> cleared;
    int rings = 0;

    friend constexpr auto describe(keel::tag<Alarm>) {
        return keel::members(
            keel::member<&Alarm::focus>(), keel::member<&Alarm::main>(),
            keel::member<&Alarm::row>(), keel::member<&Alarm::chain>(),
            keel::member<&Alarm::named>(), keel::member<&Alarm::pool>(),
            keel::member<&Alarm::spare>(), keel::member<&Alarm::slot>(),
            keel::member<&Alarm::borrowed>().transient(), keel::member<&Alarm::cleared>(),
            keel::member<&Alarm::rings>(),
            keel::property(
                "hidden", [](const Alarm& alarm) { return alarm.hidden_; },
                [](Alarm& alarm, ref<Sensor> next) { alarm.hidden_ = std::move(next); }));
    }

private:
    ref<Sensor> hidden_ = make<Sensor>();
};

class House : public keel::object<House> {
public:
    House() {
        alarm->main->tripped.connect([this] { ++wakings; });
    }

    ref<Alarm> alarm = make<Alarm>();
    int wakings = 0;

    friend constexpr auto describe(keel::tag<House>) {
        return keel::members(keel::member<&House::alarm>(), keel::member<&House::wakings>());
    }
};

/// While it is set, every `Shed` starts with this sensor.
ref<Sensor> common_sensor;

class Shed : public keel::object<Shed> {
public:
    ref<Sensor> sensor = common_sensor;
    ref<Sensor> own;

    friend constexpr auto describe(keel::tag<Shed>) {
        return keel::members(
            keel::member<&Shed::sensor>(),
            keel::property(
                "own", [](const Shed& shed) { return shed.own ? shed.own : common_sensor; },
                [](Shed& shed, ref<Sensor> next) { shed.own = std::move(next); }));
    }
};

/// Starts with the sensor that every other living `Hut` started with, and with one of its own.
class Hut : public keel::object<Hut> {
public:
    Hut() {
        static weak<Sensor> cache;
        shared = cache.expired() ? make<Sensor>() : cache.lock();
        cache = shared;
    }

    ref<Sensor> shared;
    ref<Sensor> own = make<Sensor>();
    weak<Sensor> watched = own;
    Sensor* borrowed = own.get();

    friend constexpr auto describe(keel::tag<Hut>) {
        return keel::members(keel::member<&Hut::shared>(), keel::member<&Hut::own>(),
                             keel::member<&Hut::watched>(),
                             keel::member<&Hut::borrowed>().transient());
    }
};

/// How many dolls a new `Doll` makes, one inside the other.
int dolls_to_make = 0;

class Doll : public keel::object<Doll> {
public:
    explicit Doll(int levels = dolls_to_make)
        : inner(levels > 0 ? make<Doll>(levels - 1) : nullptr), borrowed(inner.get()) {}

    ~Doll() override { emptied += borrowed != nullptr && !inner ? 1 : 0; }

    /// How many destructors have missed the child that their constructor made.
    inline static int emptied = 0;
    ref<Doll> inner;
    Doll* borrowed;

    friend constexpr auto describe(keel::tag<Doll>) {
        return keel::members(keel::member<&Doll::inner>(),
                             keel::member<&Doll::borrowed>().transient());
    }
};

const keel::catalog& types() {
    static const keel::catalog catalog{
        keel::registry<Sensor, Camera, Alarm, House, Shed, Hut, Doll>{}};
    return catalog;
}

/// What a value becomes through a file, a clone and a stream.
template <class T>
std::vector<T> copies_of(const T& value, const keel::catalog& classes = types()) {
    keel::memory_pipe pipe;
    keel::writer out{classes, pipe};
    support::require_success(out.write(value));
    std::vector<T> copies;
    copies.push_back(reloaded(value, classes));
    copies.push_back(value_of(keel::clone(classes, value)));
    copies.push_back(value_of(keel::reader{classes, pipe}.read<T>()));
    return copies;
}

void check_connections(const Alarm& alarm) {
    for (Sensor* const each : alarm.all()) {
        const int before = alarm.rings;
        each->tripped();
        CHECK(alarm.rings == before + 1);
    }
    CHECK(alarm.borrowed == alarm.main.get());
    CHECK(alarm.row.at(2) == alarm.main);
}

TEST_CASE_METHOD(no_leaks, "a constructor's connections to its children work after a load") {
    const ref<Alarm> alarm = make<Alarm>();
    alarm->main->set_level(7);
    for (const ref<Alarm>& copy : copies_of(alarm)) {
        CHECK(copy->main->level == 7);
        CHECK(copy->rings == 1); // the setters that the load ran rang nothing
        check_connections(*copy);
        copy->cleared();
        CHECK(copy->main->resets == 1);
    }
}

TEST_CASE_METHOD(no_leaks, "a child that the file mentions before its maker is still the maker's") {
    const ref<House> house = make<House>();
    house->alarm->focus = house->alarm->main;
    house->alarm->main->level = 3;
    const std::tuple<weak<Sensor>, ref<Sensor>, ref<Alarm>, ref<House>> early{
        house->alarm->row[1], house->alarm->main, house->alarm, house};
    for (const auto& [watched, sensor, alarm, copy] : copies_of(early)) {
        CHECK(copy->alarm == alarm);
        CHECK(alarm->main == sensor);
        CHECK(alarm->focus.lock() == sensor);
        CHECK(alarm->row[1] == watched.lock());
        CHECK(sensor->level == 3);
        check_connections(*alarm);
        CHECK(copy->wakings == 1);
    }
}

TEST_CASE_METHOD(no_leaks, "any number of levels of children may come before their makers") {
    dolls_to_make = 12;
    std::vector<ref<Doll>> dolls{make<Doll>()};
    while (dolls.front()->inner) {
        dolls.insert(dolls.begin(), dolls.front()->inner);
    }
    for (const std::vector<ref<Doll>>& copy : copies_of(dolls)) {
        for (std::size_t index = 1; index < copy.size(); ++index) {
            CHECK(copy[index]->inner == copy[index - 1]);
            CHECK(copy[index]->borrowed == copy[index - 1].get());
        }
    }
}

TEST_CASE_METHOD(no_leaks, "a destructor finds its children when a load fails or starts again") {
    dolls_to_make = 1;
    Doll::emptied = 0;
    const ref<Doll> doll = make<Doll>();
    const auto until_the_end = [](const keel::progress& now) { return now.done != now.total; };
    CHECK(!keel::from_bytes<ref<Doll>>(types(), bytes_of(doll, types()),
                                       {.progress = until_the_end}));
    const ref<Alarm> alarm = make<Alarm>();
    CHECK(copies_of(std::tuple{doll, alarm->main, alarm}).size() == 3);
    CHECK(Doll::emptied == 0);
}

/// While it is not empty, every `Fence` starts with it.
keel::shared_array<ref<Sensor>> common_posts;

struct Fence {
    keel::shared_array<ref<Sensor>> own{make<Sensor>(), make<Sensor>()};
    keel::shared_array<ref<Sensor>> common = common_posts;
    keel::shared_array<std::pair<int, std::optional<ref<Sensor>>>> gates{{1, make<Sensor>()}};
    Sensor* last = own[1].get();
    Sensor* gate = gates[0].second->get();

    friend constexpr auto describe(keel::tag<Fence>) {
        return keel::members(keel::member<&Fence::own>(), keel::member<&Fence::common>(),
                             keel::member<&Fence::gates>(),
                             keel::member<&Fence::last>().transient(),
                             keel::member<&Fence::gate>().transient());
    }
};

TEST_CASE_METHOD(no_leaks, "children in a shared array are kept, unless others have the array") {
    common_posts = {make<Sensor>()};
    Fence fence;
    fence.last->level = 4;
    fence.common = {make<Sensor>()};
    fence.common[0]->level = 5;
    for (const Fence& copy : copies_of(fence)) {
        REQUIRE(copy.last == copy.own[1].get());
        CHECK(copy.last->level == 4);
        CHECK(copy.gate == copy.gates[0].second->get());
        CHECK(copy.common[0]->level == 5);
    }
    CHECK(common_posts[0]->level == 0);
    common_posts = {};
}

TEST_CASE_METHOD(no_leaks, "children are found by class in a list that has changed") {
    const ref<Alarm> alarm = make<Alarm>();
    alarm->row.insert(alarm->row.begin(), make<Camera>());
    alarm->chain.push_front(make<Camera>());
    alarm->named.clear();
    const ref<Alarm> copy = reloaded(alarm, types());
    REQUIRE(copy->row.size() == 4);
    for (const ref<Sensor>& each : copy->row) {
        each->tripped();
    }
    for (const ref<Sensor>& each : copy->chain) {
        each->tripped();
    }
    CHECK(copy->rings == 4);
    CHECK(keel::is<Camera>(copy->chain.front()));
    CHECK(copy->named.empty());

    alarm->chain.pop_front();
    alarm->chain.pop_front();
    alarm->chain.front()->level = 9;
    const ref<Alarm> shorter = reloaded(alarm, types());
    CHECK(std::distance(shorter->chain.begin(), shorter->chain.end()) == 1);
    CHECK(shorter->chain.front()->level == 9);
}

TEST_CASE_METHOD(no_leaks, "a null or another class replaces a child, and the report says so") {
    const ref<Alarm> alarm = make<Alarm>();
    alarm->named["door"] = make<Camera>();
    alarm->spare = ref<Sensor>{};
    keel::load_report report;
    const ref<Alarm> copy = reloaded(alarm, types(), {.report = &report});
    CHECK(keel::is<Camera>(copy->named["door"]));
    CHECK(*copy->spare == nullptr);
    CHECK(report.entries.size() == 1);
    CHECK(report.text().find("connections of") != std::string::npos);
}

TEST_CASE_METHOD(no_leaks, "a load never fills an object that every instance starts with") {
    const ref<Shed> shed = make<Shed>();
    shed->sensor = make<Sensor>();
    shed->own = make<Sensor>();
    shed->sensor->level = shed->own->level = 5;
    common_sensor = make<Sensor>();
    for (const ref<Shed>& copy : copies_of(shed)) {
        CHECK(copy->sensor->level == 5);
        CHECK(copy->own->level == 5);
    }
    CHECK(std::exchange(common_sensor, nullptr)->level == 0);
}

TEST_CASE_METHOD(no_leaks, "a load never fills an object that a cache of weak handles gives out") {
    const ref<Hut> hut = make<Hut>();
    hut->shared = make<Sensor>();
    hut->shared->level = 5;
    const ref<Hut> copy = reloaded(hut, types());
    CHECK(copy->shared->level == 5);
    CHECK(copy->borrowed == copy->own.get());
    CHECK(make<Hut>()->shared->level == 0);
}

TEST_CASE_METHOD(no_leaks, "a load that fails frees the children that it had adopted") {
    const keel::byte_buffer bytes = bytes_of(make<House>(), types());
    const auto until_the_end = [](const keel::progress& now) { return now.done != now.total; };
    CHECK(!keel::from_bytes<ref<House>>(types(), bytes, {.progress = until_the_end}));
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(no_leaks, "an object that is sent again does not reuse the child that it let go") {
    keel::memory_pipe pipe;
    keel::writer out{types(), pipe};
    keel::reader in{types(), pipe};
    const ref<Shed> shed = make<Shed>();
    shed->sensor = make<Sensor>();
    support::require_success(out.write(shed));
    const weak<Sensor> first = value_of(in.read<ref<Shed>>())->sensor;
    shed->sensor = make<Sensor>();
    support::require_success(out.write(shed));
    CHECK(value_of(in.read<ref<Shed>>())->sensor != nullptr);
    CHECK(first.expired());
}

struct Gauge {
    keel::signal<> moved;
    int position = 0;
};

/// A plain struct with children, and with parts that it points to.
struct Panel {
    Panel() {
        gauges.push_back(std::make_unique<Gauge>());
        gauges[0]->moved.connect([count = count] { ++*count; });
        sensor->tripped.connect([count = count] { ++*count; });
    }

    std::shared_ptr<int> count = std::make_shared<int>();
    ref<Sensor> sensor = make<Sensor>();
    std::vector<std::unique_ptr<Gauge>> gauges;

    friend constexpr auto describe(keel::tag<Panel>) {
        return keel::members(keel::member<&Panel::count>().transient(),
                             keel::member<&Panel::sensor>(), keel::member<&Panel::gauges>());
    }
};

constexpr auto describe(keel::tag<Gauge>) {
    return keel::members(keel::member<&Gauge::moved>(), keel::member<&Gauge::position>());
}

TEST_CASE_METHOD(no_leaks, "a struct's constructor keeps its connections too") {
    std::vector<Panel> panels(2);
    panels[1].gauges.push_back(std::make_unique<Gauge>());
    panels[1].gauges[0]->position = 4;
    for (const std::vector<Panel>& copy : copies_of(panels)) {
        CHECK(copy[1].gauges.size() == 2);
        CHECK(copy[1].gauges[0]->position == 4);
        copy[1].gauges[0]->moved();
        copy[1].sensor->tripped();
        CHECK(*copy[1].count == 2);
    }
}

/// The second release adds a signal, a slot and a wire between them.
template <int Release>
class Gate : public keel::object<Gate<Release>> {
public:
    Gate() : link(keel::wire<&Gate::opened, &Gate::squeak>(*this, *this)) {
        if constexpr (Release == 2) {
            keel::wire<&Gate::closed, &Gate::bang>(*this, *this);
        }
    }

    void squeak() { noise += "squeak "; }
    void bang() { noise += "bang "; }

    std::string swing() {
        opened();
        closed();
        return std::exchange(noise, {});
    }

    keel::signal<> opened;
    keel::signal<> closed;
    std::string noise;
    keel::connection link;

    friend constexpr auto describe(keel::tag<Gate>) {
        if constexpr (Release == 1) {
            return keel::members(keel::named("Gate"), keel::member<&Gate::opened>(),
                                 keel::member<&Gate::squeak>(), keel::member<&Gate::noise>(),
                                 keel::rest_transient);
        } else {
            return keel::members(keel::named("Gate"), keel::member<&Gate::opened>(),
                                 keel::member<&Gate::squeak>(), keel::member<&Gate::noise>(),
                                 keel::member<&Gate::link>().transient(),
                                 keel::member<&Gate::closed>(), keel::member<&Gate::bang>());
        }
    }
};

TEST_CASE_METHOD(no_leaks, "a constructor's wire is kept unless the file shows it was removed") {
    const keel::catalog before{keel::registry<Gate<1>>{}};
    const keel::catalog after{keel::registry<Gate<2>>{}};
    const auto open = [&](const keel::byte_buffer& bytes) {
        return value_of(keel::from_bytes<ref<Gate<2>>>(after, bytes));
    };
    const ref<Gate<1>> old = make<Gate<1>>();
    const ref<Gate<2>> whole = open(bytes_of(old, before));
    CHECK(whole->swing() == "squeak bang ");
    CHECK(whole->link.connected());
    CHECK(bytes_of(whole, after) == bytes_of(make<Gate<2>>(), after));

    old->link.disconnect();
    const keel::byte_buffer bytes = bytes_of(old, before);
    CHECK(value_of(value_of(keel::document::from_bytes(bytes)).to_bytes()) == bytes);
    const ref<Gate<2>> oiled = open(bytes);
    CHECK(oiled->swing() == "bang ");
    for (const ref<Gate<2>>& copy : copies_of(oiled, after)) {
        CHECK(copy->swing() == "bang ");
        CHECK(reloaded(copy, after)->swing() == "bang ");
    }
}

TEST_CASE_METHOD(no_leaks, "a wire that the writer does not know outlasts a resend") {
    const keel::catalog before{keel::registry<Gate<1>>{}};
    const keel::catalog after{keel::registry<Gate<2>>{}};
    keel::memory_pipe pipe;
    keel::writer out{before, pipe};
    keel::reader in{after, pipe};
    const ref<Gate<1>> gate = make<Gate<1>>();
    for (int message = 0; message < 3; ++message) {
        support::require_success(out.write(gate));
        CHECK(value_of(in.read<ref<Gate<2>>>())->swing() == "squeak bang ");
    }
    gate->link.disconnect();
    support::require_success(out.write(gate));
    CHECK(value_of(in.read<ref<Gate<2>>>())->swing() == "bang ");
}

TEST_CASE_METHOD(no_leaks, "an object that is a message, or an element of one, arrives as it is") {
    struct Mention {
        ref<Sensor> sensor;
    };
    keel::memory_pipe pipe;
    keel::writer out{types(), pipe};
    keel::reader in{types(), pipe};
    const ref<Sensor> sensor = make<Sensor>();
    const auto send = [&]<class T>(int level, const T& message) {
        sensor->level = level;
        support::require_success(out.write(message));
        return value_of(in.read<T>());
    };
    const ref<Sensor> copy = send(1, sensor);
    CHECK(send(2, sensor) == copy);
    CHECK(copy->level == 2);
    CHECK(send(3, std::vector{sensor, sensor})[1]->level == 3);
    CHECK(send(4, std::pair{0, std::optional{sensor}}).second.value()->level == 4);
    CHECK(send(5, Mention{sensor}).sensor->level == 4);
}

} // namespace
