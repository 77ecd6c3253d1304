// error: keel: this class adds data and does not describe it
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {
    bool is_open_ = false;
};

const keel::catalog types{keel::registry<Door>{}};
