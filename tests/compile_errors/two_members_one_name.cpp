// error: keel: two members have one saved name
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {
    float speed = 0;
    float speed_ = 0;

    friend constexpr auto describe(keel::tag<Door>) {
        return keel::members(keel::member<&Door::speed>(), keel::member<&Door::speed_>());
    }
};

const keel::catalog types{keel::registry<Door>{}};
