#include "support/assertion.hpp"
#include "support/memory.hpp"
#include "support/no_leaks.hpp"
#include "support/saving.hpp"
#include "support/small_stack.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace {

using keel::errc;
using keel::ref;
using keel::shared_array;
using support::no_leaks;
using support::refused;
using support::require_success;
using support::succeeded;
using support::value_of;

using bytes = std::vector<std::byte>;

class Unit;
using Units = std::vector<ref<Unit>>;

struct UnitData {
    int serial;
    int health;
    Units owned;
    keel::weak<Unit> watched;
    shared_array<int> samples;
    shared_array<ref<Unit>> crew;
};

class Unit : public keel::object<Unit, UnitData> {
public:
    keel::signal<> fired;
    int loads = 0;

    void hit(int damage) { health -= damage; }
    void on_loaded() override { ++loads; }

    friend constexpr auto describe(keel::tag<Unit>) {
        return keel::members(keel::member<&Unit::fired>(), keel::member<&Unit::hit>(),
                             keel::member<&Unit::loads>().transient());
    }
};

/// Only `later_types` has it.
struct TankData {
    ref<Unit> driver;
    shared_array<int> armour;
};

class Tank : public keel::object<Tank, Unit, TankData> {};

const keel::catalog& types() {
    static const keel::catalog catalog{keel::registry<Unit>{}};
    return catalog;
}

const keel::catalog& later_types() {
    static const keel::catalog catalog{keel::registry<Unit, Tank>{}};
    return catalog;
}

template <class T = Unit>
ref<T> unit(int serial, Units owned = {}) {
    ref<T> made = keel::make<T>();
    made->serial = serial;
    made->owned = std::move(owned);
    return made;
}

keel::connection aim(Unit& from, Unit& at, int damage) {
    return keel::wire<&Unit::fired, &Unit::hit>(from, at, damage);
}

/// A message that only refers to a unit, and so does not send it again.
struct Mention {
    ref<Unit> unit;
};

/// Both ends of one stream.
struct channel {
    explicit channel(const keel::catalog& sent = types(), const keel::catalog& known = types(),
                     keel::load_options options = {})
        : out(sent, pipe), in(known, pipe, std::move(options)) {}

    template <class T>
    T pass(const T& value) {
        require_success(out.write(value));
        return value_of(in.read<T>());
    }

    /// Carries only what has been resent, and word of what has ended.
    void tick() { pass(0); }

    keel::memory_pipe pipe;
    keel::writer out;
    keel::reader in;
};

struct function_sink final : keel::byte_sink {
    keel::result<void> write(std::span<const std::byte> message) override { return take(message); }

    std::function<keel::result<void>(std::span<const std::byte>)> take;
};

struct function_source final : keel::byte_source {
    keel::result<std::size_t> read(std::span<std::byte> room) override { return fill(room); }

    std::function<keel::result<std::size_t>(std::span<std::byte>)> fill;
};

static_assert(std::is_constructible_v<keel::writer, keel::catalog, keel::memory_pipe&>);
static_assert(std::is_constructible_v<keel::reader, keel::catalog, keel::memory_pipe&>);

// What travels once.

TEST_CASE_METHOD(no_leaks, "a definition, an object and an array each travel once") {
    channel link;
    const ref<Unit> first = unit(1);
    first->samples = shared_array<int>(1000, [](std::size_t) { return 7; });
    require_success(link.out.write(first));
    CHECK(support::mentions(link.pipe.bytes(), "health"));
    CHECK(link.pipe.size() > 4000);
    const ref<Unit> copy = value_of(link.in.read<ref<Unit>>());

    const ref<Unit> second = unit(2, {first});
    second->samples = first->samples;
    require_success(link.out.write(second));
    CHECK(!support::mentions(link.pipe.bytes(), "health"));
    CHECK(link.pipe.size() < 64);
    const ref<Unit> other = value_of(link.in.read<ref<Unit>>());
    CHECK(other->owned[0] == copy);
    CHECK((other->samples == copy->samples));
    CHECK(copy->loads == 1);
    CHECK(refused(link.in.read<int>(), errc::no_message, "no message"));
}

TEST_CASE_METHOD(no_leaks, "weak handles and wires lead to any object sent so far, and no other") {
    channel link;
    const Units units{unit(0), unit(1), unit(2), unit(3)};
    const ref<Unit> early = link.pass(units[0]);
    units[1]->watched = units[0];
    units[2]->watched = units[3];
    aim(*units[1], *units[0], 5);
    aim(*units[2], *units[3], 5);
    const Units late = link.pass(Units{units[1], units[2]});
    late[0]->fired();
    CHECK(late[0]->watched.lock() == early);
    CHECK(early->health == -5);
    CHECK(!late[1]->watched.lock());
    CHECK(keel::wires_from(*late[1]).empty());
}

