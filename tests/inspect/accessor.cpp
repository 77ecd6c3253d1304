#include "support/results.hpp"

#include <keel/catalog.hpp>
#include <keel/catalog/name_cache.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

// Accessors, and the names that a catalog remembers for them and for paths.

namespace {

using keel::accessor;
using keel::errc;
using keel::value;
using support::refused;
using support::succeeded;
using support::value_of;

struct Point {
    float x = 0;
    float y = 0;
};

struct Paint {};

struct Brush {
    explicit Brush(Paint&) {}
    Brush(Brush&&) = default; // C++ cannot copy it, so a copy must be constructed.
    std::vector<int> strokes{1, 2, 3};

    friend constexpr auto describe(keel::tag<Brush>) {
        return keel::members(keel::constructor([](Paint& paint) { return Brush(paint); }),
                             keel::member<&Brush::strokes>());
    }
};

Paint paint;

struct Sign {
    std::string text;
    int size = 1;
    int cached = 0;

    friend constexpr auto describe(keel::tag<Sign>) {
        return keel::members(keel::member<&Sign::text>(), keel::member<&Sign::size>().range(1, 9),
                             keel::member<&Sign::cached>().transient());
    }
};

struct Worn : keel::facet<Worn> {
    Point dent;

    friend constexpr auto describe(keel::tag<Worn>) { return keel::member<&Worn::dent>(); }
};

class Gate : public keel::object<Gate> {
public:
    Point position;
    float speed = 90;
    std::optional<int> code;
    Sign sign;
    keel::ref<Gate> next;
    std::vector<Point> posts;
    std::map<std::string, int> tolls;
    Brush brush{paint};

    [[nodiscard]] Point hinge() const { return hinge_; }
    keel::result<void> set_hinge(Point given) {
        if (given.x < 0) {
            return keel::error{errc::bad_value, "the hinge is inside the wall"};
        }
        hinge_ = given;
        return {};
    }

    friend constexpr auto describe(keel::tag<Gate>) {
        return keel::members(
            keel::member<&Gate::position>(), keel::member<&Gate::speed>().range(0, 360),
            keel::member<&Gate::code>(), keel::member<&Gate::sign>(), keel::member<&Gate::next>(),
            keel::member<&Gate::posts>(), keel::member<&Gate::tolls>(),
            keel::member<&Gate::brush>(), keel::property("hinge", &Gate::hinge, &Gate::set_hinge));
    }

private:
    Point hinge_;
};

struct OldGate : keel::object<OldGate, Gate, Worn> {};

struct Bucket : keel::object<Bucket, Worn> {
    [[nodiscard]] int volume() const { return 5; }

    friend constexpr auto describe(keel::tag<Bucket>) { return keel::member<&Bucket::volume>(); }
};

struct Chain : keel::object<Chain> {
    std::optional<keel::ref<Chain>> link;

    friend constexpr auto describe(keel::tag<Chain>) { return keel::member<&Chain::link>(); }
};

const keel::catalog& gate_types() {
    static const keel::catalog types{keel::registry<OldGate, Bucket, Chain>{}};
    return types;
}

accessor in_gate(const char* path) {
    return value_of(accessor::find<Gate>(gate_types(), path));
}

} // namespace

TEST_CASE("an accessor gets and sets a member of any derived object, and converts") {
    const accessor y = in_gate("position.y");
    const std::vector<keel::ref<Gate>> gates{keel::make<OldGate>(), keel::make<Gate>(),
                                             keel::make<OldGate>()};
    for (const keel::ref<Gate>& gate : gates) {
        CHECK(succeeded(y.set(*gate, 2.5F)));
        CHECK(gate->position.y == 2.5F);
        CHECK(gate->position.x == 0);
        CHECK(value_of(y.get<float>(static_cast<const keel::any_object&>(*gate))) == 2.5F);
        CHECK(succeeded(y.set(*gate, "4")));
        CHECK(value_of(y.get<int>(*gate)) == 4);
        CHECK(value_of(y.get(*gate)).is<float>());
        CHECK(refused(y.get<Point>(*gate), errc::wrong_type, "Gate.position.y: f32 does not"));
    }
}

TEST_CASE("an accessor finds a facet's member wherever the class has put it") {
    const accessor dent = value_of(accessor::find<Worn>(gate_types(), "dent.y"));
    const keel::ref<OldGate> gate = keel::make<OldGate>();
    const keel::ref<Bucket> bucket = keel::make<Bucket>();
    for (const float depth : {1.F, 2.F, 3.F}) {
        CHECK(succeeded(dent.set(*gate, depth)));
        CHECK(succeeded(dent.set(*bucket, -depth)));
        CHECK(gate->dent.y == depth);
        CHECK(bucket->dent.y == -depth);
        CHECK(value_of(dent.get<float>(*bucket)) == -depth);
    }
}

