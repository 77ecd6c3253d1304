// error: keel: Boost.PFR cannot read a struct with a base class
#include <keel/catalog.hpp>

struct Item {
    int price;
};

struct Sword : Item {
    int damage;
};

struct DoorData {
    Sword sword;
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
