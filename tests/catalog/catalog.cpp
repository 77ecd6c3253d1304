#include "support/creatures.hpp"
#include "support/no_leaks.hpp"
#include "support/results.hpp"

#include <keel/catalog.hpp>

#include <catch2/catch_test_macros.hpp>

#include <memory>
#include <string>

namespace {

using namespace zoo;
using keel::catalog;
using keel::errc;
using keel::registry;
using keel::type_of;
using support::no_leaks;
using support::refused;
using support::succeeded;
using support::value_of;

class Abstract : public keel::object<Abstract, Moving> {};

struct Pond {};

class Frog : public keel::object<Frog> {
public:
    explicit Frog(Pond& home) : pond(&home) {}
    Pond* pond;

    friend constexpr auto describe(keel::tag<Frog>) {
        return keel::members(keel::member<&Frog::pond>().transient(),
                             keel::constructor([](Pond& home) { return Frog{home}; }));
    }
};

template <class T>
class Cage : public keel::object<Cage<T>> {};

constexpr auto describe(keel::tag<Cage<Bird>>) {
    return keel::named("BirdCage");
}

namespace music {
class Rock : public keel::object<Rock> {};
} // namespace music

std::string listing(const catalog& types) {
    std::string names;
    for (const keel::class_info* const info : types.classes()) {
        names += info->name();
        names += ' ';
    }
    return names;
}

TEST_CASE("a catalog finds a class by its saved name or its type") {
    const catalog types{registry<Bird, Cage<Bird>>{}};
    CHECK(listing(types) == "Creature Moving Flying Bird BirdCage ");
    CHECK(types.find("Bird")->type() == type_of<Bird>());
    CHECK(types.find(type_of<Cage<Bird>>()) == types.find("BirdCage"));
    CHECK(types.find("bird") == nullptr);
    CHECK(types.find("") == nullptr);
    CHECK(types.find(type_of<Duck>()) == nullptr);
    CHECK(catalog{}.find("Bird") == nullptr);
    CHECK(listing(catalog{registry<>{}}).empty());
}

TEST_CASE_METHOD(no_leaks, "a catalog creates an object by name, as any base or facet") {
    const catalog types{registry<Duck>{}};
    CHECK(keel::is_exactly<Duck>(value_of(types.create("Duck"))));
    CHECK(value_of(types.create<Creature>("Bird")).use_count() == 1);
    CHECK(value_of(types.create<Swimming>("Duck"))->speed() == 3);
    CHECK(keel::is_exactly<Bird>(value_of(types.find("Bird")->create())));
}

TEST_CASE_METHOD(no_leaks, "creation says why it cannot be done") {
    const catalog types{registry<Duck, Abstract>{}};
    CHECK(refused(types.create("Goose"), errc::unregistered_class, "Goose is not in the catalog"));
    CHECK(refused(types.create<Duck>("Bird"), errc::wrong_type, "a Bird is not a Duck"));
    CHECK(refused(types.create("Abstract"), errc::cannot_create, "Abstract: it is abstract"));
    CHECK(refused(types.create<Flying>("Flying"), errc::cannot_create, "cannot create a Flying"));
    CHECK_FALSE(types.find("Abstract")->can_create());
}

TEST_CASE_METHOD(no_leaks, "creation passes the context to a class's constructor") {
    const catalog types{registry<Frog>{}};
    Pond pond;
    CHECK(value_of(types.create<Frog>("Frog", pond))->pond == &pond);
    CHECK(refused(types.create("Frog"), errc::cannot_create, "Pond; pass one in the context"));
}

TEST_CASE("a catalog has a guest's classes from join until part") {
    catalog host{registry<Bird>{}};
    const catalog guest{registry<Duck>{}};
    for (int visit = 0; visit < 3; ++visit) {
        CHECK(succeeded(host.join(guest)));
        CHECK(succeeded(host.join(guest)));
        CHECK(listing(host) == "Creature Moving Flying Bird Swimming Duck ");
        CHECK(succeeded(host.create("Duck")));
        host.part(guest);
        CHECK(host.find(type_of<Duck>()) == nullptr);
        CHECK(host.find("Bird") != nullptr);
    }
    host.part(guest);
    CHECK(listing(host) == "Creature Moving Flying Bird ");
}

TEST_CASE("a class that two guests have stays until both have parted") {
    catalog host;
    const catalog first{registry<Rock>{}};
    const catalog second{registry<Rock>{}};
    REQUIRE((host.join(first) && host.join(second)));
    CHECK(listing(host) == "Rock ");
    host.part(first);
    CHECK(listing(host) == "Rock ");
    host.part(second);
    CHECK(listing(host).empty());
}

TEST_CASE("either catalog may be destroyed first, and a copy has the same guests") {
    auto host = std::make_unique<catalog>();
    auto guest = std::make_unique<catalog>(registry<Rock>{});
    REQUIRE(succeeded(host->join(*guest)));
    const catalog copy = *host;
    host.reset();
    CHECK(listing(copy) == "Rock ");
    guest.reset();
    CHECK(listing(copy).empty());
}

TEST_CASE("what keeps a catalog sees its later joins, and may outlive it") {
    auto host = std::make_unique<catalog>(registry<Bird>{});
    auto guest = std::make_unique<catalog>(registry<Rock>{});
    const keel::detail::shared_catalog kept{*host};
    REQUIRE(succeeded(host->join(*guest)));
    host.reset();
    CHECK(listing(*kept) == "Creature Moving Flying Bird Rock ");
    guest.reset();
    CHECK(listing(*kept) == "Creature Moving Flying Bird ");
}

TEST_CASE("a guest parts when it is destroyed, and not when what keeps it is") {
    catalog host;
    auto guest = std::make_unique<catalog>(registry<Rock>{});
    REQUIRE(succeeded(host.join(*guest)));
    const keel::detail::shared_catalog kept{*guest};
    static_cast<void>(keel::detail::shared_catalog{kept});
    CHECK(listing(host) == "Rock ");
    guest.reset();
    CHECK(listing(host).empty());
    CHECK(listing(*kept) == "Rock ");
}

TEST_CASE("the classes of a temporary catalog stay joined, and its class_info stays valid") {
    catalog host;
    REQUIRE(succeeded(host.join(catalog{registry<Rock>{}})));
    CHECK(succeeded(host.create("Rock")));
    const keel::class_info* const bird = catalog{registry<Bird>{}}.find("Bird");
    CHECK(succeeded(bird->create()));
}

TEST_CASE("two classes of one name cannot meet, however far apart they join") {
    catalog host{registry<Rock>{}};
    catalog middle;
    const catalog guest{registry<Creature, music::Rock>{}};
    CHECK(refused(host.join(guest), errc::name_clash, "music::Rock are both saved as Rock"));
    REQUIRE(succeeded(host.join(middle)));
    CHECK(refused(middle.join(guest), errc::name_clash, "zoo::Rock and another"));
    CHECK(listing(host) == "Rock ");
}

TEST_CASE("a guest's guests are found, but catalogs cannot join in a ring") {
    catalog top;
    catalog middle;
    catalog bottom{registry<Rock>{}};
    REQUIRE((top.join(middle) && middle.join(bottom)));
    CHECK(top.find("Rock") != nullptr);
    CHECK(refused(top.join(top), errc::name_clash, "cannot join itself"));
    CHECK(refused(bottom.join(top), errc::name_clash, "one that it is in"));
}

} // namespace
