#include "prefab/studio.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <random>

namespace {

using namespace studio;
using support::require_success;
using support::value_of;

/// Makes any kind of edit. It keeps each object under one owner.
class editor {
public:
    editor(project& game, unsigned seed) : game_(game), random_(seed) {}

    /// `prefabs` are the keys that it may place.
    void edit(const node& root, int count, const std::vector<std::string>& prefabs = {}) {
        for (; count != 0; --count) {
            const std::vector<node> all = list(root);
            const node& one = all[below(all.size())];
            const node& other = all[below(all.size())];
            switch (below(10)) {
            case 0:
            case 1:
                insert(one, prefabs.empty() || below(2) == 0
                                ? new_node()
                                : game_.instantiate(prefabs[below(prefabs.size())]));
                break;
            case 2:
                take_child(one);
                break;
            case 3:
                if (const node child = take_child(one)) {
                    const std::vector<node> inside = list(child);
                    insert(std::ranges::count(inside, other) == 0 ? other : one, child);
                }
                break;
            case 4:
            case 5:
                point(one, other);
                break;
            default:
                set_value(*one);
            }
        }
    }

    std::size_t below(std::size_t bound) { return random_() % bound; }

    static std::vector<node> list(const node& root) {
        std::vector<node> all{root};
        for (std::size_t index = 0; index < all.size(); ++index) {
            const node next = all[index];
            all.insert(all.end(), next->children.begin(), next->children.end());
            all.push_back(next->held);
            std::erase(all, nullptr);
        }
        return all;
    }

private:
    node new_node() {
        node made = keel::make<Node>();
        made->name = "n" + std::to_string(++count_);
        return made;
    }

    void insert(const node& parent, const node& child) {
        if (!parent->held && below(4) == 0) {
            parent->held = child;
        } else {
            parent->children.insert(parent->children.begin() + static_cast<std::ptrdiff_t>(below(
                                                                   parent->children.size() + 1)),
                                    child);
        }
    }

    node take_child(const node& parent) {
        if (parent->children.empty() || below(4) == 0) {
            return std::exchange(parent->held, {});
        }
        const auto place =
            parent->children.begin() + static_cast<std::ptrdiff_t>(below(parent->children.size()));
        node child = *place;
        parent->children.erase(place);
        return child;
    }

    void point(const node& one, const node& other) {
        const std::vector<keel::wire_info> wires = keel::wires_from(*one);
        switch (below(7)) {
        case 0:
            one->target = below(4) == 0 ? node{} : other;
            break;
        case 1:
            one->enemies.insert(one->enemies.begin() +
                                    static_cast<std::ptrdiff_t>(below(one->enemies.size() + 1)),
                                other);
            break;
        case 2:
            one->enemies.erase(one->enemies.begin(),
                               one->enemies.begin() + (one->enemies.empty() ? 0 : 1));
            break;
        case 3:
            one->stock[key()].user = other;
            break;
        case 4:
            insert(one, {});
            break;
        case 5:
            if (!wires.empty()) {
                wires[below(wires.size())].link.disconnect();
            }
            break;
        default:
            keel::wire<&Node::clicked, &Node::hurt>(*one, *other, static_cast<int>(below(2)));
        }
    }

    std::string key() { return std::array{"gold", "a \"b\"", "", "end"}[below(4)]; }

    void set_value(Node& one) {
        const auto number = static_cast<int>(below(4));
        const float real = static_cast<float>(number) / 10;
        switch (below(12)) {
        case 0:
            one.health = number;
            break;
        case 1:
            one.position.y = real;
            break;
        case 2:
            one.color = static_cast<Color>(number % 3);
            break;
        case 3:
            one.corners[below(3)] = number;
            break;
        case 4:
            one.path.assign(below(3), number);
            break;
        case 5:
            number == 0 ? one.tags.clear() : static_cast<void>(one.tags.insert(key()));
            break;
        case 6:
            one.stock[key()].count = number;
            break;
        case 7:
            one.stock.erase(key());
            break;
        case 8:
            one.goal = number == 0 ? std::nullopt : std::optional{Vec3{real, 1, 2}};
            break;
        case 9:
            number % 2 == 0 ? one.shape = Sphere{real} : one.shape = Vec3{real};
            break;
        case 10:
            one.is_locked = !one.is_locked;
            break;
        default:
            one.speed = real;
        }
    }

