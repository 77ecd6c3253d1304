#include "portable/golden.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <utility>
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

PORTABLE_TEST("an inverted patch that reorders handles and removes a wire and a key is saved") {
    const auto make_wired_hold = [] {
        std::vector<keel::ref<Crate>> hold = make_hold();
        for (const char* id : {"a", "b", "c"}) {
            add_crate(hold[2]->inside, id);
        }
        keel::wire<&Crate::shaken, &Crate::load>(*hold[0], *hold[1], 7);
        return hold;
    };
    const std::vector<keel::ref<Crate>> hold = make_wired_hold();
    const keel::snapshot wired = value_of(keel::take_snapshot(crates, hold));
    keel::wires_from(*hold[0]).at(0).link.disconnect();
    hold[0]->marks.clear();
    std::swap(hold[2]->inside[1], hold[2]->inside[2]);
    const keel::snapshot changed = value_of(keel::take_snapshot(crates, hold));
    const keel::patch change =
        reproduced("patch_inverted.keel", value_of(keel::diff(changed, wired)).inverse());

    std::vector<keel::ref<Crate>> copy = make_wired_hold();
    require_success(keel::apply(crates, change, copy, {.stale = keel::stale::refuse}));
    expect(keel::wires_from(*copy[0]).empty() && copy[0]->marks.empty());
    expect(keel::persistent_id(*copy[2]->inside.at(1)) == "c");
    expect(keel::persistent_id(*copy[2]->inside.at(2)) == "b");
}

/// Crate as a program with fewer fields has it.
class BareCrate : public keel::object<BareCrate> {
public:
    std::int32_t weight = 1;

    friend constexpr auto describe(keel::tag<BareCrate>) {
        return keel::members(keel::named("Crate"), keel::member<&BareCrate::weight>());
    }
};

PORTABLE_TEST("a saved patch carries kept data") {
    const keel::catalog fewer{keel::registry<BareCrate>{}};
    using bare_hold = std::vector<keel::ref<BareCrate>>;
    const keel::byte_buffer file =
        value_of(keel::to_bytes(crates, make_hold(), {.ids = keel::ids::all}));
    bare_hold hold =
        value_of(keel::from_bytes<bare_hold>(fewer, file, {.unknown = keel::unknown::keep}));
    const keel::snapshot full = value_of(keel::take_snapshot(fewer, hold));
    hold.clear();
    const keel::patch change =
        reproduced("patch_kept.keel", value_of(keel::diff(full, hold)).inverse());

    require_success(keel::apply(fewer, change, hold));
    const auto whole = value_of(keel::from_bytes<std::vector<keel::ref<Crate>>>(
        crates, value_of(keel::to_bytes(fewer, hold))));
    expect(whole.size() == 4 && whole.at(0)->marks["top"] == std::vector<float>{1, 2});
    expect(whole.at(1)->pattern.size() == 2 && whole.at(1)->pattern[1] == 4);
}

PORTABLE_TEST("a stream that tracks changes carries wires, and frees what was destroyed") {
    keel::memory_pipe sent;
    keel::writer out{crates, sent, {.track_changes = true}};
    std::vector<keel::ref<Crate>> hold = make_hold();
    require_success(out.write(hold));
    keel::wire<&Crate::shaken, &Crate::load>(*hold[0], *hold[1], 7);
    hold[1]->label = "fragile";
    hold.pop_back();
    out.resend_changes();
    require_success(out.write(std::int32_t{1}));

    keel::memory_pipe arrived;
    require_success(arrived.write(reproduced_bytes("stream_tracked.keel", sent.bytes())));
    keel::reader in{crates, arrived};
    auto copy = value_of(in.read<std::vector<keel::ref<Crate>>>());
    const keel::weak<Crate> last = copy.at(3);
    copy.pop_back();
    expect(!last.expired() && value_of(in.read<std::int32_t>()) == 1 && last.expired());
    copy[0]->shaken();
    expect(copy[1]->weight == 8 && copy[1]->label == hold[1]->label);
}

} // namespace
} // namespace patched
