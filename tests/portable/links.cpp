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
    for (const keel::ref<Winch>& loaded : reproduced_forms("far_wires", winch, types)) {
        require_success(assets.place("hall.keel", loaded));
        hatch->lifted = 0;
        loaded->turned(2.0);
        expect(loaded->hatches.at(0).lock() == hatch && loaded->hatches.at(1).empty());
        expect(hatch->lifted == 2);
    }
}

/// Its constructor makes two wires.
class Hoist : public keel::object<Hoist> {
public:
    Hoist() {
        keel::wire<&Hoist::raised, &Hoist::count>(*this, *this, 1);
        keel::wire<&Hoist::lowered, &Hoist::count>(*this, *this, 10);
    }

    void count(int more) { moves += more; }

    keel::signal<> raised;
    keel::signal<> lowered;
    int moves = 0;

    friend constexpr auto describe(keel::tag<Hoist>) {
        return keel::members(keel::member<&Hoist::raised>(), keel::member<&Hoist::lowered>(),
                             keel::member<&Hoist::count>(), keel::member<&Hoist::moves>());
    }
};

PORTABLE_TEST("a file's ports keep a constructor's removed wire from coming back") {
    const keel::catalog types{keel::registry<Hoist>{}};
    const keel::ref<Hoist> built = keel::make<Hoist>();
    keel::wires_from(*built).at(0).link.disconnect();
    for (const keel::ref<Hoist>& loaded : reproduced_forms("ports", built, types)) {
        loaded->raised();
        loaded->lowered();
        expect(loaded->moves == 10);
    }
}

} // namespace
