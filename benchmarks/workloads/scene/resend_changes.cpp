// Moves one object in a hundred of the scene, and has a stream send the changes. The peer saves the
// whole scene, with ids.

#include "harness/row.hpp"
#include "workloads/scene/graph.hpp"
#include "workloads/scene/with_keel.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace bench::scene {
namespace {

using library = with_keel<false>;

/// Each object of the tree once, level by level.
std::vector<library::spatial*> objects_of(library::node& root, tree shape) {
    std::vector<library::spatial*> all{&root};
    for (std::size_t index = 0; !shape.is_leaf(index); ++index) {
        const library::node& parent = *keel::cast<library::node>(all[index]);
        for (std::size_t child = 0; child < shape.child_count(index); ++child) {
            all.push_back(parent.children[child].get());
        }
    }
    return all;
}

void send_changes(benchmark::State& state, tree shape) {
    constexpr std::size_t interval = 100;
    const root_handle<library> root = builder<library>::build(shape);
    const std::vector<library::spatial*> objects = objects_of(*root, shape);
    keel::memory_pipe pipe;
    keel::writer out{library::types(), pipe, {.track_changes = true}};
    keel::reader in{library::types(), pipe};
    verify(out.write(root).has_value(), "the scene was not sent");
    const root_handle<library> copy = value_of(in.read<root_handle<library>>());

    std::size_t ticks = 0;
    for ([[maybe_unused]] auto each : state) {
        for (std::size_t index = ticks++ % interval; index < objects.size(); index += interval) {
            transform& local = objects[index]->local;
            local[0] = (local[0] * 0.71F) + 311.3F;
            local[1] = (local[1] * 0.37F) - 127.9F;
            local[2] = (local[2] * 0.53F) + 0.017F;
        }
        out.resend_changes();
        verify(out.write(true).has_value(), "the changes were not sent");
    }
    state.counters["bytes each"] = static_cast<double>(pipe.bytes().size() * interval) /
                                   static_cast<double>(ticks * shape.size);
    for (; ticks != 0; --ticks) {
        verify(in.read<bool>().has_value(), "the changes were not read");
    }
    verify(library::save(copy) == library::save(root), "the copy differs");
}

void save_whole(benchmark::State& state, tree shape) {
    const root_handle<library> root = builder<library>::build(shape);
    const auto save = [&] {
        return value_of(keel::to_bytes(library::types(), root, {.ids = keel::ids::all}));
    };
    const keel::byte_buffer first = save(); // it gives the ids
    for ([[maybe_unused]] auto each : state) {
        verify(save().size() == first.size(), "the file differs");
    }
    state.counters["bytes each"] =
        static_cast<double>(first.size()) * 100 / static_cast<double>(shape.size);
}

row changes_row(std::size_t size, int rounds) {
    return {.name = "resend_changes " + std::to_string(size),
            .keel = [size](benchmark::State& state) { send_changes(state, {size}); },
            .peers = {{"to_bytes", [size](benchmark::State& state) { save_whole(state, {size}); },
                       at_most(1.5)}},
            .extras = {{"bytes each", unit::bytes, under(24)}},
            .rounds = rounds};
}

const registration rows[]{registration{changes_row(10'000, 20)},
                          registration{changes_row(1'000'000, 3)}};

} // namespace
} // namespace bench::scene
