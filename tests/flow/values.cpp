#include "support/stage.hpp"

#include <keel/flow.hpp>
#include <keel/stream.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

namespace {

using namespace support;
using keel::compound;
using keel::errc;
using keel::value;

struct Mend {
    int points;
};

struct Wound {
    int points;
};

using Effect = std::variant<Mend, Wound>;

struct Turns {
    double count;

    friend constexpr auto describe(keel::tag<Turns>) {
        return keel::members(keel::member<&Turns::count>(),
                             keel::conversion([](Turns turns) { return turns.count * 360; }),
                             keel::conversion([](int whole) { return Turns{whole * 1.0}; }));
    }
};

struct Badge {
    int number;

    friend constexpr auto describe(keel::tag<Badge>) {
        return keel::codec([](const Badge& badge) { return badge.number; },
                           [](int saved) { return Badge{saved}; });
    }
};

struct Tune {
    int notes;
};

struct Parcel {
    keel::ref<Lever> owned;
    keel::weak<Lever> seen;
    keel::shared_array<float> weights;
};

/// Says what its slots get. It makes their types known to the catalog.
class Inbox : public keel::object<Inbox> {
public:
    keel::signal<> rang;
    std::string got;
    keel::asset<Tune> tune;

    void suffer(Effect effect) { got += effect.index() == 0 ? "mend " : "wound "; }
    void turn(Turns turns) { got += value{turns.count}.text() + " "; }
    void tilt(double degrees) { got += value{degrees}.text() + " "; }
    void move(float x, float y) { got += value{compound{x, y}}.text() + " "; }
    void play(keel::asset<Tune> next) { tune = std::move(next); }

    friend constexpr auto describe(keel::tag<Inbox>) {
        return keel::members(keel::member<&Inbox::rang>(), keel::member<&Inbox::got>(),
                             keel::member<&Inbox::tune>().transient(),
                             keel::member<&Inbox::suffer>(), keel::member<&Inbox::turn>(),
                             keel::member<&Inbox::tilt>(), keel::member<&Inbox::move>(),
                             keel::member<&Inbox::play>());
    }
};

namespace first {

enum class Rank { low, high, gone };

struct Loot {
    int gold;
    int gems;
    int dust;
    Rank rank;
};

struct Key {
    int door;
};

} // namespace first

namespace second {

enum class Rank { top, middle, low };

constexpr auto describe(keel::tag<Rank>) {
    return keel::members(keel::renamed("high", "top"), keel::retired("gone"));
}

struct Loot {
    Rank rank;
    int jewels;
    int gold;
    int luck = 7;

    friend constexpr auto describe(keel::tag<Loot>) {
        return keel::members(keel::renamed("gems", "jewels"), keel::retired("dust"));
    }
};

struct Pass {
    int door;

    friend constexpr auto describe(keel::tag<Pass>) { return keel::formerly("Key"); }
};

class Chest : public keel::object<Chest> {
public:
    keel::signal<Loot> opened;

    friend constexpr auto describe(keel::tag<Chest>) { return keel::member<&Chest::opened>(); }
};

} // namespace second

const keel::catalog& with_inbox() {
    static const keel::catalog types{keel::registry<flow::types, Lever, Inbox>{}};
    return types;
}

const keel::catalog& with_chest() {
    static const keel::catalog types{keel::registry<flow::types, Lever, second::Chest>{}};
    return types;
}

value after_save(const flow::saved_value& given, const keel::catalog& types = stage_types()) {
    return value_of(
               keel::from_bytes<flow::saved_value>(types, value_of(keel::to_bytes(types, given))))
        .get();
}

template <class T>
T as(const value& given) {
    return value_of(given.as<T>());
}

/// A running graph in which a delay leads to a slot of an Inbox.
class waiting : public no_leaks {
public:
    enum class trip { none, file, clone };

    waiting() {
        assets.add_loader<Tune>([](keel::asset_job&) { return Tune{8}; });
        logic->add<flow::delay>("wait");
        logic->add<flow::variable>("last");
        logic->add<Inbox>("inbox");
    }

