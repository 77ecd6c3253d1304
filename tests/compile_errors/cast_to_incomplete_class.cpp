// error: keel: this class is incomplete here; include its header
#include <keel/object.hpp>

class Door;

Door* as_door(keel::any_object* target) {
    return keel::cast<Door>(target);
}
