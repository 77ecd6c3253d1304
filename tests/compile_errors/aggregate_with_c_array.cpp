// error: keel: Boost.PFR cannot read a struct with a C array
#include <keel/catalog.hpp>

struct DoorData {
    int hp;
    float position[3];
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
