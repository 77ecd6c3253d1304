// error: keel: a setter's bool could mean refused or unchanged
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {
    float speed() const;
    bool set_speed(float speed);

    friend constexpr auto describe(keel::tag<Door>) {
        return keel::property<&Door::speed, &Door::set_speed>("speed");
    }
};

const keel::catalog types{keel::registry<Door>{}};
