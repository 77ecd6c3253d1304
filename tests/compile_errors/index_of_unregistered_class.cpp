// error: keel: this class is not in the registry; add it
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {};

constexpr auto position = keel::registry<>::index_of<Door>;
