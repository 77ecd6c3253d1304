// error: keel: Boost.PFR cannot read bit-fields or anonymous unions
#include <keel/catalog.hpp>

struct DoorData {
    unsigned on : 1, layer : 3;
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
