// Keeps the state of 200 objects, moves all of them, and goes back, as a frame of rollback does.

#include "harness/row.hpp"

#include <keel/patch.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace bench::rollback {

class Unit;

struct UnitData {
    std::string name;
    std::array<float, 3> position{};
    std::array<float, 3> velocity{};
    int health = 100;
    keel::weak<Unit> target;
};
class Unit : public keel::object<Unit, UnitData> {};

namespace {

using army = std::vector<keel::ref<Unit>>;

/// `roll_back` is given the units, and a function that plays one frame.
template <class RollBack>
void measure(benchmark::State& state, RollBack roll_back) {
    army units;
    for (std::size_t index = 0; index < 200; ++index) {
        units.push_back(keel::make<Unit>());
        units.back()->name = "unit " + std::to_string(index);
        units.back()->target = units[index / 2];
    }
    for ([[maybe_unused]] auto each : state) {
        roll_back(units, [&] {
            for (const keel::ref<Unit>& unit : units) {
                unit->position[0] += 1;
                unit->position[2] += 2;
            }
            benchmark::ClobberMemory();
        });
    }
    verify(units.back()->position[0] == 0 && units.back()->target.lock() == units[99],
           "a unit was not restored");
}

void with_keel(benchmark::State& state) {
    static const keel::catalog types{keel::registry<Unit>{}};
    measure(state, [](army& units, auto play) {
        const keel::snapshot before = keel::take_snapshot(types, units).value();
        play();
        keel::restore(before, units).value();
    });
}

/// It knows that no unit comes or goes, and keeps its memory from frame to frame.
void by_hand(benchmark::State& state) {
    std::vector<UnitData> kept;
    measure(state, [&](army& units, auto play) {
        kept.resize(units.size());
        for (std::size_t index = 0; index < units.size(); ++index) {
            kept[index] = *units[index];
        }
        play();
        for (std::size_t index = 0; index < units.size(); ++index) {
            static_cast<UnitData&>(*units[index]) = kept[index];
        }
    });
}

const registration rollback_row{
    {.name = "live/rollback", .keel = with_keel, .peers = {{"by hand", by_hand, at_most(2)}}}};

} // namespace
} // namespace bench::rollback
