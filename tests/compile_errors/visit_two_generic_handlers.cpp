// error: keel: visit takes one generic handler
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {};

void open(keel::any_object& target) {
    keel::visit<keel::registry<Door>>(target, [](auto&) {}, [](const auto&) {});
}
