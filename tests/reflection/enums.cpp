#include "reflection/checks.hpp"

#include <cstdint>
#include <string>

// Every enumerator is found, and a value that has several names survives an insertion.

namespace enums {
namespace {

using namespace portable;

template <class Enum>
std::string name_of(Enum value) {
    return keel::value{value}.text();
}

/// Whether the value loads as `wanted`, from bytes and from a text.
template <class To, class From>
bool becomes(From value, To wanted) {
    return value_of(reloaded<To>(value)) == wanted &&
           value_of(reloaded_from_text<To>(value)) == wanted;
}

PORTABLE_TEST("an enumerator is saved by its name, whatever its value") {
    enum class Old : std::int64_t {
        none,
        sword = 2000,
        shield,
        huge = INT64_MAX,
        tiny = INT64_MIN
    };
    enum class New : std::int64_t {
        tiny = -70001,
        none = 0,
        sword = 2000,
        axe,
        shield,
        huge = 70001
    };
    expect(becomes(Old::shield, New::shield) && becomes(Old::huge, New::huge) &&
           becomes(Old::tiny, New::tiny));
    expect(!keel::to_bytes({}, Old{2002}));
}

enum class Opaque : int;

PORTABLE_TEST("an enum that looked empty without reflection still takes any number") {
    enum class Id { invalid = 0x7FFFFFFF };
    expect(becomes(Id{77}, Id{77}) && name_of(Id::invalid) == "invalid");
    expect(becomes(Opaque{5}, Opaque{5}));
}

PORTABLE_TEST("a value is not saved under a marker") {
    enum class Old { potion, first_weapon, sword = first_weapon, bow, last_weapon = bow };
    enum class New {
        potion,
        first_weapon,
        dagger = first_weapon,
        sword,
        bow,
        axe,
        last_weapon = axe
    };
    expect(becomes(Old::sword, New::sword) && becomes(Old::bow, New::bow));

    enum class Plain { potion, sword, bow };
    expect(have_same_bytes(Old::sword, Plain::sword));
}

PORTABLE_TEST("markers are known in each style of name") {
    enum class Style {
        ITEM_WEAPONS_BEGIN,
        ITEM_SWORD = ITEM_WEAPONS_BEGIN,
        kFirstArmor,
        kHelmet = kFirstArmor,
        UIStart,
        Button = UIStart,
        START_FIRST,
        START_WALK = START_FIRST,
        Home,
        Default = Home,
        End,
        Last = End,
        firstborn,
        heir = firstborn,
    };
    std::string names;
    for (const std::string_view each : keel::value{Style{}}.type().enumerators()) {
        names += std::string{each} + " ";
    }
    expect(names == "ITEM_SWORD kHelmet Button START_WALK Home End firstborn ");
}

PORTABLE_TEST("a flag is not saved under a marker") {
    enum Old : unsigned { none, first_right = 1, read = first_right, write = 2, run = 4 };
    enum class New : unsigned {
        none,
        first_right = 1,
        list = first_right,
        read = 2,
        write = 4,
        run = 8
    };
    expect(becomes(Old(read | run), New{10}));
}

/// What a build without reflection saw of `potion, first_weapon, sword = first_weapon, bow`.
enum class Unreflected { potion, first_weapon, bow };

PORTABLE_TEST("a build without reflection refuses a name that it cannot see") {
    enum class Seen { potion, first_weapon, sword = first_weapon, bow };
    expect(fails_with(reloaded<Unreflected>(Seen::sword), "has no enumerator sword"));
    expect(becomes(Seen::bow, Unreflected::bow));
}

PORTABLE_TEST("a file that has a marker loads while the marker cannot have moved") {
    enum class Same { potion, first_weapon, sword = first_weapon, bow };
    enum class Reordered { first_weapon, sword = first_weapon, bow, potion };
    expect(becomes(Unreflected::first_weapon, Same::sword) &&
           becomes(Unreflected::first_weapon, Reordered::sword));
}

PORTABLE_TEST("a marker that comes without the other names is refused") {
    enum class Item { potion, first_weapon, dagger = first_weapon, sword, grey, gray = grey };
    expect(fails_with(keel::from_json<Item>({}, R"("first_weapon")"), "keel::renamed"));
    expect(value_of(keel::value{"first_weapon"}.as<Item>()) == Item::dagger); // it is not saved
    expect(value_of(keel::from_json<Item>({}, R"("gray")")) == Item::grey);
}

PORTABLE_TEST("a marker is refused if its enumerator has moved far, or has been removed") {
    enum class Far { potion, first_weapon, dagger = first_weapon, bow, sword };
    enum class Removed { potion, first_weapon, bow = first_weapon };
    expect(fails_with(reloaded<Far>(Unreflected::first_weapon), "keel::renamed"));
    expect(fails_with(reloaded<Removed>(Unreflected::first_weapon), "keel::renamed"));

    enum class Old { weapons, sword = weapons, bow };
    enum class New { weapons, bow = weapons };
    expect(fails_with(reloaded<New>(Old::sword), "keel::renamed"));
}

PORTABLE_TEST("a marker that may have moved is refused until the enum says what it meant") {
    enum class Inserted { potion, first_weapon, dagger = first_weapon, sword, bow };
    enum class Reordered { potion, first_weapon, bow = first_weapon, sword };
    const std::string_view advice = R"(keel::renamed("first_weapon", "..."))";
    expect(fails_with(reloaded<Inserted>(Unreflected::first_weapon), advice));
    expect(fails_with(
        reloaded<Inserted>(Unreflected::first_weapon, {.unknown = keel::unknown::skip}), advice));
    expect(fails_with(reloaded_from_text<Inserted>(Unreflected::first_weapon), advice));
    expect(fails_with(reloaded<Reordered>(Unreflected::first_weapon), advice));
    expect(becomes(Unreflected::bow, Inserted::bow));

    enum class Told {
        potion,
        first_weapon,
        dagger = first_weapon,
        sword[[= keel::formerly("first_weapon")]],
        bow
    };
    expect(becomes(Unreflected::first_weapon, Told::sword) && becomes(Told::dagger, Told::dagger));

    enum class Before { sword, last_weapon };
    enum class Appended { sword, bow, last_weapon, axe = last_weapon };
    expect(fails_with(reloaded<Appended>(Before::last_weapon), "keel::renamed"));
}

PORTABLE_TEST("a marker that its words do not show never loads as another enumerator") {
    enum class Old { potion, weapons, sword = weapons, bow };
    enum class New { potion, weapons, dagger = weapons, sword, bow };
    expect(becomes(Old::sword, Old::sword));
    expect(fails_with(reloaded<New>(Old::sword), "keel::renamed"));

    enum class Named { potion, weapons, sword[[= keel::named("sword")]] = weapons, bow };
    expect(becomes(Named::sword, New::sword));
}

/// Whether the load asks what the saved name meant.
template <class To, class From>
bool is_in_doubt(From value) {
    return becomes(value, value) && fails_with(reloaded<To>(value), "keel::renamed");
}

PORTABLE_TEST("such a marker is noticed wherever it stands, and whatever its value") {
    enum class Apart { weapons = 100, armor = 200, sword = weapons, bow, cap = armor };
    enum class ApartNew { weapons = 100, armor = 200, dagger = weapons, sword, bow, cap = armor };
    expect(is_in_doubt<ApartNew>(Apart::sword) && becomes(Apart::cap, ApartNew::cap));

    enum class Top { sword, top, bow = top };
    enum class TopNew { sword, bow, top, axe = top };
    expect(is_in_doubt<TopNew>(Top::bow));

    enum class Large { weapons = 5000, sword = weapons, bow = 5010 };
    enum class LargeNew { weapons = 5000, dagger = weapons, sword = 5010, bow = 5020 };
    expect(is_in_doubt<LargeNew>(Large::sword) && becomes(Large::bow, LargeNew::bow));

    enum class Moved { weapons, sword = weapons, bow, axe };
    enum class MovedNew { weapons, bow = weapons, axe, sword };
    expect(is_in_doubt<MovedNew>(Moved::sword) && becomes(Moved::axe, MovedNew::axe));
}

PORTABLE_TEST("an enumerator that sounds like a marker never loads as another") {
    enum class Stat { stats, max_health = stats };
    enum class StatNew { stats, max_mana = stats, max_health };
    expect(is_in_doubt<StatNew>(Stat::max_health));

    enum class Kit { first_aid, bandage, healing = first_aid };
    enum class KitNew { plaster, first_aid, bandage, healing = plaster };
    expect(is_in_doubt<KitNew>(Kit::first_aid));

    enum class Past { sword, last_weapon };
    enum class PastNew { sword, last_weapon, cap = last_weapon, helmet };
    expect(is_in_doubt<PastNew>(Past::last_weapon));
}

PORTABLE_TEST("a marker that comes later casts no doubt on an enumerator") {
    enum class Old { sword, bow, last_weapon = bow, first_weapon = sword };
    enum class New { sword, axe, bow, last_weapon = bow, helmet, first_weapon = sword };
    expect(becomes(Old::sword, New::sword) && becomes(Old::bow, New::bow));
}

PORTABLE_TEST("a synonym reads what was saved under either name") {
    enum class Old { black, grey, white };
    enum class Renamed { white, black, gray, grey = gray };
    enum class Settled { black, grey[[= keel::named("grey")]], gray = grey, silver, white };
    expect(becomes(Old::grey, Renamed::gray) && becomes(Old::grey, Settled::grey));
    expect(name_of(Renamed::grey) == "gray");
}

enum class[[ = keel::as_numbers, = keel::retired("lost") ]] Quest {
    tutorial = 1,
    village = 2,
    finale = 4
};

enum class[[= keel::as_numbers]] Tool {
    first_tool,
    hammer = first_tool,
    saw[[= keel::comment("Cuts")]]
};

constexpr auto describe(keel::tag<Tool>) {
    return keel::members(keel::as_names, keel::enumerator<Tool::hammer>().named("mallet"));
}

PORTABLE_TEST("annotations describe an enum, and its describe wins") {
    expect(becomes(Quest{600}, Quest{600}));
    expect(!keel::to_bytes({}, Tool{600}) && name_of(Tool::hammer) == "mallet");
    Tool tool{};
    expect(keel::inspect({}, tool).enumerators().at(1).comment == "Cuts");
}

} // namespace
} // namespace enums
