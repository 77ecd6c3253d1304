#include "support/no_leaks.hpp"
#include "support/results.hpp"

#include <keel/catalog.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace {

using keel::cursor;
using keel::errc;
using keel::ref;
using support::refused;
using support::succeeded;
using support::value_of;
using kind = cursor::kind;
using names = std::vector<std::string_view>;
using told = std::vector<std::string>;

struct Units {
    std::string_view name;
};

struct Spot {
    float x = 1;
    float y = 2;
};

enum class Rights { read = 1, write = 2, run = 4 };

struct Ink {};
Ink ink;

struct Pen {
    explicit Pen(Ink&) {}
    std::string nib = "fine";

    friend constexpr auto describe(keel::tag<Pen>) {
        return keel::members(keel::constructor([](Ink& given) { return Pen(given); }),
                             keel::member<&Pen::nib>());
    }
};

/// It can be neither copied nor created without a context.
struct Case {
    explicit Case(Ink&) {}
    Case(Case&&) = default;
    int size = 1;
    std::vector<std::unique_ptr<Pen>> pens;

    friend constexpr auto describe(keel::tag<Case>) {
        return keel::members(keel::constructor([](Ink& given) { return Case(given); }),
                             keel::member<&Case::size>(), keel::member<&Case::pens>());
    }
};

/// keel cannot look into its transient member.
struct Coat {
    int shade = 0;
    const Ink* texture = nullptr;

    friend bool operator<(const Coat& left, const Coat& right) { return left.shade < right.shade; }

    friend constexpr auto describe(keel::tag<Coat>) {
        return keel::members(keel::member<&Coat::shade>(),
                             keel::member<&Coat::texture>().transient());
    }
};

struct Finish {
    std::string name;
    std::vector<Coat> coats;
};

struct Varnish {
    std::vector<Coat> coats{{7, nullptr}};

    friend constexpr auto describe(keel::tag<Varnish>) {
        return keel::codec([](const Varnish& whole) { return whole.coats; },
                           [](std::vector<Coat> saved) { return Varnish{std::move(saved)}; });
    }
};

struct Peg {
    std::unique_ptr<int> load;
    int uses = 0;
    std::vector<const Ink*> stains = {};

    friend constexpr auto describe(keel::tag<Peg>) {
        return keel::members(keel::member<&Peg::load>(), keel::member<&Peg::uses>().transient(),
                             keel::member<&Peg::stains>().transient());
    }
};

/// C++ cannot copy its transient member.
struct Lamp {
    int power = 0;
    std::unique_ptr<Ink> wick;

    friend constexpr auto describe(keel::tag<Lamp>) {
        return keel::members(keel::member<&Lamp::power>(), keel::member<&Lamp::wick>().transient());
    }
};

struct Ticket {
    int number = 0;
    int seat = 0;

    friend constexpr auto describe(keel::tag<Ticket>) {
        return keel::members(keel::member<&Ticket::number>().with(keel::read_only),
                             keel::member<&Ticket::seat>());
    }
};

struct Volume {
    int level = 0;

    friend constexpr auto describe(keel::tag<Volume>) {
        return keel::members(keel::member<&Volume::level>().range(0, 10),
                             keel::conversion([](int number) { return Volume{number}; }));
    }
};

struct BoothData {
    Ticket ticket{7, 1};
    std::optional<std::pair<int, Ticket>> spare{{0, {8, 1}}};
    std::vector<Ticket> sold;
    Volume volume;
    keel::shared_array<Volume> presets;
};

struct Booth : keel::object<Booth, BoothData> {
    Lamp stored_lamp;
    Ticket stored_pass{9, 1};
    std::vector<int> stored_marks;
    void (*tidy)(std::vector<int>&) = nullptr;

    [[nodiscard]] const Lamp& lamp() const { return stored_lamp; }
    void set_lamp(Lamp given) { stored_lamp = std::move(given); }
    [[nodiscard]] Ticket pass() const { return stored_pass; }
    void set_pass(Ticket given) { stored_pass = given; }
    [[nodiscard]] const std::vector<int>& marks() const { return stored_marks; }
    void set_marks(std::vector<int> given) {
        stored_marks = std::move(given);
        tidy(stored_marks);
    }

    friend constexpr auto describe(keel::tag<Booth>) {
        return keel::members(keel::property<&Booth::lamp, &Booth::set_lamp>("lamp"),
                             keel::property<&Booth::pass, &Booth::set_pass>("pass"),
                             keel::property<&Booth::marks, &Booth::set_marks>("marks"),
                             keel::rest_transient);
    }
};

