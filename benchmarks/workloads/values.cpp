// Saves and loads plain values: a million small records, and 64 MiB of vertices.

#include "harness/row.hpp"
#include "workloads/copying.hpp"
#include "workloads/records.hpp"

#include <keel/stream.hpp>

#if defined(KEEL_PEER_CEREAL)
#include "workloads/cereal_memory.hpp"

#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#endif

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <span>
#include <string>
#include <vector>

namespace bench::values {

struct vertex {
    std::array<float, 8> parts;

    bool operator==(const vertex&) const = default;
};

#if defined(KEEL_PEER_CEREAL)
template <class Archive>
void serialize(Archive& archive, record& each) {
    archive(each.id, cereal::binary_data(each.position.data(), sizeof(each.position)), each.name,
            each.tags);
}
#endif

namespace {

using bytes = std::span<const std::byte>;

std::vector<vertex> make_vertices() {
    std::vector<vertex> all((std::size_t{64} << 20U) / sizeof(vertex));
    float next = 0;
    for (vertex& each : all) {
        each.parts.fill(++next);
    }
    return all;
}

struct with_keel {
    template <class T>
    static keel::byte_buffer save(const T& value) {
        return keel::to_bytes({}, value).value();
    }

    template <class T>
    static T load(bytes file) {
        return keel::from_bytes<T>({}, file).value();
    }
};

template <class Library, class T>
trial saving(T (*make)()) {
    return {[make](bytes) {
        const T value = make();
        const auto [file, seconds] = timed([&] { return Library::save(value); });
        verify(Library::template load<T>(file) == value, "the file holds other values");
        return figures{{time_figure, seconds}};
    }};
}

template <class Library, class T>
trial loading(T (*make)()) {
    const auto run = [make](bytes file) {
        const auto [value, seconds] = timed([&] { return Library::template load<T>(file); });
        verify(value == make(), "the load gave other values");
        return figures{{time_figure, seconds}};
    };
    return {run, [make](std::FILE* input) {
                const keel::byte_buffer file = Library::save(make());
                std::fwrite(file.data(), 1, file.size(), input);
            }};
}

const trial copying_records{[](bytes) {
    const std::vector<record> all = make_records();
    const auto [copy, seconds] = timed([&] { return std::vector<record>{all}; });
    verify(copy == all, "the copy differs");
    return figures{{time_figure, seconds}};
}};

#if defined(KEEL_PEER_CEREAL)
struct with_cereal {
    template <class T>
    static keel::byte_buffer save(const T& value) {
        return save_with_cereal(value);
    }

    template <class T>
    static T load(bytes file) {
        return load_with_cereal<T>(file);
    }
};

const work cereal_saves = saving<with_cereal>(make_records);
const work cereal_loads = loading<with_cereal>(make_records);
#else
const work cereal_saves = not_installed{};
const work cereal_loads = not_installed{};
#endif

constexpr int rounds = 6;

const registration save_records{{
    .name = "records/save",
    .keel = saving<with_keel>(make_records),
    .peers = {{"cereal", cereal_saves, faster(3)},
              {"floor: memcpy", copying(loading<with_keel>(make_records), pages::large)}},
    .rounds = rounds,
}};

const registration load_records{{
    .name = "records/load",
    .keel = loading<with_keel>(make_records),
    .peers = {{"cereal", cereal_loads, faster(1.5)}, {"floor: a copy", copying_records}},
    .rounds = rounds,
}};

const std::vector<peer> copies_of_vertices{
    {"memcpy, small pages", copying(loading<with_keel>(make_vertices), pages::small), at_most(1.4)},
    {"floor: memcpy", copying(loading<with_keel>(make_vertices), pages::large), at_most(1.4)}};

const registration save_bulk{{
    .name = "bulk/save",
    .keel = saving<with_keel>(make_vertices),
    .peers = copies_of_vertices,
    .rounds = rounds,
}};

const registration load_bulk{{
    .name = "bulk/load",
    .keel = loading<with_keel>(make_vertices),
    .peers = copies_of_vertices,
    .rounds = rounds,
}};

} // namespace
} // namespace bench::values
