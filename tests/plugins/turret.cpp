#include "turret.hpp"

namespace game {

Turret::Turret() : Turret(0) {}

Turret::Turret(int shells) : shells_(shells) {}

int Turret::brightness() const {
    return 10 * shells_;
}

} // namespace game