TEST_CASE_METHOD(no_leaks, "a change travels only after resend, with wires and new objects") {
    channel link;
    const Units units{unit(0), unit(1)};
    const keel::connection old_wire = aim(*units[0], *units[1], 1);
    const Units copies = link.pass(units);
    const ref<Unit> local = unit(9);
    aim(*copies[0], *local, 3);

    units[0]->health = 18;
    units[0]->owned = {unit(2)};
    old_wire.disconnect();
    aim(*units[0], *units[1], 10);
    CHECK(link.pass(Mention{units[0]}).unit->health == 0);

    link.out.resend(*units[0]);
    link.out.resend(*units[0]);
    link.tick();
    copies[0]->fired();
    CHECK(copies[0]->health == 18);
    CHECK(copies[0]->owned.at(0)->loads == 1);
    CHECK(copies[1]->health == -10);
    CHECK(local->health == -3);
    link.tick();
    CHECK(copies[0]->loads == 2);
    CHECK(copies[1]->loads == 1);
}

TEST_CASE_METHOD(no_leaks, "resending what was never sent, or has ended, sends nothing") {
    channel link;
    const ref<Unit> unsent = unit(0);
    ref<Unit> ended = unit(1);
    link.pass(ended);
    link.out.resend(*unsent);
    link.out.resend(*ended);
    ended.reset();
    link.tick();
    CHECK(alive() == 1);
}

TEST_CASE_METHOD(no_leaks, "a resend from inside a write goes with the next one") {
    keel::memory_pipe pipe;
    function_sink sink;
    keel::writer out{types(), sink};
    keel::reader in{types(), pipe};
    const ref<Unit> sent = unit(0);
    sink.take = [&](std::span<const std::byte> message) {
        ++sent->health;
        out.resend(*sent);
        return pipe.write(message);
    };
    for (int health = 0; health < 3; ++health) {
        require_success(out.write(sent));
        CHECK(value_of(in.read<ref<Unit>>())->health == health);
    }
}

// Dead objects.

