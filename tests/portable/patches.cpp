#include "portable/golden.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace patched {

class Crate;

struct CrateData {
    std::int32_t weight = 1;
    std::vector<keel::ref<Crate>> inside;
    keel::weak<Crate> beside;
    std::map<std::string, std::vector<float>> marks;
    std::variant<std::int16_t, std::string> label;
    keel::shared_array<std::uint16_t> pattern;
};

class Crate : public keel::object<Crate, CrateData> {
public:
    keel::signal<> shaken;

    void load(std::int32_t more) { weight += more; }

    friend constexpr auto describe(keel::tag<Crate>) {
        return keel::members(keel::member<&Crate::shaken>(), keel::member<&Crate::load>());
    }
};

namespace {

using namespace portable;

const keel::catalog crates{keel::registry<Crate>{}};

keel::ref<Crate> add_crate(std::vector<keel::ref<Crate>>& list, const char* id) {
    keel::set_persistent_id(*list.emplace_back(keel::make<Crate>()), id);
    return list.back();
}

std::vector<keel::ref<Crate>> make_hold() {
    std::vector<keel::ref<Crate>> hold;
    add_crate(hold, "first")->marks["top"] = {1, 2};
    add_crate(hold, "second")->pattern = {3, 4};
    add_crate(hold, "third");
    add_crate(hold, "fourth");
    return hold;
}

PORTABLE_TEST("a saved patch is the same everywhere, and applies to another copy") {
    std::vector<keel::ref<Crate>> hold = make_hold();
    const keel::snapshot before = value_of(keel::take_snapshot(crates, hold));
    const keel::ref<Crate> added = add_crate(hold[0]->inside, "added");
    added->pattern = hold[1]->pattern;
    added->inside.push_back(hold[2]);
    hold.resize(2);
    hold[0]->marks["top"].push_back(0.5F);
    hold[1]->beside = added;
    hold[1]->label = "fragile";
    keel::wire<&Crate::shaken, &Crate::load>(*hold[1], *added, 7);
    const keel::patch change = reproduced("patch.keel", value_of(keel::diff(before, hold)));

    std::vector<keel::ref<Crate>> copy = make_hold();
    require_success(keel::apply(crates, change, copy, {.stale = keel::stale::refuse}));
    expect(value_of(keel::diff(value_of(keel::take_snapshot(crates, hold)), copy)).empty());
    expect(copy[0]->inside[0]->pattern.data() == copy[1]->pattern.data());
    require_success(keel::apply(crates, change.inverse(), copy));
    expect(value_of(keel::diff(before, copy)).empty());
}

} // namespace
} // namespace patched
