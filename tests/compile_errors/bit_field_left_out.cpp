// error: keel: this description leaves out a data member or a base
#include <keel/catalog.hpp>

class Chest : public keel::object<Chest> {
public:
    int coins = 0;
    unsigned is_open : 1 = 0;

    friend constexpr auto describe(keel::tag<Chest>) { return keel::member<&Chest::coins>(); }
};

const keel::catalog types{keel::registry<Chest>{}};
