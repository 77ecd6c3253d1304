// error: keel: this is no entry for a class with fields
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {
    enum class State { open };

    friend constexpr auto describe(keel::tag<Door>) { return keel::enumerator<State::open>(); }
};

const keel::catalog types{keel::registry<Door>{}};
