// error: keel: a constructor returns its class by value
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {

    friend constexpr auto describe(keel::tag<Door>) {
        return keel::constructor([] { return keel::make<Door>(); });
    }
};

const keel::catalog types{keel::registry<Door>{}};
