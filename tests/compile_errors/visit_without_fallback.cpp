// error: keel: visit has nothing to return for some classes
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {};

int cost(keel::any_object& target) {
    return keel::visit<keel::registry<Door>>(target, [](Door&) { return 1; });
}
