// The plugin's own class. It is built as version 1 and as version 2, to test a reload.

#include "attributes.hpp"
#include "export.hpp"

#include <keel/catalog.hpp>
#include <keel/wire.hpp>

#include <string>

class Laser : public keel::object<Laser> {
public:
    Laser() { keel::wire<&Laser::heated, &Laser::set_level>(*this, *this); }

    keel::signal<double> heated;
#if VERSION == 2
    std::string colour = "green";
#endif
    int watts = VERSION;

    void set_level(int) {}

    friend constexpr auto describe(keel::tag<Laser>) {
        return keel::members(keel::member<&Laser::heated>(), keel::member<&Laser::set_level>(),
#if VERSION == 2
                             keel::member<&Laser::colour>(),
#endif
                             keel::member<&Laser::watts>().with(Units{"W"}, keel::read_only));
    }
};

extern "C" GAME_EXPORT keel::catalog* plugin_types() {
    static keel::catalog own{keel::registry<Laser>{}};
    return &own;
}

keel::ref<keel::any_object> make_laser() {
    return keel::make<Laser>();
}

void join_temporary_catalog(keel::catalog& host) {
    host.join(keel::catalog{keel::registry<Laser>{}}).value();
}
