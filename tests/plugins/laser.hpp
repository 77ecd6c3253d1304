#pragma once

#include "game.hpp"

#include <keel/signal.hpp>

// The host never includes this.

namespace game {

enum class Beam { steady, pulsed };

struct LaserData {
    int watts = 5;
    Beam beam = Beam::steady;
    keel::ref<Mesh> housing;
    keel::shared_array<float> pattern;
};

class Laser : public keel::object<Laser, Light, LaserData> {
public:
    keel::signal<int> overheated;

    [[nodiscard]] int brightness() const override { return watts; }

    void tune(double share, Beam kind) {
        watts = static_cast<int>(watts * share);
        beam = kind;
    }

    friend constexpr auto describe(keel::tag<Laser>) {
        return keel::members(keel::member<&Laser::overheated>(), keel::member<&Laser::tune>());
    }
};

/// A level with a Laser of 900 watts, none of whose fields has its default value.
inline keel::ref<Node> laser_level() {
    auto laser = keel::make<Laser>();
    laser->name = "cutter";
    laser->watts = 900;
    laser->beam = Beam::pulsed;
    laser->housing = keel::make<Mesh>();
    laser->pattern = {0.5F, 2.0F};
    return level_with(laser);
}

} // namespace game
