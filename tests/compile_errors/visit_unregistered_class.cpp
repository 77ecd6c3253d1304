// error: keel: a handler takes a class that is not in the registry
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {};

void open(keel::any_object& target) {
    keel::visit<keel::registry<>>(target, [](Door&) {});
}
