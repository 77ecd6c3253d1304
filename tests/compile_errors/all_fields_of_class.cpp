// error: keel: only a plain struct's fields can be found
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {
    float speed_ = 0;

    friend constexpr auto describe(keel::tag<Door>) { return keel::all_fields; }
};

const keel::catalog types{keel::registry<Door>{}};
