// write_levels TURRET.keel LASER.keel

#include "laser.hpp"
#include "turret.hpp"

#include <keel/keel.hpp>

int main(int count, char** arguments) {
    if (count != 3) {
        return 2;
    }
    const keel::catalog types{keel::registry<game::Turret, game::Mesh, game::Laser>{}};
    // value() stops the program with the message of an error.
    keel::save(types, game::level_with(keel::make<game::Turret>(7)), arguments[1]).value();
    keel::save(types, game::laser_level(), arguments[2]).value();
    return 0;
}
