// Random edits of instances whose children are in every kind of container, some with two owners.

#include "prefab/workshop.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <random>

namespace {

using namespace workshop;
using support::require_success;
using support::value_of;

/// The handles that one object owns.
std::vector<part> owned_by(const part& one) {
    std::vector<part> all{one->children.begin(), one->children.end()};
    for (const auto& [name, each] : one->by_name) {
        all.push_back(each);
    }
    for (const auto& [number, shelf] : one->shelves) {
        all.insert(all.end(), shelf.begin(), shelf.end());
    }
    for (const Socket& each : one->rack) {
        all.push_back(each.plug);
    }
    all.insert(all.end(), one->bundle.begin(), one->bundle.end());
    all.insert(all.end(), {one->spare.value_or(part{}), one->sockets[0].plug, one->sockets[1].plug,
                           one->extra ? one->extra->plug : part{},
                           one->mount.index() == 1 ? std::get<1>(one->mount) : part{},
                           one->mount.index() == 2 ? std::get<2>(one->mount).plug : part{}});
    if (const keel::ref<Motor> motor = keel::cast<Motor>(one)) {
        all.push_back(motor->rotor);
        all.insert(all.end(), motor->gears().begin(), motor->gears().end());
    }
    std::erase(all, nullptr);
    return all;
}

std::vector<part> list(const part& root) {
    std::vector<part> all{root};
    for (std::size_t index = 0; index < all.size(); ++index) {
        for (const part& each : owned_by(all[index])) {
            if (std::ranges::count(all, each) == 0) {
                all.push_back(each);
            }
        }
    }
    return all;
}

class editor {
public:
    editor(project& game, unsigned seed) : game_(game), random_(seed) {}

    /// `prefab` is a key that it may place, or empty.
    void edit(const part& root, int count, const std::string& prefab = {}) {
        for (; count != 0; --count) {
            const std::vector<part> all = list(root);
            const part& one = all[below(all.size())];
            const part& other = all[below(all.size())];
            const std::size_t kind = below(10);
            if (kind < 3) {
                put(one, !prefab.empty() && kind == 0 ? game_.instantiate(prefab) : new_part());
            } else if (kind == 3) {
                take(*one);
            } else if (kind < 6) {
                // A move, or else a second owner.
                const std::vector<part> owned = owned_by(one);
                const part child = owned.empty() ? part{} : owned[below(owned.size())];
                if (kind == 4) {
                    take(*one);
                }
                if (child && std::ranges::count(list(child), other) == 0) {
                    put(other, child);
                }
            } else if (kind == 6) {
                one->target = other;
            } else {
                set_value(*one);
            }
        }
    }

    std::size_t below(std::size_t bound) { return random_() % bound; }

private:
    part new_part() {
        part made = below(4) == 0 ? part{keel::make<Motor>()} : keel::make<Part>();
        made->name = "n" + std::to_string(++count_);
        return made;
    }

    std::string key() { return std::array{"a", "line\nbreak", "-1", "\xC3\xA9]."}[below(4)]; }

    void put(const part& owner, const part& child) {
        const keel::ref<Motor> motor = keel::cast<Motor>(owner);
        switch (below(motor ? 12 : 10)) {
        case 0:
            owner->children.push_front(child);
            break;
        case 1:
            owner->by_name[key()] = child;
            break;
        case 2:
            owner->shelves[static_cast<int>(below(2)) - 1].push_back(child);
            break;
        case 3:
            owner->spare = child;
            break;
        case 4:
            below(2) == 0 ? owner->mount = child : owner->mount = Socket{1, child};
            break;
        case 5:
            owner->sockets[below(2)].plug = child;
            break;
        case 6:
            owner->rack.push_back({2, child});
            break;
        case 7:
            owner->extra = std::make_unique<Socket>(Socket{3, child});
            break;
        case 8:
            owner->bundle = {child};
            break;
        case 9:
            owner->children.push_back(child);
            break;
        case 10:
            motor->rotor = child;
            break;
        default:
            motor->set_gears({child});
        }
    }

    /// Empties some of an object's places.
    void take(Part& owner) {
        const auto maybe = [&](auto& place) {
            if (below(2) == 0) {
                place = {};
            }
        };
        maybe(owner.children), maybe(owner.by_name), maybe(owner.shelves), maybe(owner.spare);
        maybe(owner.mount), maybe(owner.sockets[0]), maybe(owner.rack), maybe(owner.extra);
        maybe(owner.bundle);
    }

