// error: keel: this description leaves out a data member or a base
#include <keel/catalog.hpp>

struct Body {
    int mass;
};

struct Rock : Body {
    int hardness;

    friend constexpr auto describe(keel::tag<Rock>) { return keel::member<&Rock::hardness>(); }
};

const keel::value held{Rock{}};
