// error: keel: a described signal or slot has at most 16 parameters
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {
public:
    void tune(int, int, int, int, int, int, int, int, int, int, int, int, int, int, int, int, int) {
    }

    friend constexpr auto describe(keel::tag<Door>) { return keel::member<&Door::tune>(); }
};

const keel::catalog types{keel::registry<Door>{}};
