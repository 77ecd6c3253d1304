// error: keel: two classes have one saved name
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {};

namespace cars {
class Door : public keel::object<Door> {};
} // namespace cars

const keel::catalog types{keel::registry<Door, cars::Door>{}};
