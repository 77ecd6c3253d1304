// error: keel: a handler takes the object, and nothing else
#include <keel/catalog/visit.hpp>
#include <keel/object.hpp>

class Door : public keel::object<Door> {};

void open(keel::any_object& target) {
    keel::visit<keel::registry<Door>>(target, [] {});
}