struct Rack {
    std::vector<Peg> stored;

    [[nodiscard]] const std::vector<Peg>& pegs() const { return stored; }
    void set_pegs(std::vector<Peg> given) { stored = std::move(given); }

    friend constexpr auto describe(keel::tag<Rack>) {
        return keel::property<&Rack::pegs, &Rack::set_pegs>("pegs");
    }
};

/// Its setter takes anything in a new one, and nothing once it is sealed.
struct Seal {
    int before = 0;
    int stored = 0;
    bool is_sealed = false;

    [[nodiscard]] int code() const { return stored; }
    keel::result<void> set_code(int given) {
        if (is_sealed && given != stored) {
            return keel::error{errc::bad_value, "it is sealed"};
        }
        stored = given;
        return {};
    }

    friend constexpr auto describe(keel::tag<Seal>) {
        return keel::members(keel::member<&Seal::before>(),
                             keel::property<&Seal::code, &Seal::set_code>("code"),
                             keel::rest_transient);
    }
};

struct Latch : keel::object<Latch> {
    int code = 0;
    ref<Latch> next;
    told changes;

    void on_changed(std::string_view field) override { changes.emplace_back(field); }

    friend constexpr auto describe(keel::tag<Latch>) {
        return keel::members(keel::member<&Latch::code>(), keel::member<&Latch::next>(),
                             keel::member<&Latch::changes>().transient());
    }
};

struct Padlock : keel::object<Padlock, Latch> {};

struct Serial {
    Spot origin;
    ref<Latch> seal;
};

struct HatchData {
    Spot spot;
    Rights rights = Rights::read;
    std::vector<Spot> path;
    std::map<std::string, int> stock;
    std::multimap<int, int> repeats;
    std::set<int> codes;
    std::optional<Spot> goal;
    std::variant<int, Spot, std::vector<float>> shape;
    ref<Latch> lock;
    keel::weak<Latch> spare;
    std::vector<Pen> pens;
    Case box{ink};
    std::vector<Varnish> varnishes;
    std::priority_queue<Coat> queue;
    Seal seal;
};

struct Hatch : keel::object<Hatch, HatchData> {
    float speed = 90;
    Serial serial;
    int uses = 0;
    Finish stored_finish{"oil", {{1, &ink}, {2, &ink}}};
    told changes;

    [[nodiscard]] const Finish& finish() const { return stored_finish; }
    keel::result<void> set_finish(Finish given) {
        if (given.coats.size() > 3) {
            return keel::error{errc::bad_value, "too many coats"};
        }
        stored_finish = std::move(given);
        return {};
    }

    void on_changed(std::string_view field) override { changes.emplace_back(field); }

    friend constexpr auto describe(keel::tag<Hatch>) {
        return keel::members(
            keel::member<&Hatch::speed>("How fast").range(0, 360).with(Units{"deg/s"}),
            keel::member<&Hatch::serial>().with(keel::read_only),
            keel::property<&Hatch::finish, &Hatch::set_finish>("finish"),
            keel::member<&Hatch::uses>().transient(), keel::member<&Hatch::changes>().transient());
    }
};

const keel::catalog& hatch_types() {
    static const keel::catalog all{keel::registry<Hatch, Padlock, Booth>{}};
    return all;
}

class inspected : public support::no_leaks {
public:
    const keel::catalog& types = hatch_types();
    ref<Hatch> hatch = keel::make<Hatch>();
    cursor whole = keel::inspect(types, *hatch);
};

} // namespace

TEST_CASE_METHOD(inspected, "a cursor gives kinds, names, and what the description says") {
    CHECK((whole.what() == kind::object && whole.type_name() == "Hatch" && whole.is_a("Hatch")));
    REQUIRE(whole.size() == 19);
    CHECK((whole.name_at(18) == "uses" && whole[18].is_transient() && whole[18] == whole["uses"]));
    const cursor speed = whole["speed"];
    CHECK((speed.what() == kind::real && speed.is<float>() && speed.comment() == "How fast"));
    CHECK((speed.range() == keel::number_range{0, 360} && !whole["spot"].range()));
    CHECK((speed.attribute<Units>()->name == "deg/s" && speed.attributes().size() == 1));
    CHECK(whole["spot"].attribute<Units>() == nullptr);
    CHECK((whole["rights"].has_flags() && whole["rights"].enumerators().at(2).number == 4));
    CHECK(whole["shape"].alternatives() == names{"i32", "Spot", "list<f32>"});
    CHECK(whole["lock"].classes() == names{"Latch", "Padlock"});
    CHECK((whole["codes"].has_keys() && whole["path"].can_resize() && !speed.can_resize()));

    const cursor shade = whole.at_path("finish.coats[1].shade");
    CHECK((value_of(shade.as<int>()) == 2 && shade.path() == "finish.coats[1].shade"));
    CHECK((shade.owner() == hatch && shade.types()->find("Hatch") != nullptr));
    CHECK(refused(whole["sped"]["x"].get(), errc::unknown_name, "the nearest is speed"));
    CHECK(refused(speed.set(400), errc::bad_value, "Hatch.speed: 400 is outside"));
    CHECK((!whole["spot.x"] && keel::get(types, *hatch, "spot.x") && !whole["spot.x"]));
}

