// error: keel: two members have one saved name
#include <keel/catalog.hpp>

struct Named {
    int name;
};

struct DoorData {
    int name;
};

class Spatial : public keel::object<Spatial, Named> {};
class Door : public keel::object<Door, Spatial, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
