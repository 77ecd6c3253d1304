// error: keel: on_loaded runs only on objects
#include <keel/catalog.hpp>

struct Hinge {
    float angle;
    void on_loaded();
};

struct DoorData {
    Hinge hinge;
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
