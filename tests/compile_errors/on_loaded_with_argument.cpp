// error: keel: this on_loaded would never run
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {
public:
    void on_loaded(int version);
};

const keel::catalog types{keel::registry<Door>{}};
