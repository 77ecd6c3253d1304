// Snapshots of the scene, against keel's own save and load with ids.

#include "harness/row.hpp"
#include "workloads/scene/graph.hpp"
#include "workloads/scene/with_keel.hpp"

#include <keel/patch.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace bench::scene {
namespace {

using classes = with_keel<false>;

/// A scene that has its ids.
class live_scene {
public:
    explicit live_scene(tree shape) : root(builder<classes>::build(shape)), first(take()) {
        objects.push_back(root.get());
        for (std::size_t index = 0; index < objects.size(); ++index) {
            if (const auto* const parent = keel::cast<classes::node>(objects[index])) {
                for (const keel::ref<classes::spatial>& child : parent->children) {
                    if (child->parent.lock().get() == parent) {
                        objects.push_back(child.get());
                    }
                }
            }
        }
    }

    [[nodiscard]] keel::snapshot take() const {
        return value_of(keel::take_snapshot(classes::types(), root));
    }

    [[nodiscard]] keel::byte_buffer save() const {
        return value_of(keel::to_bytes(classes::types(), root, {.ids = keel::ids::all}));
    }

    /// Moves one object in every `step`.
    void move_some(std::size_t step) {
        for (std::size_t index = step / 2; index < objects.size(); index += step) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                objects[index]->local[axis] += 1;
            }
        }
    }

    root_handle<classes> root;
    keel::snapshot first;
    std::vector<classes::spatial*> objects;
};

/// The least time of several calls of `run`, which times itself. Each follows a move of 1% of the
/// objects.
template <class Run>
trial on_scene(tree shape, Run run) {
    return {[shape, run](std::span<const std::byte>) {
        live_scene scene{shape};
        double least = 0;
        for (int call = 0; call < (shape.size < 100'000 ? 20 : 3); ++call) {
            scene.move_some(100);
            const double seconds = run(scene, shape);
            least = call == 0 || seconds < least ? seconds : least;
        }
        return figures{{time_figure, least}};
    }};
}

double time_save(live_scene& scene, tree) {
    return timed([&] { return scene.save(); }).second;
}

double time_load(live_scene& scene, tree) {
    const keel::byte_buffer file = scene.save();
    return timed([&] { return classes::load(file); }).second;
}

double time_snapshot(live_scene& scene, tree) {
    const auto [taken, seconds] = timed([&] { return scene.take(); });
    verify(taken.object_count() == scene.first.object_count(), "the snapshot is incomplete");
    return seconds;
}

double time_restore(live_scene& scene, tree shape) {
    const auto [done, seconds] = timed([&] { return keel::restore(scene.first, scene.root); });
    verify(done.has_value(), "the restore failed");
    checker<classes>::check(shape, scene.root);
    verify(scene.objects[1] == scene.root->children[0].get(), "an object was made again");
    return seconds;
}

double time_diff(live_scene& scene, tree shape) {
    const auto [change, seconds] = timed([&] { return value_of(diff(scene.first, scene.root)); });
    verify(keel::apply(classes::types(), change.inverse(), scene.root).has_value(),
           "the patch does not apply");
    checker<classes>::check(shape, scene.root);
    return seconds;
}

std::vector<registration> add_rows(const std::string& label, tree shape, int rounds) {
    std::vector<registration> rows;
    const auto add = [&](const char* name, auto run, const char* peer, auto run_peer, double most) {
        rows.emplace_back(row{.name = name + label,
                              .keel = on_scene(shape, run),
                              .peers = {{peer, on_scene(shape, run_peer), at_most(most)}},
                              .rounds = rounds});
    };
    add("live/snapshot/", time_snapshot, "to_bytes", time_save, 1);
    add("live/restore/", time_restore, "from_bytes", time_load, 0.7);
    add("live/diff/", time_diff, "to_bytes", time_save, 1.5);
    return rows;
}

const auto small_rows = add_rows("10k", tree{10'000}, 7);
const auto large_rows = add_rows("1M", tree{1'000'000}, 2);

} // namespace
} // namespace bench::scene
