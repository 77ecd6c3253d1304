// error: keel: a pointer cannot be saved
#include <keel/catalog.hpp>

struct DoorData {
    int* count;
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