    void set_value(Part& one) {
        using limits = std::numeric_limits<float>;
        const auto number = static_cast<int>(below(4));
        const float real = std::array{-0.0F, limits::quiet_NaN(), limits::infinity(),
                                      limits::denorm_min(), 0.1F}[below(5)];
        switch (below(15)) {
        case 0:
            one.length = real;
            break;
        case 1:
            one.serial = ~std::uint64_t{0} - below(2);
            break;
        case 2:
            one.letter = static_cast<char>(number * 70);
            break;
        case 3:
            one.marks = static_cast<Marks>(below(8));
            break;
        case 4:
            one.label.assign(below(3), u'\u20AC');
            break;
        case 5:
            number == 0   ? one.guess.reset()
            : number == 1 ? static_cast<void>(one.guess.emplace())
                          : static_cast<void>(one.guess.emplace(number));
            break;
        case 6:
            one.note =
                std::array<decltype(one.note), 4>{std::monostate{}, static_cast<int>(below(2)),
                                                  key(), std::vector<int>(below(3))}[below(4)];
            break;
        case 7:
            one.triple = {number == 0, real, key()};
            break;
        case 8:
            one.curve[number / 3.0] = static_cast<int>(below(2));
            break;
        case 9:
            number == 0 ? one.counts.clear()
                        : static_cast<void>(one.counts.emplace(number / 2, number));
            break;
        case 10:
            number == 0 ? one.sizes.clear() : static_cast<void>(one.sizes.insert(number / 2));
            break;
        case 11:
            one.holes[static_cast<Side>(below(2))].insert(static_cast<std::int8_t>(number - 2));
            break;
        case 12:
            one.bits.push_back(number == 0);
            break;
        case 13:
            one.sockets[below(2)].size = number;
            break;
        default:
            if (Painted* const painted = keel::cast<Painted>(&one)) {
                painted->paint = key();
            }
        }
    }

    project& game_;
    std::mt19937 random_;
    int count_ = 0;
};

/// Saves a prefab, and a level that may have instances of it.
void make_files(project& game, editor& random) {
    const part small = keel::make<Motor>();
    random.edit(small, 10);
    game.save("small.keel", small);
    const part level = random.below(3) == 0 ? game.instantiate("small.keel") : keel::make<Part>();
    random.edit(level, 20, "small.keel");
    game.save("level.json", level);
}

/// Runs a check on a new game, with each seed.
void for_each_game(const std::function<void(project&, editor&, const part& play)>& check) {
    const char* const given = std::getenv("KEEL_TEST_SEEDS");
    for (unsigned seed = 0; seed < (given != nullptr ? std::stoul(given) : 10); ++seed) {
        CAPTURE(seed);
        project game;
        editor random{game, seed};
        make_files(game, random);
        check(game, random, game.instantiate("level.json"));
    }
}

} // namespace

TEST_CASE("an instance with children in any container is saved and cloned as it is") {
    for_each_game([](project& game, editor& random, const part& play) {
        REQUIRE(overrides_of(play).empty());
        random.edit(play, 20, "small.keel");
        const std::string edited = state_of(play);
        REQUIRE(state_of(game.reopened(play, "slot.keel")) == edited);
        REQUIRE(state_of(game.reopened(play, "slot.json")) == edited);
        REQUIRE(state_of(game.reopened(value_of(keel::clone(types(), play)))) == edited);
    });
}

TEST_CASE("an instance with children in any container follows its prefab as a load does") {
    for_each_game([](project& game, editor& random, const part& play) {
        random.edit(play, 20);
        game.save("slot.json", play);
        const char* const key = random.below(2) == 0 ? "small.keel" : "level.json";
        const std::string old_file = game.folder.read(key);
        const std::string old_state = state_of(play);
        game.edit(key, [&](const part& root) { random.edit(root, 10); });
        REQUIRE(state_of(play) == state_of(game.load("slot.json")));
        REQUIRE(state_of(game.reopened(play)) == state_of(play));

        game.folder.write(key, old_file);
        require_success(game.assets.reload(key));
        REQUIRE(state_of(game.load("slot.json")) == old_state);
    });
}

TEST_CASE("an instance with children in any container is reverted and applied") {
    for_each_game([](project& game, editor& random, const part& play) {
        const part other = game.instantiate("level.json");
        random.edit(play, 20, "small.keel");
        const std::string edited = state_of(play);
        const part copy = value_of(keel::clone(types(), play));
        require_success(keel::revert(types(), *copy));
        REQUIRE(state_of(copy) == state_of(other));

        require_success(keel::apply_to_prefab(game.assets, *play));
        REQUIRE(state_of(other) == edited);
        REQUIRE(overrides_of(play).empty());
    });
}

TEST_CASE("each overridden path is an override, and applying it leaves the instance as it is") {
    for_each_game([](project& game, editor& random, const part& play) {
        random.edit(play, 20);
        const std::string edited = state_of(play);
        for (const part& each : list(play)) {
            const auto paths = value_of(keel::overridden_paths(types(), *each));
            for (const std::string& path : paths) {
                CAPTURE(path);
                REQUIRE(value_of(keel::source_of(types(), *each, path)).is_override());
            }
            if (!paths.empty()) {
                require_success(
                    keel::apply_to_prefab(game.assets, *each, paths[random.below(paths.size())]));
                REQUIRE(state_of(game.reopened(play)) == edited);
            }
        }
    });
}
