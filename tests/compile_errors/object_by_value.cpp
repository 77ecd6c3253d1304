// error: keel: an object cannot be saved by value
#include <keel/catalog.hpp>

class Lock : public keel::object<Lock> {};

struct DoorData {
    Lock lock;
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
