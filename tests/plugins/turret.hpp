#pragma once

#include "game.hpp"

namespace game {

/// Its constructor and its vtable are in turret.cpp.
class Turret : public keel::object<Turret, Node, Glowing> {
public:
    Turret();
    explicit Turret(int shells);

    /// Ten for each shell.
    [[nodiscard]] int brightness() const override;

    friend constexpr auto describe(keel::tag<Turret>) {
        return keel::members(keel::member<&Turret::shells_>());
    }

private:
    int shells_;
};

} // namespace game
