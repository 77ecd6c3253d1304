// load_turret TURRET.keel
//
// Turret is named in the registry and nowhere else, which must be enough to keep it linked.

#include "turret.hpp"

#include <keel/keel.hpp>

#include <cstdio>

int main(int count, char** arguments) {
    if (count != 2) {
        return 2;
    }
    const keel::catalog types{keel::registry<game::Turret>{}};
    const auto level = keel::load<keel::ref<game::Node>>(types, arguments[1]).value();
    const auto child = keel::cast<game::Glowing>(level->children.at(0));
    if (!child || keel::type_of(*child).name() != "Turret" || child->brightness() != 70) {
        std::fputs("the level's child is not the Turret that was saved\n", stderr);
        return 1;
    }
    return 0;
}