TEST_CASE_METHOD(no_leaks, "the writer keeps no object alive, and the reader until it hears") {
    channel link;
    ref<Unit> sent = unit(0);
    sent->crew = {unit(1)};
    const keel::weak<Unit> copy = link.pass(sent);
    CHECK(sent->crew.use_count() == 1);
    link.tick();
    CHECK(alive() == 4);
    sent.reset();
    CHECK(alive() == 2);
    CHECK(copy.lock());
    link.tick();
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(no_leaks, "an id that is used again leaves its last object as it was") {
    channel link;
    const ref<Unit> first = link.pass(unit(1, {unit(2)}));
    const ref<Unit> second = link.pass(unit(3, {unit(4)}));
    CHECK(first->serial == 1);
    CHECK(first->owned.at(0)->serial == 2);
    CHECK(second->owned.at(0)->serial == 4);
}

TEST_CASE_METHOD(no_leaks, "a ring ends on both sides once it is broken and resent") {
    channel link;
    ref<Unit> ring = unit(0);
    ring->owned = {unit(1, {ring})};
    link.pass(ring);
    ring->owned.clear();
    link.out.resend(*ring);
    link.tick();
    ring.reset();
    link.tick();
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(no_leaks, "a ring that is broken only at the writer ends at the reader too") {
    channel link;
    ref<Unit> ring = unit(0);
    SECTION("through members") {
        ring->owned = {unit(1, {ring})};
        link.pass(ring);
    }
    SECTION("through a shared array that is the message") {
        ring->crew = {ring};
        link.pass(ring->crew);
    }
    SECTION("closed by a later message") {
        ring->owned = {unit(1)};
        link.pass(ring);
        ring->owned[0]->owned = {ring};
        link.out.resend(*ring->owned[0]);
        link.tick();
    }
    SECTION("brought by a skipped message") {
        ring->owned = {unit(1, {ring})};
        require_success(link.out.write(ring));
        require_success(link.in.skip());
        link.pass(Mention{ring});
    }
    ring->owned.clear();
    ring->crew = {};
    link.tick();
    ring.reset();
    link.tick();
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(no_leaks, "a ring stays whole while the reader's program holds any part of it") {
    channel link;
    ref<Unit> ring = unit(0);
    ring->crew = {unit(1, {ring})};
    shared_array<ref<Unit>> crew = link.pass(ring)->crew;
    std::exchange(ring, nullptr)->crew = {};
    link.tick();
    ref<Unit> member = crew[0]->owned.at(0);
    crew = {};
    link.tick();
    CHECK(member->crew[0]->owned.at(0) == member);
    member.reset();
    link.tick();
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(no_leaks, "a reader that ends frees the rings that only it holds") {
    const ref<Unit> ring = unit(0);
    ring->owned = {unit(1, {ring})};
    {
        channel link;
        link.pass(ring);
    }
    ring->owned.clear();
}

Units crowd(int size) {
    Units units;
    for (int serial = 0; serial < size; ++serial) {
        units.push_back(unit(serial));
    }
    return units;
}

TEST_CASE_METHOD(no_leaks, "word of an end comes within a message for each 64 of the living") {
    channel link;
    Units units = crowd(640);
    link.pass(units);
    link.tick();
    for (const std::size_t place : {600U, 0U, 300U}) {
        units[place].reset();
        const std::size_t before = alive();
        for (int message = 0; message < 11; ++message) {
            link.tick();
        }
        CHECK(alive() == before - 1);
    }
}

TEST_CASE_METHOD(no_leaks, "a crowd that has ended does not delay word of later ends") {
    channel link;
    link.pass(crowd(2000));
    for (int message = 0; message < 50; ++message) {
        link.pass(unit(message));
        REQUIRE(alive() == 1);
    }
}

TEST_CASE_METHOD(no_leaks, "large objects that end among many small ones do not pile up") {
    channel link;
    const Units units = crowd(2000);
    link.pass(units);
    for (int message = 0; message < 20; ++message) {
        const ref<Unit> large = unit(message);
        large->samples = shared_array<int>(1 << 15, [](std::size_t) { return 0; });
        link.pass(large);
        REQUIRE(alive() <= 4003);
    }
}

struct Link {
    shared_array<Link> next;
    ref<Unit> cargo;
};

TEST_CASE_METHOD(no_leaks, "arrays inside arrays all end together") {
    channel link;
    for (int message = 0; message < 5; ++message) {
        Link chain{{}, unit(message)};
        for (int level = 0; level < 30; ++level) {
            chain = {shared_array<Link>{chain}, {}};
        }
        link.pass(chain);
        REQUIRE(alive() == 2);
    }
}

TEST_CASE_METHOD(no_leaks, "two writers that share an array both see it end") {
    channel left;
    channel right;
    shared_array<ref<Unit>> crew{unit(0)};
    for (channel* const link : {&left, &right}) {
        const shared_array<ref<Unit>> first = link->pass(crew);
        CHECK((link->pass(crew) == first));
    }
    crew.reset();
    left.tick();
    CHECK(alive() == 1);
    right.tick();
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(no_leaks, "a relay passes on sharing, changes and ends") {
    channel near;
    channel far;
    ref<Unit> sent = unit(0);
    sent->crew = {unit(1)};
    const keel::weak<Unit> copy = far.pass(near.pass(sent));
    CHECK(far.pass(near.pass(sent->crew))[0] == copy.lock()->crew[0]);

    sent->health = 7;
    near.out.resend(*sent);
    far.out.resend(*near.pass(sent));
    far.tick();
    CHECK(copy.lock()->health == 7);

    sent.reset();
    near.tick();
    far.tick();
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(no_leaks, "memory and message size stay flat over many messages") {
    channel link;
    const ref<Unit> lasting = unit(0);
    std::size_t heap = 0;
    std::size_t size = 0;
    bool is_well = true;
    for (int message = 0; message < 5000 && is_well; ++message) {
        const ref<Unit> passing = unit(message, {lasting});
        passing->samples = {message};
        aim(*passing, *lasting, 1);
        link.out.resend(*lasting);
        is_well = link.out.write(passing) && (message <= 100 || link.pipe.size() == size);
        size = link.pipe.size();
        is_well = is_well && (message % 3 == 0 ? link.in.skip().has_value()
                                               : link.in.read<ref<Unit>>().has_value());
        heap = message == 100 ? support::heap_in_use() : heap;
    }
    CHECK(support::heap_in_use() <= heap + 4096);
    CHECK(is_well);
    CHECK(alive() == 3);
}

TEST_CASE_METHOD(no_leaks, "a long chain of arrays is sent, loaded and ended on a small stack") {
    bool is_well = false;
    support::on_a_small_stack([&] {
        std::vector<Link> links{{{}, unit(0)}};
        while (links.size() < 20'000) {
            links.push_back({shared_array<Link>{links.back()}, {}});
        }
        channel link;
        is_well = link.out.write(links) && keel::document::from_bytes(link.pipe.bytes()) &&
                  keel::from_bytes<std::vector<Link>>(types(), link.pipe.bytes()) &&
                  link.in.read<std::vector<Link>>();
        links.clear();
        is_well = is_well && link.out.write(0) && link.in.read<int>() && alive() == 0;
    });
    CHECK(is_well);
}

// Failures.

TEST_CASE_METHOD(no_leaks, "a failed read frees its objects, and the message can be read again") {
    channel link;
    const ref<Unit> ring = unit(0);
    ring->owned = {unit(1, {ring})};
    require_success(link.out.write(std::pair{ring, 300}));
    ring->owned.clear();
    CHECK(refused(link.in.read<int>(), errc::wrong_type, "the program wants"));
    CHECK(refused(link.in.read<std::pair<ref<Unit>, std::uint8_t>>(), errc::bad_value, "300"));
    CHECK(alive() == 1);
    const ref<Unit> copy = value_of(link.in.read<std::pair<ref<Unit>, int>>()).first;
    CHECK(copy->owned.at(0)->owned.at(0) == copy);
    CHECK(copy->loads == 1);
    copy->owned.clear();
}

TEST_CASE_METHOD(no_leaks, "a failed read leaves the objects of earlier messages as they were") {
    bool may_finish = true;
    const auto progress = [&](const keel::progress& now) {
        return may_finish || now.done != now.total;
    };
    const keel::load_options options{.unknown = keel::unknown::keep, .progress = progress};
    channel link{later_types(), types(), options};
    const ref<Tank> sent = unit<Tank>(0, {unit(1)});
    sent->armour = {1, 2};
    aim(*sent, *sent->owned[0], 3);
    const ref<Unit> copy = link.pass(ref<Unit>{sent});
    const keel::byte_buffer before = support::bytes_of(copy, types());

    sent->health = 9;
    sent->owned.insert(sent->owned.begin(), unit(2));
    sent->driver = unit(3);
    aim(*sent, *sent, 4);
    SECTION("sent again") {
        link.out.resend(*sent);
    }
    SECTION("changed") {
        link.out.resend_changes();
    }
    require_success(link.out.write(0));
    may_finish = false;
    CHECK(refused(link.in.read<int>(), errc::cancelled, ""));
    CHECK(support::hex_of(support::bytes_of(copy, types())) == support::hex_of(before));
    CHECK(alive() == 6);
    may_finish = true;
    require_success(link.in.read<int>());
    copy->fired();
    CHECK(copy->health == 5);
    CHECK(copy->owned.at(0)->serial == 2);
}

/// It calls `on_get` and `on_set` from its property.
class Gauge : public keel::object<Gauge> {
public:
    inline static std::function<void()> on_get;
    inline static std::function<void()> on_set;
    ref<Gauge> next;
    int level = 0;

    friend constexpr auto describe(keel::tag<Gauge>) {
        const auto get = [](const Gauge& gauge) {
            if (on_get) {
                on_get();
            }
            return gauge.level;
        };
        const auto set = [](Gauge& gauge, int given) {
            gauge.level = given;
            if (on_set) {
                on_set();
            }
        };
        return keel::members(keel::member<&Gauge::next>(), keel::property("level", get, set));
    }
};

TEST_CASE_METHOD(no_leaks, "a reader that is destroyed calls no getter of a copy") {
    const keel::catalog gauges{keel::registry<Gauge>{}};
    const ref<Gauge> sent = keel::make<Gauge>();
    ref<Gauge> copy;
    int calls = 0;
    {
        channel link{gauges, gauges};
        link.pass(sent);
        copy = link.pass(sent);
        Gauge::on_get = [&] { ++calls; };
    }
    Gauge::on_get = {};
    CHECK(calls == 0);
}

#if defined(__cpp_exceptions)
TEST_CASE_METHOD(no_leaks, "a setter may throw again when a failed read puts its value back") {
    const keel::catalog gauges{keel::registry<Gauge>{}};
    channel link{gauges, gauges};
    const ref<Gauge> sent = keel::make<Gauge>();
    const ref<Gauge> copy = link.pass(sent);
    sent->level = 3;
    require_success(link.out.write(sent));
    Gauge::on_set = [] { throw std::range_error{""}; };
    CHECK_THROWS_AS(link.in.read<ref<Gauge>>(), std::range_error);
    Gauge::on_set = {};
    CHECK(value_of(link.in.read<ref<Gauge>>()) == copy);
    CHECK(copy->level == 3);
}
#endif

TEST_CASE_METHOD(no_leaks, "what a skipped message brought is there for later ones") {
    channel link;
    const ref<Unit> known = unit(0);
    const ref<Unit> copy = link.pass(known);
    const ref<Unit> later = unit(1, {unit(2)});
    const shared_array<ref<Unit>> crew{unit(3)};
    known->health = 5;
    link.out.resend(*known);
    require_success(link.out.write(std::pair{later, crew}));
    require_success(link.in.skip());
    CHECK(copy->health == 5);
    CHECK(copy->loads == 2);
    CHECK(link.pass(later)->owned.at(0)->loads == 1);
    CHECK(link.pass(crew)[0]->loads == 1);
    CHECK(refused(link.in.skip(), errc::no_message, ""));
}

TEST_CASE_METHOD(no_leaks, "a ring that only a skipped message brought is freed") {
    channel link;
    const ref<Unit> ring = unit(0);
    ring->owned = {unit(1, {ring})};
    require_success(link.out.write(ring));
    require_success(link.in.skip());
    ring->owned.clear();
}

TEST_CASE_METHOD(no_leaks, "a value that cannot be saved sends nothing, and the stream goes on") {
    channel link;
    const ref<Unit> good = unit(0);
    good->samples = {1, 2};
    CHECK(refused(link.out.write(Units{unit<Tank>(1), good}), errc::unregistered_class, "Tank"));
    CHECK(link.pipe.empty());
    require_success(link.out.write(good));
    CHECK(support::hex_of(link.pipe.bytes()) == support::hex_of(support::bytes_of(good, types())));
}

TEST_CASE("a stream follows its sink and source when they move, and sees their end") {
    auto first = std::make_unique<keel::memory_pipe>();
    keel::writer out{types(), *first};
    keel::reader in{types(), *first};
    auto second = std::make_unique<keel::memory_pipe>(std::move(*first));
    first.reset();
    require_success(out.write(1));
    keel::reader owner{types(), keel::memory_pipe{*second}};
    CHECK(value_of(in.read<int>()) == 1);
    second.reset();
    CHECK(refused(out.write(2), errc::io_failed, "sink has been destroyed"));
    CHECK(refused(in.read<int>(), errc::io_failed, "source has been destroyed"));
    CHECK(value_of(owner.read<int>()) == 1);
}

TEST_CASE("once the sink has failed, every write does") {
    function_sink sink;
    int calls = 0;
    sink.take = [&](std::span<const std::byte>) -> keel::result<void> {
        return ++calls == 2 ? keel::error{errc::io_failed, "unplugged"} : keel::result<void>{};
    };
    keel::writer out{types(), sink};
    CHECK(succeeded(out.write(1)));
    CHECK(refused(out.write(2), errc::io_failed, "unplugged"));
    CHECK(refused(out.write(3), errc::io_failed, "unplugged"));
    CHECK(calls == 2);
}

#if defined(__cpp_exceptions)
TEST_CASE_METHOD(no_leaks, "an exception ends a stream only if it comes from the sink") {
    bool throws = true;
    const auto listen = [&](const keel::progress& now) {
        return now.done == now.total && std::exchange(throws, false) ? throw std::range_error{""}
                                                                     : true;
    };
    keel::memory_pipe pipe;
    function_sink sink;
    sink.take = [&](std::span<const std::byte> message) { return pipe.write(message); };
    keel::writer out{types(), sink, {.progress = listen}};
    keel::reader in{types(), pipe, {.progress = listen}};
    const ref<Unit> sent = unit(1, {unit(2)});
    CHECK_THROWS_AS(out.write(sent), std::range_error);
    require_success(out.write(sent));
    throws = true;
    CHECK_THROWS_AS(in.read<ref<Unit>>(), std::range_error);
    CHECK(alive() == 2);
    CHECK(value_of(in.read<ref<Unit>>())->owned.at(0)->serial == 2);

    sink.take = [](std::span<const std::byte>) -> keel::result<void> {
        throw std::range_error{""};
    };
    CHECK_THROWS_AS(out.write(1), std::range_error);
    CHECK(refused(out.write(1), errc::io_failed, "exception"));
}
#endif

#if defined(KEEL_TEST_CAN_FORK)
TEST_CASE("a write inside a write, a read inside a read and an overfilled span are assertions") {
    function_sink sink;
    keel::writer out{types(), sink};
    sink.take = [&](std::span<const std::byte>) { return out.write(1); };
    CHECK(support::asserts("keel: a writer was asked to write from inside",
                           [&] { static_cast<void>(out.write(1)); }));
    function_source source;
    keel::reader in{types(), source};
    const auto skip = [&] { static_cast<void>(in.skip()); };
    source.fill = [&](std::span<std::byte>) { return in.read<std::size_t>(); };
    CHECK(support::asserts("keel: a reader was asked to read from inside", skip));
    source.fill = [](std::span<std::byte> room) { return room.size() + 1; };
    CHECK(support::asserts("keel: a source gave more bytes", skip));
}
#endif

// Bytes on the way.

/// Four messages, which between them have every section. The last unit of each has its number.
std::vector<bytes> sample_messages() {
    std::vector<bytes> messages;
    function_sink sink;
    sink.take = [&](std::span<const std::byte> message) {
        messages.emplace_back(message.begin(), message.end());
        return keel::result<void>{};
    };
    keel::writer out{types(), sink};
    const ref<Unit> lasting = unit(-1);
    for (int serial = 0; serial < 4; ++serial) {
        const ref<Unit> passing = unit(serial);
        passing->samples = {serial};
        passing->watched = lasting;
        aim(*lasting, *passing, 1);
        out.resend(*lasting);
        require_success(out.write(Units{lasting, passing}));
    }
    return messages;
}

bytes joined(const std::vector<bytes>& messages) {
    bytes all;
    for (const bytes& each : messages) {
        all.insert(all.end(), each.begin(), each.end());
    }
    return all;
}

/// How many messages of the sample come right, and the error that then stays.
std::pair<std::size_t, errc> read_sample(std::span<const std::byte> stream) {
    keel::memory_pipe pipe;
    require_success(pipe.write(stream));
    keel::reader in{types(), pipe};
    for (int serial = 0;; ++serial) {
        const keel::result<Units> next = in.read<Units>();
        if (!next) {
            REQUIRE(refused(in.skip(), next.error().code(), ""));
            return {static_cast<std::size_t>(serial), next.error().code()};
        }
        REQUIRE(next->back()->serial == serial);
    }
}

TEST_CASE_METHOD(no_leaks, "a reader takes a message a byte at a time") {
    keel::memory_pipe pipe;
    keel::reader in{types(), pipe};
    int serial = 0;
    for (const bytes& message : sample_messages()) {
        errc expected = errc::no_message;
        for (const std::byte& byte : message) {
            REQUIRE(refused(in.read<Units>(), std::exchange(expected, errc::partial_message), ""));
            require_success(pipe.write({&byte, 1}));
        }
        CHECK(value_of(in.read<Units>()).back()->samples[0] == serial++);
    }
}

TEST_CASE("a reader asks for no more than its message, and outlasts a source's errors") {
    keel::memory_pipe pipe;
    keel::writer out{types(), pipe};
    function_source source;
    int calls = 0;
    source.fill = [&](std::span<std::byte> room) -> keel::result<std::size_t> {
        CHECK(room.size() <= pipe.size());
        return ++calls % 2 == 0 ? keel::error{errc::io_failed, "try again"} : pipe.read(room);
    };
    keel::reader in{types(), source};
    for (const std::size_t size : {0U, 1'000'000U, 5U}) {
        const std::string text(size, 'x');
        require_success(out.write(text));
        keel::result<std::string> got = in.read<std::string>();
        while (!got && got.error().code() == errc::io_failed) {
            got = in.read<std::string>();
        }
        CHECK((value_of(got) == text));
    }
}

TEST_CASE_METHOD(no_leaks,
                 "a stream that is cut or changed gives the messages before, then fails") {
    const std::vector<bytes> messages = sample_messages();
    bytes stream = joined(messages);
    CHECK(stream.size() == 607);
    CHECK(read_sample(stream) == std::pair{messages.size(), errc::no_message});
    std::size_t offset = 0;
    for (std::size_t index = 0; index < messages.size(); ++index) {
        for (std::size_t inside = 0; inside < messages[index].size(); ++inside, ++offset) {
            CAPTURE(offset);
            REQUIRE(read_sample(std::span{stream}.first(offset)) ==
                    std::pair{index, inside == 0 ? errc::no_message : errc::partial_message});
            for (const std::byte bits : {std::byte{0x01}, std::byte{0x80}, std::byte{0xFF}}) {
                stream[offset] ^= bits;
                REQUIRE(read_sample(stream) ==
                        std::pair{index, offset < 5 ? errc::foreign_file : errc::damaged});
                stream[offset] ^= bits;
            }
        }
    }
}

TEST_CASE_METHOD(no_leaks, "a message that is lost, repeated or out of turn is an error") {
    const std::vector<bytes> sent = sample_messages();
    for (std::size_t whole = 0; whole <= sent.size(); ++whole) {
        for (std::size_t next = 0; next < sent.size(); ++next) {
            std::vector<bytes> came(sent.data(), sent.data() + whole);
            came.push_back(sent[next]);
            CAPTURE(whole, next);
            CHECK((next == whole ||
                   read_sample(joined(came)) ==
                       std::pair{whole, whole == 0 ? errc::foreign_file : errc::damaged}));
        }
    }
}

// Sinks and sources.

TEST_CASE_METHOD(no_leaks, "a file is read as it grows, and with one message it loads") {
    const std::filesystem::path path = std::filesystem::temp_directory_path() /
                                       ("keel-stream-" + std::to_string(std::random_device{}()));
    CHECK(refused(keel::file_source::open(path), errc::file_not_found, "keel-stream-"));
    CHECK(!keel::file_sink::create(path / "inside"));
    require_success(keel::save(types(), std::string(1000, 'x'), path));
    {
        keel::file_sink sink = value_of(keel::file_sink::create(path));
        keel::file_source source = value_of(keel::file_source::open(path));
        keel::writer out{types(), sink};
        keel::reader in{types(), source};
        for (int serial = 0; serial < 3; ++serial) {
            CHECK(refused(in.skip(), errc::no_message, ""));
            require_success(out.write(unit(serial)));
            CHECK(value_of(in.read<ref<Unit>>())->serial == serial);
            const keel::result<ref<Unit>> loaded = keel::load<ref<Unit>>(types(), path);
            CHECK((serial == 0 ? succeeded(loaded) : refused(loaded, errc::damaged, "reader")));
        }
    }
    std::filesystem::remove(path);
}

TEST_CASE_METHOD(no_leaks, "an iostream carries messages, and more may come after its end") {
    std::stringstream stream;
    keel::ostream_sink sink{stream};
    keel::istream_source source{stream};
    keel::reader in{types(), source};
#if defined(__cpp_exceptions)
    stream.exceptions(std::ios::failbit | std::ios::badbit);
#endif
    for (const bytes& message : sample_messages()) {
        CHECK(refused(in.skip(), errc::no_message, ""));
        require_success(sink.write(std::span{message}.first(40)));
        CHECK(refused(in.skip(), errc::partial_message, "40 bytes"));
        require_success(sink.write(std::span{message}.subspan(40)));
        CHECK(succeeded(in.read<Units>()));
    }
    stream.exceptions({});
    stream.setstate(std::ios::badbit);
    CHECK(refused(in.skip(), errc::io_failed, "cannot read"));
    CHECK(refused(keel::writer{types(), sink}.write(1), errc::io_failed, "cannot write"));
}

// Programs whose classes differ.

struct OldOrder {
    ref<Unit> escort;
    shared_array<int> route;
    short speed;
};

struct Order {
    long speed = 0;
    int fuel = 9;

    friend constexpr auto describe(keel::tag<Order>) {
        return keel::members(keel::retired("escort"), keel::retired("route"));
    }
};

TEST_CASE_METHOD(no_leaks, "what came in a retired field is there for a later message") {
    channel link;
    const OldOrder sent{unit(1), {4, 5}, 3};
    require_success(link.out.write(sent));
    const Order order = value_of(link.in.read<Order>());
    CHECK(order.speed == 3);
    CHECK(order.fuel == 9);
    const OldOrder whole = link.pass(sent);
    CHECK(whole.escort->loads == 1);
    CHECK(whole.route[1] == 5);
    CHECK((link.pass(sent.route) == whole.route));
}

ref<Tank> tank() {
    ref<Tank> made = unit<Tank>(1);
    made->driver = unit(2);
    made->armour = {8, 9};
    aim(*made, *made->driver, 1);
    return made;
}

TEST_CASE_METHOD(no_leaks, "a message with an unknown class fails, and can be skipped") {
    channel link{later_types(), types()};
    const ref<Tank> sent = tank();
    for (int time = 0; time < 2; ++time) {
        require_success(link.out.write(sent));
        CHECK(refused(link.in.read<ref<Unit>>(), errc::unregistered_class, "Tank"));
        require_success(link.in.skip());
    }
    CHECK(link.pass(sent->driver)->loads == 1);
}

TEST_CASE_METHOD(no_leaks, "unknown::skip reports on each message by itself") {
    keel::load_report report;
    channel link{later_types(), types(), {.unknown = keel::unknown::skip, .report = &report}};
    const ref<Tank> sent = tank();
    CHECK(!link.pass(ref<Unit>{sent}));
    CHECK(report.text().starts_with("skipped the class Tank (1)"));
    CHECK(link.pass(sent->armour)[1] == 9);
    CHECK(report.empty());
    link.out.resend(*sent);
    CHECK(link.pass(sent->driver)->serial == 2);
}

TEST_CASE_METHOD(no_leaks, "a relay with unknown::keep passes on a class that it lacks") {
    channel near{later_types(), types(), {.unknown = keel::unknown::keep}};
    channel far{types(), later_types()};
    for (int time = 0; time < 3; ++time) {
        const ref<Tank> sent = tank();
        const shared_array<int> armour = far.pass(near.pass(sent->armour));
        const ref<Unit> between = near.pass(ref<Unit>{sent});
        const ref<Tank> copy = keel::cast<Tank>(far.pass(between));
        REQUIRE(copy);
        CHECK(copy->armour[1] == 9);
        CHECK((copy->armour == armour));

        sent->driver = unit(3);
        aim(*sent, *sent->driver, 4);
        near.out.resend(*sent);
        near.tick();
        far.out.resend(*between);
        far.tick();
        copy->fired();
        CHECK(copy->driver->health == -4);
    }
    near.tick();
    far.tick();
    CHECK(alive() == 0);
}

// All of it together.

/// Changes a graph at random, resends each change, and checks each copy against its original.
class model {
public:
    explicit model(std::uint32_t seed) : random_(seed) {}

    void step() {
        for (std::size_t changes = below(6); changes != 0; --changes) {
            change();
        }
        const Units message{pick(), pick()};
        if (below(5) == 0) {
            REQUIRE(!out_.write(Units{unit<Tank>(0), pick(), unit(0, message)}));
        }
        if (below(5) == 0) {
            cancels_ = true;
            REQUIRE(refused(out_.write(Units{pick(), unit(0)}), errc::cancelled, ""));
            return;
        }
        require_success(out_.write(message));
        for (const ref<Unit>& each : message) {
            note_sent(each);
        }
        receive(message);
    }

    void end_everything() {
        held_.clear();
        require_success(out_.write(0));
        require_success(in_.skip());
    }

private:
    std::size_t below(std::size_t bound) { return random_() % bound; }

    ref<Unit> pick() { return held_.empty() ? nullptr : held_[below(held_.size())]; }

    /// So that there are no rings.
    ref<Unit> pick_older(const Unit& than) {
        const ref<Unit> picked = pick();
        return picked->serial < than.serial ? picked : nullptr;
    }

    void change() {
        const std::size_t kind = below(10);
        if (kind < 2 || held_.empty()) {
            held_.push_back(unit(++serials_));
            return;
        }
        const ref<Unit> changed = pick();
        const ref<Unit> other = pick();
        if (kind == 2 || held_.size() > 12) {
            std::erase(held_, changed);
        } else if (kind == 3) {
            changed->owned = {pick_older(*changed), pick_older(*changed)};
        } else if (kind == 4) {
            changed->samples = below(2) == 0 ? other->samples : shared_array<int>{++serials_};
        } else if (kind == 5 && other->serial < changed->serial) {
            changed->crew = other->crew;
        } else if (kind == 6) {
            changed->crew = {pick_older(*changed)};
        } else if (kind == 7 && sent_.contains(other->serial)) {
            changed->watched = other;
            aim(*changed, *other, 1);
        } else if (kind == 8 && !keel::wires_from(*changed).empty()) {
            keel::wires_from(*changed).front().link.disconnect();
        }
        ++changed->health;
        out_.resend(*changed);
    }

    void note_sent(const ref<Unit>& sent) {
        if (sent && sent_.emplace(sent->serial, sent).second) {
            for (const ref<Unit>& each : sent->owned) {
                note_sent(each);
            }
        }
    }

    void receive(const Units& message) {
        if (below(5) == 0) {
            REQUIRE(refused(in_.read<int>(), errc::wrong_type, ""));
        }
        if (below(3) == 0) {
            cancels_ = true;
            REQUIRE(refused(in_.read<Units>(), errc::cancelled, ""));
        }
        if (below(4) == 0) {
            require_success(in_.skip());
        } else {
            compared_.clear();
            REQUIRE(are_alike(message, value_of(in_.read<Units>())));
        }
    }

    /// The serials that a unit's weak handle and wires lead to, of those that the writer still has.
    std::vector<int> links_of(const Unit& from) {
        std::vector<int> serials{from.watched.lock() ? from.watched.lock()->serial : 0};
        for (const keel::wire_info& wire : keel::wires_from(from)) {
            serials.push_back(keel::cast<Unit>(wire.target)->serial);
        }
        std::erase_if(serials, [&](int serial) { return serial == 0 || !sent_[serial].lock(); });
        return serials;
    }

    bool are_alike(std::span<const ref<Unit>> originals, std::span<const ref<Unit>> copies) {
        return std::equal(originals.begin(), originals.end(), copies.begin(), copies.end(),
                          [&](const ref<Unit>& original, const ref<Unit>& copy) {
                              return original && copy ? is_alike(*original, copy)
                                                      : !original && !copy;
                          });
    }

    bool is_alike(const Unit& original, const ref<Unit>& copy) {
        if (twins_.emplace(original.serial, copy).first->second.lock() != copy) {
            return false;
        }
        const shared_array<int>& samples = copy->samples;
        return !compared_.insert(original.serial).second ||
               (copy->serial == original.serial && copy->health == original.health &&
                copy->loads > 0 && links_of(*copy) == links_of(original) &&
                std::ranges::equal(samples, original.samples) &&
                (samples.empty() ||
                 arrays_.emplace(samples[0], samples.data()).first->second == samples.data()) &&
                are_alike(original.owned, copy->owned) && are_alike(original.crew, copy->crew));
    }

    std::mt19937 random_;
    bool cancels_ = false;
    keel::progress_function listener_ = [this](const keel::progress& now) {
        return now.done != now.total || !std::exchange(cancels_, false);
    };
    keel::memory_pipe pipe_;
    keel::writer out_{types(), pipe_, {.progress = listener_}};
    keel::reader in_{types(), pipe_, {.progress = listener_}};
    int serials_ = 0;
    Units held_;
    /// By serial: originals that are known to have been sent, copies, and the copies' arrays.
    std::map<int, keel::weak<Unit>> sent_;
    std::map<int, keel::weak<Unit>> twins_;
    std::map<int, const int*> arrays_;
    std::set<int> compared_;
};

TEST_CASE_METHOD(no_leaks, "copies follow their originals through changes, failures and skips") {
    for (std::uint32_t seed = 0; seed < 20; ++seed) {
        model stream{seed};
        for (int step = 0; step < 150; ++step) {
            CAPTURE(seed, step);
            stream.step();
        }
        stream.end_everything();
        CAPTURE(seed);
        REQUIRE(alive() == 0);
    }
}

TEST_CASE_METHOD(no_leaks, "what a skipped object owns stays whole after its original has ended") {
    keel::memory_pipe pipe;
    keel::writer out{types(), pipe};
    keel::reader in{types(), pipe};
    const ref<Unit> top = keel::make<Unit>();
    top->owned = {keel::make<Unit>()};
    top->owned[0]->owned = {keel::make<Unit>()};
    require_success(out.write(top));
    require_success(in.skip());

    top->owned.clear();
    require_success(out.write(Mention{top}));
    const ref<Unit> copy = value_of(in.read<Mention>()).unit;
    REQUIRE(copy->owned.at(0)->owned.size() == 1);
    CHECK(copy->owned[0]->loads == 1);
    CHECK(copy->owned[0]->owned[0]->loads == 1);
}

} // namespace
