// error: keel: this description leaves out a data member or a base
#include <keel/catalog.hpp>

struct Engine {
    int power;
    int fuel;
    double weight;

    friend constexpr auto describe(keel::tag<Engine>) {
        return keel::members(keel::member<&Engine::power>().range(0, 9),
                             keel::member<&Engine::weight>());
    }
};

const keel::value held{Engine{}};
