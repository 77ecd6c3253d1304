// Locks links into a placed file of 10,000 objects, as a game does in every frame.

#include "harness/row.hpp"

#include <keel/prefab.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace {

class room;
struct room_data {
    std::vector<keel::ref<room>> rooms;
};
class room : public keel::object<room, room_data> {};

constexpr std::size_t object_count = 10'000;
constexpr std::size_t handle_count = 256;

/// `make(assets, target)` gives a handle, which finds its object if `is_found`.
template <class Make>
bench::loop lock_each(bool is_found, Make make) {
    return [=](benchmark::State& state) {
        keel::asset_cache assets{keel::catalog{keel::registry<room>{}}};
        const keel::ref<room> level = keel::make<room>();
        while (level->rooms.size() < object_count) {
            level->rooms.push_back(keel::make<room>());
        }
        assets.place("level.keel", level).value();
        std::vector<decltype(make(assets, *level))> handles;
        handles.reserve(handle_count);
        for (std::size_t index = 0; index < handle_count; ++index) {
            handles.push_back(make(assets, *level->rooms[index * (object_count / handle_count)]));
        }
        if (!is_found) {
            level->rooms.clear();
        }
        std::size_t next = 0;
        std::size_t wrong = 0;
        for ([[maybe_unused]] const auto iteration : state) {
            wrong += static_cast<bool>(handles[next++ % handle_count].lock()) == is_found ? 0U : 1U;
        }
        bench::verify(wrong == 0, "a handle gave the wrong answer");
    };
}

keel::link<room> make_link(const keel::asset_cache& assets, room& target) {
    return {assets, "level.keel", target};
}

keel::weak<room> make_weak(const keel::asset_cache& /*assets*/, room& target) {
    return &target;
}

bench::row row_of(const char* name, bool is_found) {
    return {.name = name,
            .keel = lock_each(is_found, make_link),
            .peers = {{"floor: weak", lock_each(is_found, make_weak)}}};
}

const bench::registration hit_row{row_of("link: lock", true)};
const bench::registration miss_row{row_of("link: lock, a miss", false)};

} // namespace
