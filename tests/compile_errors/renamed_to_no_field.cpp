// error: keel: a keel::renamed leads to no saved field, signal, slot or enumerator
#include <keel/catalog.hpp>

struct LampData {
    float radius;
};

class Lamp : public keel::object<Lamp, LampData> {
    friend constexpr auto describe(keel::tag<Lamp>) {
        return keel::members(keel::renamed("range", "reach"), keel::renamed("reach", "raduis"));
    }
};

const keel::catalog types{keel::registry<Lamp>{}};
