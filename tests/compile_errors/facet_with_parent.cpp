// error: keel: a facet cannot derive from an object class
#include <keel/object.hpp>

class Door : public keel::object<Door> {};
class Lockable : public keel::facet<Lockable, Door> {};
