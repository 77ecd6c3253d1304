// error: keel: this description leaves out a data member or a base
#include <keel/catalog.hpp>

class Burning : public keel::facet<Burning> {
public:
    virtual void burn() = 0;

    double time = 0;
    int heat = 0;
    int smoke = 0;
    double fuel = 0;

    friend constexpr auto describe(keel::tag<Burning>) {
        return keel::members(keel::member<&Burning::heat>(), keel::member<&Burning::smoke>(),
                             keel::member<&Burning::time>());
    }
};

const keel::catalog types{keel::registry<Burning>{}};