TEST_CASE("an accessor is refused for a wrong path, and refuses an object of another class") {
    const auto find = [](const char* path) { return accessor::find<Gate>(gate_types(), path); };
    CHECK(refused(find("position.z"), errc::unknown_name, "Gate.position.z: Point has no field z"));
    CHECK(refused(find("posts[1"), errc::bad_path, "needs a closing bracket at column 8"));
    CHECK(refused(accessor::find<Gate>({}, "speed"), errc::unregistered_class, "Gate"));

    const accessor speed = in_gate("speed");
    const keel::ref<Gate> gate = keel::make<Gate>();
    const keel::ref<Bucket> bucket = keel::make<Bucket>();
    for (int round = 0; round < 3; ++round) {
        CHECK(refused(speed.get<float>(*bucket), errc::wrong_type, "for a Gate, and a Bucket is"));
        CHECK(refused(speed.set(*bucket, 1.F), errc::wrong_type, "for a Gate, and a Bucket is"));
        CHECK(refused(speed.set(*gate, 400.F), errc::bad_value, "outside the range of speed"));
        CHECK(value_of(speed.get<float>(*gate)) == 90);
    }
}

TEST_CASE("an accessor checks handles and containers at each use") {
    const accessor toll = in_gate(R"(next.tolls["a \" cart"])");
    const keel::ref<Gate> gate = keel::make<Gate>();
    CHECK(refused(toll.get<int>(*gate), errc::bad_path, "what comes before this is empty"));
    gate->next = keel::make<OldGate>();
    CHECK(refused(toll.set(*gate, 1), errc::bad_path, "there is no key"));
    gate->next->tolls = {{"a \" cart", 2}, {"horse", 3}};
    CHECK(succeeded(toll.set(*gate, value_of(toll.get<int>(*gate)) + 5)));
    CHECK(gate->next->tolls.at("a \" cart") == 7);
}

TEST_CASE("a struct that is assigned in place keeps its transients, and is refused whole") {
    const accessor sign = in_gate("sign");
    const keel::ref<Gate> gate = keel::make<Gate>();
    gate->sign.cached = 7;
    CHECK(succeeded(sign.set(*gate, Sign{"open", 2, 0})));
    CHECK(refused(sign.set(*gate, Sign{"shut", 10, 0}), errc::bad_value, "range of size"));
    CHECK(gate->sign.text == "open");
    CHECK(gate->sign.cached == 7);
}

TEST_CASE("emptying an optional may destroy the object that has it") {
    keel::ref<Chain> owner = keel::make<Chain>();
    Chain& ring = *owner;
    const keel::weak<Chain> watched = owner;
    ring.link = std::move(owner);
    CHECK(succeeded(keel::set(gate_types(), ring, "link", value{})));
    CHECK(!watched.lock());
}

TEST_CASE("an accessor outlives its catalog, and fails while its class has parted") {
    const keel::ref<Gate> gate = keel::make<Gate>();
    accessor x = value_of(accessor::find<Gate>(keel::catalog{gate_types()}, "position.x"));
    CHECK(succeeded(x.set(*gate, 1.F)));

    keel::catalog host;
    keel::catalog middle;
    const keel::catalog& plugin = gate_types();
    REQUIRE(succeeded(middle.join(plugin)));
    REQUIRE(succeeded(host.join(middle)));
    x = value_of(accessor::find<Gate>(host, "position.x"));
    const keel::ref<Bucket> bucket = keel::make<Bucket>();
    for (int round = 0; round < 2; ++round) {
        for (int use = 0; use < 3; ++use) {
            CHECK(value_of(x.get<float>(*gate)) == 1);
            CHECK(value_of(keel::get(host, *gate, "position.x")) == 1);
            CHECK(value_of(keel::call(host, *bucket, "volume")) == 5);
            CHECK(succeeded(host.create("Bucket")));
        }
        middle.part(plugin);
        CHECK(refused(x.get<float>(*gate), errc::unregistered_class, "Gate has left the catalog"));
        CHECK(refused(x.set(*gate, 2.F), errc::unregistered_class, "Gate has left the catalog"));
        CHECK(refused(keel::get(host, *gate, "position.x"), errc::unregistered_class, "Gate"));
        CHECK(refused(keel::call(host, *bucket, "volume"), errc::unregistered_class, "Bucket"));
        CHECK(refused(host.create("Bucket"), errc::unregistered_class, "Bucket"));
        REQUIRE(succeeded(middle.join(plugin)));
    }
}

