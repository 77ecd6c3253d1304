#pragma once

// What the libraries in the rows for members by name have in common: the data, and the loops that
// time and verify one operation.

#include "harness/row.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace bench::by_name {

/// How many classes each library knows, besides the monster.
inline constexpr int other_classes = 15;

inline constexpr std::size_t key_count = 1000;
inline constexpr std::size_t monster_count = 10'000;

/// The members of each library's monster.
struct monster_data {
    std::string name = "troll";
    std::int32_t level = 3;
    bool is_awake = true;
    float health = 100;
    float speed = 2;
    double mass = 80;
    std::map<std::string, std::int32_t> stock;
};

/// The key whose entry in `stock` holds this number.
inline std::string key_of(std::size_t number) {
    return "item" + std::to_string(number);
}

inline void fill_stock(monster_data& monster) {
    for (std::size_t number = 0; number < key_count; ++number) {
        monster.stock[key_of(number)] = static_cast<std::int32_t>(number);
    }
}

/// A name that the compiler cannot see, as if it came from a script.
inline std::string hidden(const char* name) {
    benchmark::DoNotOptimize(name);
    return name;
}

/// Times `get()`, which gives the monster's health.
template <class Get>
void time_gets(benchmark::State& state, Get get) {
    std::int64_t right = 0;
    for ([[maybe_unused]] const auto iteration : state) {
        right += get() == 100 ? 1 : 0;
        benchmark::ClobberMemory();
    }
    verify(right == state.max_iterations, "a get gave another value");
}

/// Times `set(health)`, which says whether it succeeded.
template <class Set>
void time_sets(benchmark::State& state, const monster_data& monster, Set set) {
    std::int64_t right = 0;
    unsigned turn = 0;
    for ([[maybe_unused]] const auto iteration : state) {
        const auto health = static_cast<float>(++turn % 64);
        const bool is_set = set(health);
        benchmark::ClobberMemory();
        right += is_set && monster.health == health ? 1 : 0;
    }
    verify(right == state.max_iterations, "a set did not arrive");
}

/// Times `call(number)`, which gives the number plus the monster's level.
template <class Call>
void time_calls(benchmark::State& state, Call call) {
    std::int64_t right = 0;
    unsigned turn = 0;
    for ([[maybe_unused]] const auto iteration : state) {
        const auto number = static_cast<std::int32_t>(++turn % 64);
        right += call(number) == number + 3 ? 1 : 0;
    }
    verify(right == state.max_iterations, "a call gave another value");
}

/// Times `create()`, which makes a monster, destroys it and gives the health that it had.
template <class Create>
void time_creations(benchmark::State& state, Create create) {
    time_gets(state, create);
}

/// Times `find(text)`, which gives an entry of `stock`. The text is the key between `before` and
/// `after`. Each key takes its turn, in a scattered order.
template <class Find>
void time_keys(benchmark::State& state, const char* before, const char* after, Find find) {
    std::vector<std::string> texts(key_count);
    for (std::size_t number = 0; number < key_count; ++number) {
        texts[number] = before + key_of(number) + after;
    }
    std::int64_t right = 0;
    std::size_t number = 0;
    for ([[maybe_unused]] const auto iteration : state) {
        number = (number + 387) % key_count;
        right += std::cmp_equal(find(texts[number]), number) ? 1 : 0;
    }
    verify(right == state.max_iterations, "a key gave another entry");
}

/// Times `visit(index)` for each of `monster_count` monsters. It goes through all fields of one,
/// and reads those that are floats, and counts the ones above 1.
template <class Visit>
void time_visits(benchmark::State& state, Visit visit) {
    for ([[maybe_unused]] const auto iteration : state) {
        std::size_t sum = 0;
        for (std::size_t index = 0; index < monster_count; ++index) {
            sum += visit(index);
        }
        verify(sum == 2 * monster_count, "a field was missed");
        benchmark::ClobberMemory();
    }
}

/// One library's work for each row.
struct contender {
    work get = not_installed{};
    work set = not_installed{};
    work call = not_installed{};
    work create = not_installed{};
    work kept_get = not_installed{};
    work kept_set = not_installed{};
    work key = not_installed{};
    work fields = not_installed{};
};

contender with_keel();
contender with_entt();
contender with_rttr();

} // namespace bench::by_name