TEST_CASE("the path of a map's entry leads back to it, whatever its key") {
    const keel::catalog no_classes;
    for (const std::string key : {"a\nb", "\\x0a", "\"]\\", "\xff\t"}) {
        std::map<std::string, int> stock{{key, 1}};
        const cursor whole = keel::inspect(no_classes, stock);
        CHECK(whole.at_path(whole[key].path()) == whole[key]);
    }
}

TEST_CASE_METHOD(inspected, "a cursor follows its path again at each use") {
    const cursor first = value_of(whole["path"].append())["y"];
    const cursor gold = value_of(whole["stock"].insert_key("gold", 3));
    const cursor ball = value_of(whole["shape"].choose("Spot"));
    hatch->path.resize(1000);
    hatch->stock["axe"] = 1;
    CHECK((value_of(first.as<int>()) == 2 && value_of(gold.as<int>()) == 3));
    CHECK((whole["stock"][1] == gold && whole["stock"]["gold"] == gold));
    CHECK((ball && whole["shape"].name_at(0) == "Spot" && whole["shape"]["x"] == ball["x"]));
    hatch->path.clear();
    hatch->shape = 1;
    CHECK(refused(first.set(1), errc::bad_path, "only 0 elements"));
    CHECK(refused(ball.get(), errc::bad_path, "another alternative"));

    const cursor code = value_of(whole["lock"].create("Padlock"))["code"];
    const ref<Latch> lock = hatch->lock;
    hatch = nullptr;
    CHECK(refused(gold.status(), errc::bad_path, "destroyed"));
    CHECK((!whole && succeeded(code.set(5)) && lock->code == 5));
}

TEST_CASE_METHOD(inspected, "a cursor outlives its catalog, and fails while the class is parted") {
    keel::catalog host;
    const cursor joined = keel::inspect(host, *hatch);
    REQUIRE(succeeded(host.join(types)));
    const cursor x = joined["spot"]["x"];
    host.part(types);
    CHECK(refused(x.set(1), errc::unregistered_class, "Hatch"));
    CHECK(!joined);
    REQUIRE(succeeded(host.join(types)));
    CHECK(succeeded(x.set(4)));
    const cursor kept = keel::inspect(keel::catalog{types}, *hatch);
    CHECK(value_of(kept["spot"]["x"].as<int>()) == 4);
}

TEST_CASE_METHOD(inspected, "keys are added, listed and erased") {
    CHECK(value_of(value_of(whole["stock"].insert_key("gold")).as<int>()) == 0);
    CHECK(succeeded(whole["stock"].insert_key("gold", 2)));
    CHECK(value_of(value_of(whole["stock"].insert_key("gold")).as<int>()) == 2);
    CHECK(succeeded(whole["stock"].append(1)));
    CHECK(refused(whole["stock"].append(), errc::bad_value, "there already"));
    CHECK(value_of(whole["stock"].keys(1)) == keel::compound{"gold"});
    CHECK(refused(whole["stock"].key_at(0).set("a"), errc::bad_path, "cannot change in place"));
    CHECK(refused(whole["stock"].erase_key("iron"), errc::bad_path, "no key"));

    hatch->repeats = {{1, 10}, {2, 20}};
    CHECK(succeeded(value_of(whole["repeats"].insert_key("1")).set(11)));
    CHECK(hatch->repeats == std::multimap<int, int>{{1, 10}, {1, 11}, {2, 20}});
    CHECK((whole["codes"].insert_key(5) && whole["codes"].append(3) && whole["codes"].at_key(5)));
    CHECK((whole["codes"][0].is_read_only() && !whole["codes"].move(0, 1)));
    CHECK((whole["codes"].erase_key(5) && hatch->codes == std::set{3}));

    std::map<double, int> reals{{1, 1}};
    CHECK(refused(keel::inspect({}, reals).insert_key("nan"), errc::bad_value, "cannot be a key"));
}

