// Asks a cache for an asset that it has, by a key in a string, and lets go of the handle.

#include "harness/row.hpp"

#include <keel/resource.hpp>

#if defined(KEEL_PEER_ENTT)
#include <entt/core/hashed_string.hpp>
#include <entt/resource/cache.hpp>
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace {

struct sound {
    std::size_t key_size = 0;
};

constexpr std::size_t key_count = 1024;

/// Keys of 15 to 35 bytes.
std::vector<std::string> make_keys() {
    const std::array<std::string, 4> folders{"ui/", "sounds/steps/", "music/", "voice/en/guards/"};
    std::vector<std::string> keys;
    keys.reserve(key_count);
    for (std::size_t number = 0; number < key_count; ++number) {
        keys.push_back(folders[number % folders.size()] + "clip_" + std::to_string(number * 97) +
                       ".ogg");
    }
    return keys;
}

/// `get(key)` gives a handle to a sound. With `is_held`, every sound has another handle meanwhile.
template <class Get>
void ask_for_keys(benchmark::State& state, bool is_held, Get get) {
    std::vector<std::string> keys = make_keys();
    std::vector<decltype(get(keys[0]))> held;
    held.reserve(keys.size());
    for (const std::string& key : keys) {
        held.push_back(get(key));
    }
    if (!is_held) {
        held.clear();
    }
    std::ranges::shuffle(keys, std::mt19937{1});
    std::size_t next = 0;
    std::size_t wrong = 0;
    for ([[maybe_unused]] const auto iteration : state) {
        const std::string& key = keys[next++ % key_count];
        wrong += get(key)->key_size == key.size() ? 0U : 1U;
    }
    bench::verify(wrong == 0, "a key gave the wrong asset");
}

bench::loop with_keel(bool is_held) {
    return [is_held](benchmark::State& state) {
        keel::asset_cache cache{keel::catalog{}};
        cache.add_loader<sound>([](keel::asset_job& job) { return sound{job.key().size()}; });
        ask_for_keys(state, is_held, [&](const std::string& key) { return cache.get<sound>(key); });
        bench::verify(cache.statistics().loads == key_count, "an asset was loaded again");
    };
}

/// It takes no lock, keeps no keys and never evicts.
bench::work with_entt([[maybe_unused]] bool is_held) {
#if defined(KEEL_PEER_ENTT)
    return bench::loop{[is_held](benchmark::State& state) {
        entt::resource_cache<sound> cache;
        for (const std::string& key : make_keys()) {
            cache.load(entt::hashed_string::value(key.data(), key.size()), sound{key.size()});
        }
        ask_for_keys(state, is_held, [&](const std::string& key) {
            return cache[entt::hashed_string::value(key.data(), key.size())];
        });
    }};
#else
    return bench::not_installed{};
#endif
}

bench::row row_of(const char* name, bool is_held) {
    return {.name = name,
            .keel = with_keel(is_held),
            .peers = {{"EnTT", with_entt(is_held), bench::at_most(1.5)}}};
}

const bench::registration in_use_row{row_of("cache hit: in use", true)};
const bench::registration unused_row{row_of("cache hit: unused", false)};

} // namespace
