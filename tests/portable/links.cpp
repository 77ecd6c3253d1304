#include "portable/golden.hpp"

#include <string>
#include <vector>

namespace {

using namespace portable;

class Hatch : public keel::object<Hatch> {
public:
    void lift(double by, const std::string& how) { lifted += how == "gently" ? by : 0; }
    double lifted = 0;

    friend constexpr auto describe(keel::tag<Hatch>) {
        return keel::members(keel::member<&Hatch::lift>(), keel::member<&Hatch::lifted>());
    }
};

class Winch : public keel::object<Winch> {
public:
    keel::signal<double> turned;
    std::vector<keel::link<Hatch>> hatches;

    friend constexpr auto describe(keel::tag<Winch>) {
        return keel::members(keel::member<&Winch::turned>(), keel::member<&Winch::hatches>());
    }
};

PORTABLE_TEST("links and wires between files are saved as a key and an id") {
    const keel::catalog types{keel::registry<Hatch, Winch>{}};
    keel::asset_cache assets{types};
    const keel::ref<Hatch> hatch = keel::make<Hatch>();
    const keel::ref<Winch> winch = keel::make<Winch>();
    keel::set_persistent_id(*hatch, "hatch:1");
    keel::set_persistent_id(*winch, "winch");
    require_success(assets.place("地下/cellar.keel", hatch));
    winch->hatches = {{assets, "地下/cellar.keel", *hatch}, {}};
    expect(reproduced("links.keel", winch, types)->hatches == winch->hatches);

    keel::wire<&Winch::turned, &Hatch::lift>(*winch, *hatch, keel::from_signal, "gently");
    const keel::ref<Winch> loaded = reproduced("far_wires.keel", winch, types);
    require_success(assets.place("hall.keel", loaded));
    loaded->turned(2.0);
    expect(loaded->hatches[0].lock() == hatch && hatch->lifted == 2);
}

} // namespace