TEST_CASE_METHOD(inspected, "a handle takes only objects of its class") {
    CHECK(refused(whole["lock"].create("Hatch"), errc::wrong_type, "is not a Latch"));
    CHECK(refused(whole["lock"].create("Bolt"), errc::unregistered_class, "Bolt"));
    CHECK(refused(whole["spare"].create("Latch"), errc::wrong_type, "only a ref"));
    CHECK(refused(whole["lock"].point_at(whole), errc::wrong_type, "is not a Latch"));
    const ref<Latch> latch = keel::make<Latch>();
    CHECK(!whole["lock"].point_at(keel::inspect(types, std::as_const(*latch))));
    CHECK(hatch->changes.empty());
    CHECK((whole["lock"].point_at(*latch) && whole["spare"].point_at(whole["lock"])));
    CHECK((hatch->spare.lock() == latch && whole["spare"].target() == whole["lock"].target()));
    CHECK((whole["lock"].point_at({}) && !hatch->lock));
}

TEST_CASE_METHOD(inspected, "each edit tells the nearest object of its top-level field, once") {
    const keel::accessor x = value_of(keel::accessor::find<Hatch>(types, "spot.x"));
    for (int round = 0; round < 3; ++round) { // Later rounds find the path in the catalog's cache.
        hatch->changes.clear();
        CHECK((x.set(*hatch, 1.F) && x.set(*hatch, 1) && keel::set(types, *hatch, "spot.y", 1.F)));
        CHECK((keel::set(types, *hatch, "speed", 1) && !keel::set(types, *hatch, "speed", -1)));
        CHECK(hatch->changes == told{"spot", "spot", "spot", "speed"});
    }
    hatch->changes.clear();
    CHECK((whole["finish"]["coats"].erase(0) && whole["goal"].append(Spot{})));
    CHECK(succeeded(value_of(whole["lock"].create("Latch"))["code"].set(1)));
    CHECK(succeeded(keel::set(types, *hatch, "lock.code", 2)));
    CHECK(hatch->changes == told{"finish", "goal", "lock"});
    CHECK(hatch->lock->changes == told{"code", "code"});

    // This edit releases the last handle to the object that is edited.
    Latch& latch = *hatch->lock;
    latch.next = std::exchange(hatch->lock, nullptr);
    CHECK(succeeded(keel::set(types, latch, "next", ref<Latch>{})));
    CHECK(alive() == 1);
}

TEST_CASE_METHOD(inspected, "a read-only field refuses edits, up to the next object") {
    hatch->serial.seal = keel::make<Latch>();
    const keel::accessor x = value_of(keel::accessor::find<Hatch>(types, "serial.origin.x"));
    for (int round = 0; round < 3; ++round) {
        CHECK(refused(x.set(*hatch, 5.F), errc::not_writable, "serial is read-only"));
        CHECK(refused(keel::set(types, *hatch, "serial.origin.x", 5.F), errc::not_writable,
                      "serial"));
        CHECK(refused(keel::set(types, *hatch, "serial", Serial{}), errc::not_writable, "serial"));
    }
    CHECK(refused(whole["serial"]["seal"].create("Latch"), errc::not_writable, "serial"));
    CHECK((whole["serial"]["origin"].is_read_only() && hatch->serial.origin.x == 1));
    CHECK((whole["serial"]["seal"]["code"].set(1) && hatch->changes.empty()));
    CHECK(refused(keel::inspect(types, std::as_const(*hatch))["speed"].set(1), errc::not_writable,
                  ""));
}

