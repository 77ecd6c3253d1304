// error: keel: this description leaves out a data member or a base
#include <keel/catalog.hpp>

class Chest : public keel::object<Chest> {
    int coins_ = 0;
    bool is_open_ = false;

    friend constexpr auto describe(keel::tag<Chest>) { return keel::member<&Chest::coins_>(); }
};

const keel::catalog types{keel::registry<Chest>{}};
