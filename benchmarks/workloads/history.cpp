// A narrow commit and its undo in a large scene, against the same in a small one. Each edits a
// random object. Also the memory of many small steps.

#include "harness/row.hpp"
#include "workloads/scene/graph.hpp"
#include "workloads/scene/with_keel.hpp"

#include <keel/patch.hpp>

#include <cstddef>
#include <random>
#include <span>
#include <string>
#include <vector>

#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
#include <malloc.h>
#endif

namespace bench::scene {
namespace {

using classes = with_keel<false>;
using node = classes::node;
using spatial = classes::spatial;

/// The scene, with its history.
class editor {
public:
    explicit editor(tree shape) : shape_(shape), root_(builder<classes>::build(shape)) {
        edits.status().value();
    }

    /// A random node whose children are all leaves.
    node& any_parent() {
        const std::size_t first = tree::parent(shape_.first_leaf()) + 1;
        return static_cast<node&>(at(first + (random_() % (shape_.first_leaf() - 1 - first))));
    }

    std::size_t any_child() { return random_() % arity; }

    void check_unchanged() const { checker<classes>::check(shape_, root_); }

private:
    spatial& at(std::size_t index) {
        return index == 0
                   ? *root_
                   : *static_cast<node&>(at(tree::parent(index))).children[(index - 1) % arity];
    }

    tree shape_;
    keel::ref<node> root_;
    std::minstd_rand random_{1};

public:
    keel::history edits{classes::types(), root_};
};

keel::ref<spatial> take_child(editor& scene, node& parent) {
    const auto place = parent.children.begin() + static_cast<std::ptrdiff_t>(scene.any_child());
    keel::ref<spatial> child = *place;
    parent.children.erase(place);
    return child;
}

void change_field(editor& scene) {
    spatial& moved = *scene.any_parent().children[scene.any_child()];
    moved.local[0] += 1;
    scene.edits.commit("Move", moved).value();
}

void add_child(editor& scene) {
    node& parent = scene.any_parent();
    parent.children.emplace_back(keel::make<classes::light>())->parent = &parent;
    scene.edits.commit("Add", parent).value();
}

void delete_child(editor& scene) {
    node& parent = scene.any_parent();
    take_child(scene, parent);
    scene.edits.commit("Delete", parent).value();
}

void reparent(editor& scene) {
    node& from = scene.any_parent();
    node* to = &from;
    while (to == &from) {
        to = &scene.any_parent();
    }
    const keel::ref<spatial> child = take_child(scene, from);
    child->parent = to;
    to->children.push_back(child);
    scene.edits.commit("Reparent", from, to, child).value();
}

trial commit_and_undo(tree shape, void (*edit)(editor&)) {
    return {[=](std::span<const std::byte>) {
        constexpr int count = 10'000;
        editor scene{shape};
        const auto [steps, seconds] = timed([&] {
            std::size_t made = 0;
            for (int index = 0; index < count; ++index) {
                edit(scene);
                made += scene.edits.position();
                scene.edits.undo().value();
            }
            return made;
        });
        verify(steps == count, "an edit made no step");
        scene.check_unchanged();
        return figures{{time_figure, seconds / count}};
    }};
}

constexpr const char* step_figure = "bytes a step";

/// All that the heap has handed out. Without glibc, the history's own count stands in.
double bytes_in_use([[maybe_unused]] const keel::history& edits) {
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
#else
    return static_cast<double>(edits.memory());
#endif
}

trial many_commits(tree shape) {
    return {[=](std::span<const std::byte>) {
        constexpr int count = 1000;
        editor scene{shape};
        const double before = bytes_in_use(scene.edits);
        const auto [steps, seconds] = timed([&] {
            for (int index = 0; index < count; ++index) {
                change_field(scene);
            }
            return scene.edits.size();
        });
        const double taken = bytes_in_use(scene.edits) - before;
        verify(steps == count, "an edit made no step");
        while (scene.edits.can_undo()) {
            scene.edits.undo().value();
        }
        scene.check_unchanged();
        return figures{{time_figure, seconds / count}, {step_figure, taken / count}};
    }};
}

/// Undo as it is done without a history: a snapshot of the whole scene for each step.
trial many_snapshots(tree shape) {
    return {[=](std::span<const std::byte>) {
        const keel::ref<node> root = builder<classes>::build(shape);
        const auto [step, seconds] =
            timed([&] { return value_of(keel::take_snapshot(classes::types(), root)); });
        verify(step.object_count() >= shape.size, "the snapshot lacks objects");
        return figures{{time_figure, seconds}, {step_figure, static_cast<double>(step.memory())}};
    }};
}

std::vector<registration> add_rows() {
    constexpr tree few{10'000};
    constexpr tree many{1'000'000};
    std::vector<registration> rows;
    const auto add = [&](const std::string& name, void (*edit)(editor&)) {
        rows.emplace_back(row{.name = "history/commit and undo/" + name + "/1M",
                              .keel = commit_and_undo(many, edit),
                              .peers = {{"at 10k", commit_and_undo(few, edit), at_most(2)}},
                              .rounds = 3});
    };
    add("a field", change_field);
    add("an added child", add_child);
    add("a deletion", delete_child);
    add("a reparent", reparent);
    rows.emplace_back(row{.name = "history/1,000 commits of one float",
                          .keel = many_commits(few),
                          .peers = {{"a snapshot each", many_snapshots(few)}},
                          .extras = {{step_figure, unit::bytes, under(200)}},
                          .rounds = 1,
                          .is_timed = false});
    return rows;
}

const auto history_rows = add_rows();

} // namespace
} // namespace bench::scene
