// Saves a scene to memory, loads it, and loads it into classes that have each gained a field.

#include "harness/row.hpp"
#include "workloads/copying.hpp"
#include "workloads/scene/trials.hpp"

#include <array>
#include <string>
#include <variant>

namespace bench::scene {
namespace {

std::array<registration, 3> add_rows(const std::string& label, tree shape, int rounds) {
    const contender ours = keel_contender(shape);
    const contender cereal = cereal_contender(shape);
    const contender flat = flatbuffers_contender(shape);
    const extra warm{warm_figure, unit::seconds, as_for_time};
    const trial copy = copying(std::get<trial>(ours.load), pages::large);
    return {registration{{
                .name = "scene/save/" + label,
                .keel = ours.save,
                .peers = {{"cereal", cereal.save, faster(8)},
                          {"FlatBuffers", flat.save, at_most(0.8)},
                          {"floor: memcpy", copy}},
                .extras = {warm},
                .rounds = rounds,
            }},
            registration{{
                .name = "scene/load/" + label,
                .keel = ours.load,
                .peers = {{"cereal", cereal.load, faster(4)},
                          {"FlatBuffers", flat.load, at_most(1)},
                          {"floor: construction", keel_building(shape), at_most(0.9)}},
                .extras = {warm, {file_figure, unit::bytes, smaller}},
                .rounds = rounds,
            }},
            registration{{
                .name = "scene/changed/" + label,
                .keel = ours.changed,
                .peers = {{"cereal", cereal.changed, faster(2)}},
                .extras = {{warm_figure}},
                .rounds = rounds,
            }}};
}

const auto small_rows = add_rows("100k", tree{100'000}, 15);
const auto large_rows = add_rows("1M", tree{1'000'000}, 6);
const registration memory_row{{
    .name = "scene/load/1M from a file",
    .keel = keel_memory(tree{1'000'000}).loading,
    .peers = {{"graph and file", keel_memory(tree{1'000'000}).graph_and_file}},
    .extras = {{peak_figure, unit::bytes, at_most(1.3)}},
    .rounds = 1, // the round removes its file
    .is_timed = false,
}};

} // namespace
} // namespace bench::scene
