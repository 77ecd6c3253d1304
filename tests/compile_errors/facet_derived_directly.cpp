// error: keel: this class derives from a facet directly
#include <keel/object.hpp>

class Usable : public keel::facet<Usable> {};
class Lockable : public Usable {};
class Door : public keel::object<Door, Lockable> {};
