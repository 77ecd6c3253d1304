// error: keel: a const or volatile value cannot be loaded
#include <keel/catalog.hpp>

struct DoorData {
    const int serial = 0;
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
