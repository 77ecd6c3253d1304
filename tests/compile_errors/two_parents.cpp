// error: keel: a class has one counted parent; make the others facets
#include <keel/object.hpp>

class Door : public keel::object<Door> {};
class Window : public keel::object<Window> {};
class Hatch : public keel::object<Hatch, Door, Window> {};
