// error: keel: cannot find this struct's fields; install Boost.PFR 1.84
#define KEEL_NO_PFR
#include <keel/catalog.hpp>

struct DoorData {
    float speed;
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
