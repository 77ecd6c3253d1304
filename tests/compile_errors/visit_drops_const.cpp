// error: keel: this handler cannot take the object
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {};

void open(const keel::any_object& target) {
    keel::visit<keel::registry<Door>>(target, [](Door&) {});
}
