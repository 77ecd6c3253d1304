// The scene with persistent ids, against the same scene without them.

#include "harness/row.hpp"
#include "workloads/scene/trials.hpp"
#include "workloads/scene/with_keel.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace bench::scene {
namespace {

using without_ids = with_keel<false>;
using scene_root = root_handle<without_ids>;

constexpr const char* edited_figure = "one object added";

/// The first save makes the ids.
struct with_new_ids : without_ids {
    static keel::byte_buffer save(const scene_root& root) {
        return value_of(keel::to_bytes(types(), root, {.ids = keel::ids::all}));
    }

    static scene_root load(std::span<const std::byte> file) {
        scene_root root = without_ids::load(file);
        verify(!keel::persistent_id(*root->children.back()).empty(), "an id is missing");
        return root;
    }
};

/// Each node, mesh and light has its name and a number as its id, as from an importer.
struct with_string_ids : with_new_ids {
    static keel::byte_buffer save(const scene_root& root) {
        std::vector<spatial*> all{root.get()};
        for (std::size_t index = 0; index < all.size(); ++index) {
            keel::set_persistent_id(*all[index], all[index]->name + '/' + std::to_string(index));
            if (const node* const parent = keel::cast<node>(all[index])) {
                for (const handle<spatial>& child : parent->children) {
                    if (child->parent.lock().get() == parent) {
                        all.push_back(child.get());
                    }
                }
            }
        }
        return with_new_ids::save(root);
    }
};

/// Loads a file that Writer saved, and saves it by default: unchanged, and then with a new object.
template <class Writer>
trial saving_again(tree shape) {
    const auto run = [](std::span<const std::byte> file) {
        const scene_root root = without_ids::load(file);
        const auto save = [&] { return timed([&] { return without_ids::save(root); }); };
        auto [same, first] = save();
        verify(hash_bytes(same) == hash_bytes(file), "a load and a save changed the file");
        same = {};
        root->children.emplace_back(keel::make<without_ids::light>());
        const auto [longer, edited] = save();
        const scene_root again = without_ids::load(longer);
        verify(again->children.size() == root->children.size() &&
                   keel::persistent_id(*again->children.back()) ==
                       keel::persistent_id(*root->children.back()),
               "the added object is wrong");
        return figures{{time_figure, first}, {edited_figure, edited}};
    };
    return {run, loading<Writer>(shape).write_input};
}

std::vector<registration> add_rows(const std::string& label, tree shape, int rounds) {
    constexpr target goal = at_most(1.6);
    std::vector<registration> rows;
    const auto add = [&](const char* name, const trial& with, const trial& without,
                         const char* second_figure) {
        rows.emplace_back(row{.name = name + label,
                              .keel = with,
                              .peers = {{"no ids", without, goal}},
                              .extras = {{second_figure, unit::seconds, goal}},
                              .rounds = rounds});
    };
    const trial resave = saving_again<without_ids>(shape);
    const trial load = loading<without_ids>(shape);
    add("ids/save/", saving<with_new_ids>(shape), saving<without_ids>(shape), warm_figure);
    add("ids/load/", loading<with_new_ids>(shape), load, warm_figure);
    add("ids/save after a load/", saving_again<with_new_ids>(shape), resave, edited_figure);
    add("ids/strings/load/", loading<with_new_ids, with_string_ids>(shape), load, warm_figure);
    add("ids/strings/save after a load/", saving_again<with_string_ids>(shape), resave,
        edited_figure);
    return rows;
}

const auto small_rows = add_rows("100k", tree{100'000}, 7);
const auto large_rows = add_rows("1M", tree{1'000'000}, 4);

} // namespace
} // namespace bench::scene
