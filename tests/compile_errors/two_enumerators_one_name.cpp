// error: keel: two enumerators have one saved name
#include <keel/catalog.hpp>

enum class Team { red, blue };

constexpr auto describe(keel::tag<Team>) {
    return keel::enumerator<Team::blue>().named("red");
}

struct DoorData {
    Team team;
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
