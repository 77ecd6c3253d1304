// Saves and loads one struct of 40 bytes: as a file in memory, and as a message of a stream.

#include "harness/row.hpp"

#include <keel/stream.hpp>

#if defined(KEEL_PEER_CEREAL)
#include "workloads/cereal_memory.hpp"
#endif

#include <cstddef>
#include <cstdint>
#include <span>

namespace bench::small_values {

struct vec3 {
    float x, y, z;

    bool operator==(const vec3&) const = default;
};

struct update {
    std::uint32_t id;
    vec3 position;
    vec3 velocity;
    float health;
    std::uint64_t tick;

    bool operator==(const update&) const = default;
};

static_assert(sizeof(update) == 40);

/// An `update` as a later release has it.
struct later_update {
    std::uint32_t id;
    vec3 position;
    vec3 velocity;
    float health;
    float armor = 5;
    std::uint64_t tick;
};

inline constexpr update sample{7, {1, 2, 3}, {4, 5, 6}, 80, 1'000'000};

#if defined(KEEL_PEER_CEREAL)
template <class Archive>
void serialize(Archive& archive, vec3& each) {
    archive(each.x, each.y, each.z);
}

template <class Archive>
void serialize(Archive& archive, update& each) {
    archive(each.id, each.position, each.velocity, each.health, each.tick);
}

/// Reads what an `update` wrote. It spends nothing on a version number.
template <class Archive>
void serialize(Archive& archive, later_update& each) {
    archive(each.id, each.position, each.velocity, each.health, each.tick);
}
#endif

namespace {

/// A stream's rows work on this many messages at a time, so that their bytes stay in the cache.
constexpr int batch = 512;

bool is_sample(const update& read) {
    return read == sample;
}

bool is_sample(const later_update& read) {
    return read.armor == 5 &&
           update{read.id, read.position, read.velocity, read.health, read.tick} == sample;
}

void keel_saves(benchmark::State& state) {
    update value = sample;
    for ([[maybe_unused]] auto each : state) {
        benchmark::DoNotOptimize(value);
        const keel::result<keel::byte_buffer> file = keel::to_bytes({}, value);
        benchmark::DoNotOptimize(file->data());
    }
    verify(is_sample(*keel::from_bytes<update>({}, *keel::to_bytes({}, value))),
           "the file holds another value");
}

template <class T>
void keel_loads(benchmark::State& state) {
    const keel::byte_buffer file = *keel::to_bytes({}, sample);
    T value{};
    for ([[maybe_unused]] auto each : state) {
        value = *keel::from_bytes<T>({}, file);
        benchmark::DoNotOptimize(value);
    }
    verify(is_sample(value), "the load gave another value");
}

/// Appends to a buffer, as cereal's sink does.
struct buffer_sink final : keel::byte_sink {
    keel::byte_buffer bytes;

    keel::result<void> write(std::span<const std::byte> message) override {
        bytes.append(message.data(), message.size());
        return {};
    }
};

void keel_writes(benchmark::State& state) {
    buffer_sink sink;
    keel::writer out{{}, sink};
    update value = sample;
    while (state.KeepRunningBatch(batch)) {
        sink.bytes.shorten(0);
        for (int count = 0; count < batch; ++count) {
            benchmark::DoNotOptimize(value);
            out.write(value).value();
        }
    }
    verify(sink.bytes.size() > batch * sizeof(update), "messages are missing");
}

void keel_reads(benchmark::State& state) {
    keel::memory_pipe pipe;
    keel::writer out{{}, pipe};
    keel::reader in{{}, pipe};
    update value{};
    while (state.KeepRunningBatch(batch)) {
        state.PauseTiming();
        for (int count = 0; count < batch; ++count) {
            out.write(sample).value();
        }
        state.ResumeTiming();
        for (int count = 0; count < batch; ++count) {
            value = *in.read<update>();
            benchmark::DoNotOptimize(value);
        }
    }
    verify(is_sample(value) && pipe.empty(), "the read gave another value");
}

#if defined(KEEL_PEER_CEREAL)
const work cereal_saves = loop{[](benchmark::State& state) {
    memory_sink sink;
    std::ostream stream{&sink};
    update value = sample;
    for ([[maybe_unused]] auto each : state) {
        benchmark::DoNotOptimize(value);
        sink.bytes.shorten(0);
        cereal::BinaryOutputArchive{stream}(value);
        benchmark::DoNotOptimize(sink.bytes.data());
    }
    verify(is_sample(load_with_cereal<update>(sink.bytes)), "the file holds another value");
}};

template <class T>
void cereal_loads(benchmark::State& state) {
    const keel::byte_buffer file = save_with_cereal(sample);
    memory_source source{file};
    std::istream stream{&source};
    T value{};
    for ([[maybe_unused]] auto each : state) {
        source.start_again(file);
        cereal::BinaryInputArchive{stream}(value);
        benchmark::DoNotOptimize(value);
    }
    verify(is_sample(value), "the load gave another value");
}

const work cereal_loads_same = loop{cereal_loads<update>};
const work cereal_loads_later = loop{cereal_loads<later_update>};

const work cereal_writes = loop{[](benchmark::State& state) {
    memory_sink sink;
    std::ostream stream{&sink};
    cereal::BinaryOutputArchive out{stream};
    update value = sample;
    while (state.KeepRunningBatch(batch)) {
        sink.bytes.shorten(0);
        for (int count = 0; count < batch; ++count) {
            benchmark::DoNotOptimize(value);
            out(value);
        }
    }
    verify(sink.bytes.size() == batch * sizeof(update), "messages are missing");
}};

const work cereal_reads = loop{[](benchmark::State& state) {
    const keel::byte_buffer one = save_with_cereal(sample);
    keel::byte_buffer all;
    for (int count = 0; count < batch; ++count) {
        all.append(one.data(), one.size());
    }
    memory_source source{all};
    std::istream stream{&source};
    cereal::BinaryInputArchive in{stream};
    update value{};
    while (state.KeepRunningBatch(batch)) {
        source.start_again(all);
        for (int count = 0; count < batch; ++count) {
            in(value);
            benchmark::DoNotOptimize(value);
        }
    }
    verify(is_sample(value), "the read gave another value");
}};
#else
const work cereal_saves = not_installed{};
const work cereal_loads_same = not_installed{};
const work cereal_loads_later = not_installed{};
const work cereal_writes = not_installed{};
const work cereal_reads = not_installed{};
#endif

registration row_of(const char* name, const loop& with_keel, const work& with_cereal, double most) {
    return registration{
        {.name = name, .keel = with_keel, .peers = {{"cereal", with_cereal, at_most(most)}}}};
}

const registration save_row = row_of("struct/to_bytes", keel_saves, cereal_saves, 1);
const registration load_row =
    row_of("struct/from_bytes", keel_loads<update>, cereal_loads_same, 1.5);
const registration changed_row =
    row_of("struct/from_bytes, field added", keel_loads<later_update>, cereal_loads_later, 1.5);
const registration write_row = row_of("struct/stream write", keel_writes, cereal_writes, 0.5);
const registration read_row = row_of("struct/stream read", keel_reads, cereal_reads, 1);

} // namespace
} // namespace bench::small_values
