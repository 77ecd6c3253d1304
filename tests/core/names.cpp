#include <keel/core.hpp>

#include <catch2/catch_test_macros.hpp>

namespace game {

struct Door {
    int speed_;
    int größe;
    struct Hinge {};
};

template <class... Contents>
struct Box {
    struct Lid {};
};

enum class Team { red, blue2 };

} // namespace game

namespace {

using namespace keel::detail;

struct Hidden {};

TEST_CASE("a type's name is qualified, and has no keyword") {
    STATIC_REQUIRE(type_name<int> == "int");
    STATIC_REQUIRE(type_name<game::Door> == "game::Door");
    STATIC_REQUIRE(type_name<game::Team> == "game::Team");
    STATIC_REQUIRE(type_name<game::Box<double>> == "game::Box<double>");
    STATIC_REQUIRE(without_keyword("struct game::Door") == "game::Door");
    STATIC_REQUIRE(without_keyword("classroom") == "classroom");
}

TEST_CASE("an unqualified name loses its scopes and keeps those of its arguments") {
    struct Local {};
    STATIC_REQUIRE(unqualified(type_name<game::Door::Hinge>) == "Hinge");
    STATIC_REQUIRE(unqualified(type_name<game::Box<game::Door>>) == "Box<game::Door>");
    STATIC_REQUIRE(unqualified(type_name<game::Box<void (*)(game::Door)>::Lid>) == "Lid");
    STATIC_REQUIRE(unqualified(type_name<Hidden>) == "Hidden");
    STATIC_REQUIRE(unqualified(type_name<Local>) == "Local");
}

TEST_CASE("members and enumerators are named by their last identifier") {
    STATIC_REQUIRE(last_identifier(spell_values<&game::Door::speed_>()) == "speed_");
    STATIC_REQUIRE(last_identifier(spell_values<&game::Door::größe>()) == "größe");
    STATIC_REQUIRE(last_identifier(spell_values<game::Team::blue2>()) == "blue2");
    STATIC_REQUIRE(last_identifier(spell_values<game::Team{7}>()).empty());
    STATIC_REQUIRE(last_identifier(spell_values<game::Team{-7}>()).empty());
}

TEST_CASE("a name's hash depends on every letter and on the seed") {
    STATIC_REQUIRE(hash_name("Door") != hash_name("Doos"));
    STATIC_REQUIRE(hash_name("Door") != hash_name("Odor"));
    STATIC_REQUIRE(hash_name("Door") != hash_name("Door", 1));
}

TEST_CASE("a hash set numbers hashes in order, even those that want one place") {
    hash_set<3> set;
    CHECK(set.insert(8) == 0);
    CHECK(set.insert(0) == 1);
    CHECK(set.insert(16) == 2);
    CHECK(set.insert(0) == 1);
    CHECK(set.find(16) == 2);
    CHECK(set.find(24) == set.size());
}

TEST_CASE("a name identifies a type in another module, unless it is local to a file") {
    const char other_module = 0;
    const auto from_elsewhere = [&](type_identity copy) {
        copy.home = &other_module;
        return copy;
    };
    CHECK(identity_of<game::Door> == from_elsewhere(identity_of<game::Door>));
    CHECK(identity_of<game::Door> != from_elsewhere(identity_of<game::Team>));
    CHECK(identity_of<Hidden> == identity_of<Hidden>);
    CHECK(identity_of<Hidden> != from_elsewhere(identity_of<Hidden>));
    CHECK(identity_of<game::Box<Hidden>> != from_elsewhere(identity_of<game::Box<Hidden>>));
}

} // namespace