    void lead_to(std::string_view slot) const {
        require_success(logic->wire(types, "wait", "out", "inbox", slot));
        require_success(logic->wire(types, "last", "out", "inbox", slot));
        require_success(logic->start(host));
    }

    /// Gives it to the delay and to the variable.
    void give(const value& given) const {
        logic->find<flow::delay>("wait")->in(given);
        logic->find<flow::variable>("last")->set(given);
    }

    Inbox& finish(trip how) {
        if (how != trip::none) {
            logic = value_of(
                how == trip::clone
                    ? keel::clone(types, logic)
                    : keel::from_bytes<graph_ref>(types, value_of(keel::to_bytes(types, logic))));
            require_success(logic->start(host));
        }
        require_success(logic->update(1));
        logic->find<flow::variable>("last")->get();
        return *logic->find<Inbox>("inbox");
    }

    const keel::catalog& types = with_inbox();
    keel::asset_cache assets{types};
    flow::host host{types, assets};
    graph_ref logic = keel::make<flow::graph>();
};

TEST_CASE_METHOD(waiting, "a value comes out of a delay, a variable and a post as it went in") {
    const trip how = GENERATE(trip::none, trip::file, trip::clone);
    const auto sent = [&](std::string_view slot, const value& given) -> Inbox& {
        lead_to(slot);
        give(given);
        require_success(logic->post("inbox", slot, given));
        return finish(how);
    };
    SECTION("a variant") {
        CHECK(sent("suffer", Effect{Wound{3}}).got == "wound wound wound ");
    }
    SECTION("one alternative") {
        CHECK(sent("suffer", Wound{3}).got == "wound wound wound ");
    }
    SECTION("a type with a conversion") {
        CHECK(sent("tilt", Turns{0.5}).got == "180 180 180 ");
    }
    SECTION("a number that a conversion takes") {
        CHECK(sent("turn", 2).got == "2 2 2 ");
    }
    SECTION("a struct for several parameters") {
        CHECK(sent("move", Spot{1, 2}).got == "(1, 2) (1, 2) (1, 2) ");
    }
    SECTION("an asset") {
        CHECK(sent("play", assets.get<Tune>("jig")).tune.ready());
    }
    SECTION("the key of an asset") {
        CHECK(sent("play", "jig").tune.ready());
    }
}

TEST_CASE_METHOD(waiting, "a posted asset that is only a key comes from the host's cache") {
    require_success(logic->start(host));
    require_success(logic->post("inbox", "play", keel::asset<Tune>{"jig"}));
    CHECK(finish(trip::none).tune.ready());
}

TEST_CASE_METHOD(waiting, "an asset among a wire's constants comes from the host's cache") {
    auto& inbox = *logic->find<Inbox>("inbox");
    SECTION("wired before the start") {
        require_success(logic->wire(types, "inbox", "rang", "inbox", "play", "jig"));
        require_success(logic->start(host));
        inbox.rang();
    }
    SECTION("wired while it runs") {
        require_success(logic->start(host));
        require_success(logic->wire(types, "inbox", "rang", "inbox", "play", "jig"));
        inbox.rang();
    }
    SECTION("wired without the graph") {
        require_success(logic->start(host));
        keel::wire<&Inbox::rang, &Inbox::play>(inbox, inbox, keel::asset<Tune>{"jig"});
        inbox.rang();
    }
    CHECK(inbox.tune.ready());
}

TEST_CASE("a value whose type the catalog lacks converts, prints and compares after a load") {
    using Stock = std::map<std::string, std::vector<Effect>>;
    const Stock stock{{"a", {Wound{1}, Mend{2}}}, {"b", {}}};
    for (const value& given :
         compound{stock, Effect{Wound{3}}, Wound{3}, first::Rank::high, std::optional{Mend{4}},
                  std::tuple{1, Wound{2}, "three" + std::string{}}, std::vector{3, 1, 1},
                  keel::shared_array<float>{1.5F, 2}}) {
        CAPTURE(given.text());
        const value loaded = after_save(given);
        CHECK(loaded.text() == given.text());
        CHECK((loaded == given && given == loaded && loaded == after_save(given)));
        CHECK(after_save(loaded) == given);
        CHECK(std::ranges::equal(value_of(keel::to_bytes({}, flow::saved_value{loaded})),
                                 value_of(keel::to_bytes({}, flow::saved_value{given}))));
    }
    CHECK(as<Stock>(after_save(stock)).at("a").at(0).index() == 1);
    CHECK(as<Effect>(after_save(Wound{3})).index() == 1);
    CHECK(as<std::vector<Effect>>(after_save(std::vector{Wound{3}})).at(0).index() == 1);
    CHECK(as<std::string>(after_save(first::Rank::high)) == "high");
    CHECK(as<std::tuple<std::string>>(after_save(Wound{3})) == std::tuple<std::string>{"3"});
    CHECK(as<std::variant<int, Badge>>(after_save(Badge{3})).index() == 1);
    CHECK(after_save(Wound{3}) != Mend{3});
    CHECK(refused(after_save(Effect{Wound{3}}).as<Mend>(), errc::wrong_type, "holds a Wound"));
}

TEST_CASE("a container of saved values may itself wait") {
    using Settings = std::map<std::string, flow::saved_value>;
    const auto loaded = as<Settings>(after_save(Settings{{"effect", Effect{Wound{3}}}}));
    CHECK(as<Effect>(loaded.at("effect").get()).index() == 1);
}

TEST_CASE("a value from an earlier release is matched by name") {
    const keel::catalog& types = GENERATE(true, false) ? with_chest() : stage_types();
    const value loot = after_save(first::Loot{1000, 1, 5, first::Rank::high}, types);
    CHECK(loot.is<second::Loot>() == (&types == &with_chest()));
    CHECK(value{as<second::Loot>(loot)}.text() == "{rank: top, jewels: 1, gold: 1000, luck: 7}");
    CHECK(as<second::Rank>(after_save(first::Rank::high, types)) == second::Rank::top);
    CHECK(after_save(first::Rank::high, types) < second::Rank::middle);
    CHECK(!after_save(first::Rank::gone, types).as<second::Rank>());
    CHECK(as<std::vector<second::Rank>>(after_save(std::vector{first::Rank::gone, first::Rank::low},
                                                   types)) == std::vector{second::Rank::low});

    using Old = std::variant<first::Key, Mend, Wound>;
    using New = std::variant<Wound, int, Mend, second::Pass>;
    CHECK(as<New>(after_save(Old{Wound{1}}, types)).index() == 0);
    CHECK(as<New>(after_save(Old{first::Key{1}}, types)).index() == 3);
    CHECK(as<New>(after_save(first::Key{1}, types)).index() == 3);
    CHECK(refused(after_save(Mend{1}, types).as<second::Pass>(), errc::unknown_name, "points"));
}

TEST_CASE_METHOD(stage, "compare orders enums as C++ does, and reads the constants of a file") {
    const auto holds = [](flow::comparison how, const value& left, const value& right) {
        const auto test = keel::make<flow::compare>(how, right);
        bool passed = false;
        test->out.connect([&passed](bool answer) { passed = answer; });
        test->in(left);
        return passed;
    };
    using enum flow::comparison;
    using first::Rank;
    CHECK(holds(greater, Mood::angry, Mood::calm));
    CHECK(holds(greater, Mood::angry, "calm"));
    CHECK(holds(less, "calm", Mood::angry));
    CHECK(holds(greater, Rank::high, after_save(Rank::low)));
    CHECK(holds(greater, after_save(Rank::high), after_save(Rank::low)));
    CHECK(holds(less, "low", after_save(Rank::high)));
    CHECK(holds(equal, Spot{1, 2}, compound{1, 2}));
    CHECK(holds(equal, after_save(Wound{1}), compound{1}));
    CHECK(holds(not_equal, Effect{Wound{1}}, Effect{Mend{1}}));
}

TEST_CASE_METHOD(stage, "a ref that waits owns its object, and a weak does not") {
    keel::ref<Lever> seen = keel::make<Lever>();
    auto& last = logic->add<flow::variable>("last");
    const auto& watcher = logic->add<flow::variable>("watcher", keel::weak{seen});
    auto& lever = logic->add<Lever>("lever");
    start();
    last.set(Parcel{keel::make<Lever>(), &lever, {1, 2}});
    seen = nullptr;
    CHECK(as<keel::ref<Lever>>(watcher.held.get()) == nullptr);
    reload();
    reload();
    const auto parcel = as<Parcel>(logic->find<flow::variable>("last")->held.get());
    CHECK(parcel.owned != nullptr);
    CHECK(parcel.seen.lock().get() == logic->find<Lever>("lever"));
    CHECK(parcel.weights.size() == 2);
}

TEST_CASE_METHOD(stage, "a subgraph's parameter keeps its type, or takes a name for an enum") {
    const graph_ref inner = keel::make<flow::graph>();
    inner->add<flow::parameter>("effect", Effect{Mend{0}});
    inner->add<flow::parameter>("mood", Mood::calm);
    store("inner", inner);
    auto& use = logic->add<flow::subgraph>("use", "inner");
    use.parameters = {{"effect", Effect{Wound{3}}}, {"mood", "angry"}};
    start();
    reload();
    CHECK(as<Effect>(logic->find<flow::parameter>("use/effect")->held.get()).index() == 1);
    CHECK(as<Mood>(logic->find<flow::parameter>("use/mood")->held.get()) == Mood::angry);
}

TEST_CASE_METHOD(stage, "a variable is set and read by path with its type") {
    auto& last = logic->add<flow::variable>("last");
    require_success(keel::set(types, last, "value", Effect{Wound{3}}));
    CHECK(last.held.get().is<Effect>());
    CHECK(value_of(keel::get(types, last, "value.points")) == 3);
    CHECK(as<Effect>(value_of(keel::get(types, last, "value"))).index() == 1);
}

TEST_CASE_METHOD(stage, "each message of a stream may hold values of new types") {
    keel::memory_pipe pipe;
    const compound all{1, Mood::angry, Spot{1, 2}, Mood::calm};
    keel::writer out{types, pipe};
    for (const value& each : all) {
        require_success(out.write(keel::make<flow::variable>(each)));
    }
    keel::reader in{types, pipe};
    for (const value& each : all) {
        CHECK(value_of(in.read<keel::ref<flow::variable>>())->held.get() == each);
    }
}

TEST_CASE_METHOD(stage, "a view is refused where it would have to wait") {
    const std::vector<int> numbers{1, 2};
    auto& wait = logic->add<flow::delay>("wait");
    auto& last = logic->add<flow::variable>("last");
    start();
    const value view{std::span{numbers}};
    CHECK(refused(keel::call(types, wait, "in", view), errc::wrong_type, "does not own"));
    CHECK(refused(keel::call(types, last, "set", view), errc::wrong_type, "does not own"));
    CHECK(refused(logic->post("wait", "in", view), errc::wrong_type, "does not own"));
    CHECK(logic->idle());
}

enum class Gear { low, high };

class Gearbox : public keel::object<Gearbox> {
public:
    Gear gear = Gear::low;

    void shift(Gear next) { gear = next; }

    friend constexpr auto describe(keel::tag<Gearbox>) {
        return keel::members(keel::member<&Gearbox::gear>(), keel::member<&Gearbox::shift>());
    }
};

TEST_CASE("an enum's unnamed value arrives if it waits as digits, as in a file from 0.2.0") {
    const keel::catalog types{keel::registry<flow::types, Gearbox>{}};
    const flow::host host{types};
    const keel::ref<flow::graph> logic = keel::make<flow::graph>();
    flow::delay& wait = logic->add<flow::delay>("wait", 1.0);
    const Gearbox& box = logic->add<Gearbox>("box");
    REQUIRE(logic->wire(types, "wait", "out", "box", "shift"));
    REQUIRE(logic->start(host));
    wait.in("7");
    REQUIRE(logic->update(2));
    CHECK(box.gear == Gear{7});
    CHECK_FALSE(value{"7"}.as<Gear>());
}

} // namespace
