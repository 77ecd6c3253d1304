// error: keel: set needs an object that is not const
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {};

keel::result<void> slow_down(const keel::catalog& types, const Door& door) {
    return keel::set(types, door, "speed", 1);
}
