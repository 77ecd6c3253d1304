// error: keel: this slot cannot take the wire's constants
#include <keel/wire.hpp>

class Door : public keel::object<Door> {
public:
    keel::signal<> knocked;
    void turn(float) {}

    friend constexpr auto describe(keel::tag<Door>) {
        return keel::members(keel::member<&Door::knocked>(), keel::member<&Door::turn>());
    }
};

void prepare(Door& door) {
    keel::wire<&Door::knocked, &Door::turn>(door, door, "wide");
}