    project& game_;
    std::mt19937 random_;
    int count_ = 0;
};

/// Saves three prefabs, each of which may contain those before it, and gives a level of them.
node make_level(project& game, editor& random) {
    std::vector<std::string> keys;
    for (const char* const key : {"small.keel", "middle.json", "large.keel"}) {
        const node prefab = !keys.empty() && random.below(3) == 0 ? game.instantiate(keys.back())
                                                                  : keel::make<Node>();
        random.edit(prefab, 20, keys);
        game.save(key, prefab);
        keys.emplace_back(key);
    }
    node level = random.below(2) == 0 ? game.instantiate(keys[2])
                                      : make_node("level", {game.instantiate(keys[2])});
    random.edit(level, 40, keys);
    return level;
}

unsigned seed_count() {
    const char* const given = std::getenv("KEEL_TEST_SEEDS");
    return given != nullptr ? static_cast<unsigned>(std::stoul(given)) : 20;
}

} // namespace

TEST_CASE("after any edits, instances that are saved and loaded equal the same graph baked") {
    for (unsigned seed = 0; seed < seed_count(); ++seed) {
        CAPTURE(seed);
        project game;
        editor random{game, seed};
        const node level = make_level(game, random);
        const std::string baked = state_of(level);
        for (const char* const key : {"level.keel", "level.json"}) {
            game.save(key, level);
            keel::load_report report;
            const node loaded = game.load(key, &report);
            REQUIRE(state_of(loaded) == baked);
            REQUIRE(report.text().empty());
        }
        const node copy = value_of(keel::clone(types(), level));
        REQUIRE(state_of(game.reopened(copy)) == baked);

        const node settled = game.reopened(game.load("level.json"), "second.json");
        game.save("third.json", settled);
        REQUIRE(game.folder.read("third.json") == game.folder.read("second.json"));
    }
}

TEST_CASE("after any change to a prefab, a living save game equals a fresh load of it") {
    for (unsigned seed = 0; seed < seed_count(); ++seed) {
        CAPTURE(seed);
        project game;
        editor random{game, seed};
        game.save("level.keel", make_level(game, random));
        const node play = game.instantiate("level.keel");
        random.edit(play, 30);
        game.save("slot.json", play);

        const char* const key =
            std::array{"small.keel", "middle.json", "level.keel"}[random.below(3)];
        const std::string old_file = game.folder.read(key);
        const std::string old_state = state_of(play);
        game.edit(key, [&](const node& root) { random.edit(root, 10); });
        const node fresh = game.load("slot.json");
        REQUIRE(state_of(play) == state_of(fresh));
        REQUIRE(state_of(game.reopened(play)) == state_of(play));

        // The file that was never saved again loses nothing.
        game.folder.write(key, old_file);
        require_success(game.assets.reload(key));
        REQUIRE(state_of(game.load("slot.json")) == old_state);
    }
}

TEST_CASE("any instance can be reverted, applied or unpacked") {
    for (unsigned seed = 0; seed < seed_count(); ++seed) {
        CAPTURE(seed);
        project game;
        editor random{game, seed};
        game.save("level.keel", make_level(game, random));
        const node play = game.instantiate("level.keel");
        const std::string plain = state_of(play);
        random.edit(play, 30, {"small.keel"});
        const std::string edited = state_of(play);
        keel::history edits{types(), play};

        require_success(keel::revert(types(), *play));
        REQUIRE(state_of(play) == plain);
        require_success(edits.commit("Revert"));
        require_success(edits.undo());
        REQUIRE(state_of(play) == edited);

        const node other = game.instantiate("level.keel");
        require_success(keel::apply_to_prefab(game.assets, *play));
        REQUIRE(state_of(other) == edited);
        REQUIRE(overrides_of(play).empty());
        require_success(keel::unpack(types(), *play));
        REQUIRE(state_of(game.reopened(play)) == edited);
    }
}
