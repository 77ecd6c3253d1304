#pragma once

#include <keel/fwd.hpp>
#include <keel/object.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <variant>
#include <vector>

// Random graphs of objects that have a field of each kind.

namespace things {

class Thing;

enum class Mood : std::uint8_t { calm, angry };

constexpr auto describe(keel::tag<Mood>) {
    return keel::as_numbers;
}

struct Note {
    std::string text;
    std::vector<Note> replies;
    bool operator==(const Note&) const = default;
};

struct ThingData {
    std::uint32_t serial;
    std::vector<keel::ref<Thing>> owned;
    keel::weak<Thing> watched;
    keel::shared_array<std::int16_t> samples;
};

class Thing : public keel::object<Thing, ThingData> {
public:
    void on_loaded() override;
};

struct MoodyData {
    Mood mood;
    bool awake;
};

class Moody : public keel::facet<Moody, MoodyData> {};

struct OddityData {
    std::variant<std::monostate, double, keel::ref<Thing>> choice;
    std::map<std::string, std::pair<std::int64_t, std::array<float, 2>>> table;
    std::optional<Note> note;
};

class Oddity : public keel::object<Oddity, Thing, Moody, OddityData> {};

/// Every Thing that has been made here or loaded, until `forget_all`.
inline std::vector<keel::ref<Thing>> all;

inline void Thing::on_loaded() {
    all.emplace_back(this);
}

/// Breaks the rings, and so frees every Thing that the caller does not hold.
inline void forget_all() {
    for (const keel::ref<Thing>& thing : std::exchange(all, {})) {
        thing->owned.clear();
        if (const keel::ref<Oddity> oddity = keel::cast<Oddity>(thing)) {
            oddity->choice = {};
        }
    }
}

/// Draws the same numbers with every standard library, as the distributions do not.
class dice {
public:
    explicit dice(std::uint32_t seed) : engine_(seed) {}

    std::size_t below(std::size_t bound) { return engine_() % bound; }

    template <class T>
    const T& pick(const std::vector<T>& choices) {
        return choices[below(choices.size())];
    }

private:
    std::mt19937 engine_;
};

/// Fills `all` with `count` things that point at each other at random. Each one's serial is its
/// place in `all`.
inline void make_graph(dice& random, std::size_t count) {
    const std::vector<keel::shared_array<std::int16_t>> arrays{{}, {1, -2}, {1, -2}};
    for (std::uint32_t serial = 0; serial < count; ++serial) {
        all.push_back(serial % 2 == 0 ? keel::make<Oddity>() : keel::make<Thing>());
        all.back()->serial = serial;
    }
    for (const keel::ref<Thing>& thing : all) {
        for (std::size_t left = random.below(4); left != 0; --left) {
            thing->owned.push_back(random.below(8) == 0 ? nullptr : random.pick(all));
        }
        thing->watched = random.below(2) == 0 ? nullptr : random.pick(all);
        thing->samples = random.pick(arrays);
        if (const keel::ref<Oddity> oddity = keel::cast<Oddity>(thing)) {
            const std::string word(random.below(3), 'w');
            oddity->mood = static_cast<Mood>(random.below(3));
            oddity->awake = random.below(2) == 0;
            oddity->choice = random.pick<decltype(oddity->choice)>({{}, 0.5, random.pick(all)});
            oddity->table[word] = {-static_cast<std::int64_t>(random.below(1000)), {1, 2}};
            oddity->note = random.pick<std::optional<Note>>({{}, Note{word, {{"reply", {}}}}});
        }
    }
}

} // namespace things