TEST_CASE("an accessor's options give a context and limits") {
    const keel::ref<Gate> gate = keel::make<Gate>();
    const accessor brush = in_gate("brush");
    CHECK(refused(brush.get<Brush>(*gate), errc::cannot_create, "needs a"));
    CHECK(value_of(brush.get<Brush>(*gate, {.context = paint})).strokes.size() == 3);
    CHECK(succeeded(
        value_of(accessor::find<Gate>(gate_types(), "brush", {.context = paint})).get(*gate)));

    const accessor posts = in_gate("posts");
    const std::vector<Point> many(100);
    CHECK(refused(posts.set(*gate, many, {.limits = {.size = 99}}), errc::limit_exceeded, "size"));
    CHECK(refused(posts.set(*gate, many, {.limits = {.memory = 99}}), errc::limit_exceeded, "mem"));
    CHECK(gate->posts.empty());
    CHECK(succeeded(posts.set(*gate, many)));
}

TEST_CASE("random edits give the same by an accessor, by a remembered path and by a new one") {
    const std::vector<const char*> paths{"position", "position.x", "speed",     "code",
                                         "sign",     "sign.text",  "sign.size", "posts[1].y",
                                         "hinge",    "hinge.x",    "tolls[a]",  "next.speed"};
    const std::vector<value> values{value{},
                                    0,
                                    3,
                                    -1,
                                    2.5,
                                    400.F,
                                    true,
                                    "7",
                                    "far",
                                    Point{1, 2},
                                    Point{-1, 0},
                                    Sign{"a", 3, 0},
                                    std::optional<int>{4}};
    const auto make_gate = [] {
        keel::ref<Gate> gate = keel::make<Gate>();
        gate->posts.resize(2);
        gate->tolls["a"] = 1;
        gate->next = keel::make<Gate>();
        return gate;
    };
    const auto text_of = [](const keel::result<void>& set, const keel::result<value>& got) {
        return (set ? "" : set.error().message()) + got.value().text();
    };
    std::vector<accessor> accessors;
    accessors.reserve(paths.size());
    for (const char* const path : paths) {
        accessors.push_back(in_gate(path));
    }
    const std::vector<keel::ref<Gate>> gates{make_gate(), make_gate(), make_gate()};
    std::mt19937 random{15};
    for (int edit = 0; edit < 600; ++edit) {
        const std::size_t which = random() % paths.size();
        const value& given = values[random() % values.size()];
        const auto by_path = [&](const keel::catalog& types, Gate& gate) {
            const keel::result<void> set = keel::set(types, gate, paths[which], given);
            return text_of(set, keel::get(types, gate, paths[which]));
        };
        const std::string expected = by_path(keel::catalog{gate_types()}, *gates[0]);
        CHECK(by_path(gate_types(), *gates[1]) == expected);
        const keel::result<void> set = accessors[which].set(*gates[2], given);
        CHECK(text_of(set, accessors[which].get(*gates[2])) == expected);
    }
}

TEST_CASE("the cache tells apart names that differ in any one letter, or in their owner") {
    const auto* const owner = &keel::detail::identity_of<Point>;
    std::vector<std::string> names;
    for (std::size_t size = 1; size < 36; ++size) {
        names.emplace_back(size, 'a');
        for (std::size_t place = 0; place < size; ++place) {
            names.emplace_back(size, 'a')[place] = 'b';
        }
    }
    keel::detail::name_cache cache;
    std::ptrdiff_t number = 0;
    for (const std::string& name : names) {
        CHECK(cache.find(owner, name) == nullptr);
        cache.add(owner, name, {.offset = number++});
    }
    number = 0;
    for (const std::string& name : names) {
        const keel::detail::found_name* const found = cache.find(owner, name);
        CHECK((found != nullptr && found->offset == number));
        CHECK(cache.find(&keel::detail::identity_of<Sign>, name) == nullptr);
        ++number;
    }
}

TEST_CASE("the cache keeps apart the structs of two plugins that have one name") {
    const keel::detail::type_identity ours{"Settings"};
    keel::detail::type_identity theirs{"Settings"};
    theirs.home = nullptr;
    REQUIRE(ours == theirs);
    keel::detail::name_cache cache;
    cache.add(&ours, "volume", {.offset = 4});
    CHECK(cache.add(&theirs, "volume", {.offset = 400}).offset == 400);
    CHECK(cache.find(&ours, "volume")->offset == 4);

    // A class is in a catalog once, whichever module has made the object.
    cache.add(&ours, "speed", {.info = gate_types().find("Gate")});
    CHECK(cache.find(&theirs, "speed") != nullptr);
}
