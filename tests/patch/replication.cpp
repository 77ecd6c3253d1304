#include "support/no_leaks.hpp"
#include "support/random_dungeon.hpp"
#include "support/saving.hpp"

#include <keel/patch.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace {

using namespace dungeon;
using support::no_leaks;
using support::succeeded;
using support::value_of;

using snapshots = std::map<std::uint64_t, keel::snapshot>;

/// Takes a snapshot, keeps it by its fingerprint, and gives that.
std::uint64_t remember(snapshots& known, const keel::ref<Entity>& root) {
    const keel::snapshot now = value_of(keel::take_snapshot(types(), root));
    known.emplace(now.fingerprint(), now);
    return now.fingerprint();
}

/// One end of a lossy link.
struct client {
    explicit client(keel::ref<Entity> start)
        : root(std::move(start)), state(remember(known, root)) {}

    void receive(const keel::patch& change) {
        if (const auto base = known.find(change.base()); base != known.end()) {
            REQUIRE(succeeded(keel::restore(base->second, root)));
            REQUIRE(succeeded(keel::apply(types(), change, root, {.stale = keel::stale::refuse})));
            state = remember(known, root);
            REQUIRE(state == change.inverse().base());
        }
    }

    keel::ref<Entity> root;
    snapshots known;
    /// The fingerprint that it would confirm.
    std::uint64_t state;
};

} // namespace

TEST_CASE_METHOD(no_leaks, "A client catches up whichever patches are lost, late or repeated") {
    const keel::ref<Entity> world = keel::make<Entity>();
    const keel::ref<Hero> hero = world->add<Hero>("hero");
    hero->set_health(10);
    world->target = world->add("crate");
    const keel::ref<Entity> start = copy_of(world);

    snapshots sent;
    std::map<std::uint64_t, std::string> states;
    std::vector<std::uint64_t> ticks;
    const auto end_tick = [&] {
        states[ticks.emplace_back(remember(sent, world))] = state_of(world);
    };
    end_tick();
    hero->set_health(5);
    hero->add("pet");
    end_tick();
    hero->set_health(10);
    hero->target = hero->children[0];
    end_tick();
    world->children.pop_back();
    end_tick();

    const auto patch_from = [&](std::uint64_t base, std::size_t tick) {
        return support::reloaded(value_of(keel::diff(sent.at(base), sent.at(ticks[tick]))));
    };
    // The server has had no confirmation, or one for each tick. A late one gives a mix of these.
    const std::vector<keel::patch> choices[]{
        {patch_from(ticks[0], 1), patch_from(ticks[0], 2), patch_from(ticks[0], 3)},
        {patch_from(ticks[0], 1), patch_from(ticks[1], 2), patch_from(ticks[2], 3)},
        {patch_from(ticks[0], 1), patch_from(ticks[0], 2), patch_from(ticks[1], 3)}};

    // The digits of `order` in bijective base 3 are every sequence of up to four deliveries.
    constexpr std::size_t orders = 1 + 3 + 9 + 27 + 81;
    for (const std::vector<keel::patch>& patches : choices) {
        for (std::size_t order = 0; order < orders; ++order) {
            INFO("order " << order);
            client player{copy_of(start)};
            const keel::ref<Entity> own_hero = player.root->children[0];
            for (std::size_t rest = order; rest != 0; rest = (rest - 1) / 3) {
                player.receive(patches[(rest - 1) % 3]);
                // A state has its handles, so none of them leads to a wrong object.
                REQUIRE(state_of(player.root) == states.at(player.state));
            }
            player.receive(patch_from(player.state, 3));
            REQUIRE(state_of(player.root) == states.at(ticks[3]));
            REQUIRE(player.root->children[0] == own_hero);
            REQUIRE(own_hero->target.lock() == own_hero->children[0]);
        }
    }
}
