// error: keel: a data base needs a default constructor
#include <keel/object.hpp>

struct Id {
    explicit Id(int number);
};

class Door : public keel::object<Door, Id> {};
