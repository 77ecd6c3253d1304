// error: keel: Boost.PFR cannot read bit-fields or anonymous unions
#include <keel/catalog.hpp>

struct DoorData {
    union {
        int whole;
        float real;
    };
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