TEST_CASE_METHOD(inspected, "edits behind a getter, a codec or a heap keep transient members") {
    const cursor coats = whole["finish"]["coats"];
    CHECK(succeeded(keel::set(types, *hatch, "finish.coats[0].shade", 5)));
    CHECK((coats.insert(1) && coats.move(0, 2)));
    CHECK(refused(coats.append(), errc::bad_value, "too many coats"));
    const std::vector<Coat>& stored = hatch->stored_finish.coats;
    REQUIRE(stored.size() == 3);
    CHECK((stored[2].shade == 5 && stored[2].texture == &ink && stored[1].texture == &ink));

    const cursor varnish = value_of(whole["varnishes"].append());
    hatch->varnishes[0].coats.at(0).texture = &ink;
    CHECK(
        (value_of(varnish[0]["shade"].as<int>()) == 7 && varnish.append() && varnish.size() == 2));
    CHECK(hatch->varnishes[0].coats[0].texture == &ink);

    // C++ cannot copy this list, so its transient members are copied one by one.
    Rack rack;
    rack.stored.resize(2);
    rack.stored[1].uses = 4;
    rack.stored[1].stains = {&ink};
    CHECK((keel::inspect({}, rack)["pegs"].erase(0) && rack.stored.at(0).uses == 4));
    CHECK(rack.stored.at(0).stains.size() == 1);

    hatch->queue.push({2, nullptr});
    hatch->queue.push({1, &ink});
    CHECK(succeeded(whole["queue"][1]["shade"].set(3)));
    CHECK((hatch->queue.top().shade == 3 && hatch->queue.top().texture == &ink));
}

TEST_CASE_METHOD(inspected, "an edit that would reset a transient member is refused") {
    const ref<Booth> booth = keel::make<Booth>();
    booth->stored_lamp.wick = std::make_unique<Ink>();
    const cursor power = keel::inspect(types, *booth)["lamp"]["power"];
    CHECK(refused(power.set(1), errc::not_writable, "transient member wick"));
    CHECK(refused(keel::set(types, *booth, "lamp.power", 1), errc::not_writable, "wick"));
    CHECK((booth->stored_lamp.wick != nullptr && value_of(power.as<int>()) == 0));
}

TEST_CASE_METHOD(inspected, "a new element has the transient members of the value that is given") {
    const cursor coats = whole["finish"]["coats"];
    const std::vector<Coat>& stored = hatch->stored_finish.coats;
    CHECK((coats.append(Coat{3, &ink}) && stored.at(2).texture == &ink));
    CHECK(succeeded(whole["finish"].set(value_of(whole["finish"].get()))));
    CHECK((stored.size() == 3 && stored[0].texture == &ink));

    CHECK((coats[0].set(Coat{4, nullptr}) && stored[0].texture == &ink));
    CHECK((coats[0].set(Coat{4, nullptr}, {.replaces_whole = true}) && !stored[0].texture));
}

TEST_CASE_METHOD(inspected, "setting a whole struct cannot change its read-only fields") {
    const ref<Booth> booth = keel::make<Booth>();
    const cursor fields = keel::inspect(types, *booth);
    const keel::accessor ticket = value_of(keel::accessor::find<Booth>(types, "ticket"));
    for (int round = 0; round < 3; ++round) {
        CHECK(refused(ticket.set(*booth, Ticket{1, 2}), errc::not_writable, "number is read-only"));
        CHECK(refused(keel::set(types, *booth, "ticket", Ticket{1, 2}), errc::not_writable, ""));
    }
    CHECK(refused(fields["ticket"].set(keel::compound{1, 2}), errc::not_writable, "number"));
    CHECK(refused(fields["pass"].set(Ticket{1, 2}), errc::not_writable, "number"));
    CHECK(refused(fields["spare"].set(keel::compound{0, Ticket{}}), errc::not_writable, "number"));
    CHECK((booth->ticket.number == 7 && booth->ticket.seat == 1 && booth->pass().number == 9));

    CHECK((fields["ticket"].set(Ticket{7, 2}) && fields["pass"].set(keel::compound{9, 3})));
    CHECK((booth->ticket.seat == 2 && booth->pass().seat == 3));
    CHECK((fields["sold"].append(Ticket{1, 1}) && fields["sold"].set(std::vector{Ticket{2, 2}})));
    CHECK(succeeded(fields["ticket"].set(Ticket{1, 2}, {.replaces_whole = true})));
    CHECK(booth->ticket.number == 1);
}

TEST_CASE_METHOD(inspected, "ranges are checked in a shared array and after a conversion") {
    const ref<Booth> booth = keel::make<Booth>();
    const keel::shared_array<Volume> loud{Volume{1}, Volume{11}};
    const keel::shared_array<Volume> quiet{Volume{1}};
    CHECK(refused(keel::set(types, *booth, "presets", loud), errc::bad_value, "11 is outside"));
    CHECK(refused(keel::set(types, *booth, "volume", 11), errc::bad_value, "11 is outside"));
    CHECK((keel::set(types, *booth, "presets", quiet) && booth->presets == quiet));
    CHECK((keel::set(types, *booth, "volume", 10) && booth->volume.level == 10));
    CHECK(succeeded(keel::set(types, *booth, "presets", loud, {.checks_ranges = false})));
}

TEST_CASE_METHOD(inspected, "a cursor stays with its element when a setter moves that") {
    using numbers = std::vector<int>;
    const ref<Booth> booth = keel::make<Booth>();
    const cursor marks = keel::inspect(types, *booth)["marks"];
    booth->stored_marks = {3, 5};
    booth->tidy = [](numbers& all) {
        std::sort(all.begin(), all.end());
        all.erase(std::unique(all.begin(), all.end()), all.end());
    };
    const cursor added = value_of(marks.append());
    CHECK((added.index() == 0U && added.set(9) && added.index() == 2U && added.set(4)));
    CHECK(booth->marks() == numbers{3, 4, 5});
    CHECK(refused(value_of(marks.append(5)).set(1), errc::bad_path, "dropped the new element"));

    // These two change the other elements, and move none.
    booth->tidy = [](numbers& all) {
        for (std::size_t index = 1; index < all.size(); ++index) {
            all[index] = (std::max)(all[index], all[index - 1] + 1);
        }
    };
    const cursor first = marks[0];
    CHECK((first.set(4) && first.index() == 0U && booth->marks() == numbers{4, 5, 6}));
    booth->tidy = [](numbers& all) {
        for (int& each : all) {
            each *= 10;
        }
    };
    CHECK(value_of(marks.insert(1, 2)).index() == 1U);

    hatch->queue.push({2, nullptr});
    hatch->queue.push({1, &ink});
    const cursor coat = value_of(whole["queue"].append(Coat{5, nullptr}));
    CHECK((coat["shade"].set(0) && coat["shade"].set(7) && hatch->queue.top().shade == 7));
    hatch->queue.pop();
    CHECK(hatch->queue.top().shade == 2);
}

TEST_CASE_METHOD(inspected, "only a new value needs a context, and a failed edit changes nothing") {
    CHECK(refused(whole["pens"].append(), errc::cannot_create, "Ink"));
    CHECK(succeeded(whole["pens"].append({.context = ink})));
    CHECK(succeeded(keel::inspect(types, *hatch, {.context = ink})["pens"].insert(0)));
    const keel::value two = value_of(keel::get(types, *hatch, "pens"));
    CHECK(!whole["pens"].set(keel::compound{keel::value{keel::compound{"broad"}}}));
    CHECK((hatch->pens.size() == 2 && whole["pens"].erase(0)));
    CHECK((keel::set(types, *hatch, "pens", two) && hatch->pens.size() == 2));

    hatch->box.pens.push_back(std::make_unique<Pen>(ink));
    CHECK(refused(whole["box"].get(), errc::cannot_create, "Ink"));
    CHECK(succeeded(keel::get(types, *hatch, "box", {.context = ink})));
    CHECK(refused(whole["box"].set(keel::compound{5, two}), errc::cannot_create, "Ink"));
    CHECK((hatch->box.size == 1 && hatch->box.pens.size() == 1));
    CHECK((whole["box"].set(keel::compound{5, keel::compound{}}) && hatch->box.size == 5));

    hatch->seal.is_sealed = true;
    CHECK(refused(whole["seal"].set(keel::compound{1, 2}), errc::bad_value, "sealed"));
    CHECK(hatch->seal.before == 0);
    CHECK(refused(whole["path"].append({.limits = {.size = 2}}), errc::limit_exceeded, "size"));
    CHECK(hatch->path.empty());
}

TEST_CASE_METHOD(inspected, "for_each_field lends cursors that can be edited and kept") {
    std::vector<cursor> kept;
    const auto visit = [&](const cursor& field) {
        CHECK(field.name() == whole.name_at(kept.size() % whole.size()));
        kept.push_back(field);
        if (field.is<float>()) {
            CHECK(succeeded(field.set(value_of(field.as<float>()) + 1)));
        }
    };
    CHECK((keel::for_each_field(types, *hatch, visit) && whole.for_each_field(visit)));
    CHECK((kept.size() == 2 * whole.size() && kept[0] == whole["spot"] && hatch->speed == 92));

    // The setter replaces the struct that is being visited.
    CHECK(succeeded(whole["finish"]["coats"][0].for_each_field(
        [](const cursor& field) { CHECK(succeeded(field.set(9))); })));
    CHECK(hatch->stored_finish.coats[0].shade == 9);
    CHECK(refused(whole["speed"].for_each_field(visit), errc::wrong_type, "no struct"));
}
