// `keel merge` of the scene, against `keel convert` of it. Both are the real program, on files.

#if defined(KEEL_COMMAND)

#include "../tools/keel/subprocess.hpp"
#include "harness/row.hpp"
#include "workloads/scene/trials.hpp"
#include "workloads/scene/with_keel.hpp"

#include <keel/json.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace bench::scene {
namespace {

using classes = with_keel<false>;
using level = root_handle<classes>;

constexpr tree level_shape{100'000};

/// One branch's work: it moves 1% of the objects along one axis, and adds a light to 1% of the
/// nodes.
void edit(const level& root, std::size_t axis) {
    std::vector<classes::spatial*> all{root.get()};
    for (std::size_t index = 0; index < all.size(); ++index) {
        all[index]->local[axis] += index % 100 == 0 ? 1.0F : 0.0F;
        auto* const owner = keel::cast<classes::node>(all[index]);
        if (owner == nullptr) {
            continue;
        }
        for (const keel::ref<classes::spatial>& child : owner->children) {
            if (child->parent.lock().get() == owner && !child->name.empty()) {
                all.push_back(child.get());
            }
        }
        if (index % 100 == 0) {
            const keel::ref<classes::light> added = keel::make<classes::light>();
            keel::set_persistent_id(*added,
                                    "light " + std::to_string(axis) + "/" + std::to_string(index));
            owner->children.emplace_back(added);
        }
    }
}

/// The CPU seconds of all the programs that this process has run.
double children_seconds() {
    rusage used{};
    getrusage(RUSAGE_CHILDREN, &used);
    return static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           (static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6);
}

trial running(bool is_merge, const std::string& extension) {
    const auto run = [=](std::span<const std::byte> file) {
        const std::filesystem::path folder =
            std::filesystem::temp_directory_path() / ("keel_merge_" + std::to_string(getpid()));
        std::filesystem::create_directories(folder);
        const auto save = [&](const char* name, const std::vector<std::size_t>& axes) {
            const level root = classes::load(file);
            for (const std::size_t axis : axes) {
                edit(root, axis);
            }
            const std::string path = (folder / (name + extension)).string();
            verify((extension == ".json" ? keel::save_json(classes::types(), root, path)
                                         : keel::save(classes::types(), root, path))
                       .has_value(),
                   "a version was not saved");
            return path;
        };
        const std::string out = (folder / ("out" + extension)).string();
        const std::string wanted = is_merge ? save("both", {0, 1}) : save("base", {});
        const std::vector<std::string> arguments =
            is_merge ? std::vector<std::string>{KEEL_COMMAND,
                                                "merge",
                                                save("base", {}),
                                                save("ours", {0}),
                                                save("theirs", {1}),
                                                "-o",
                                                out}
                     : std::vector<std::string>{KEEL_COMMAND, "convert", wanted, out};
        const double before = children_seconds();
        const bool has_run = tool::run_program(arguments) == 0;
        const double seconds = children_seconds() - before;
        const bool is_right =
            has_run && tool::run_program({KEEL_COMMAND, "diff", "--exit-code", wanted, out}) == 0;
        std::filesystem::remove_all(folder);
        verify(is_right, "the command's result is wrong");
        return figures{{time_figure, seconds}};
    };
    const auto write_input = [](std::FILE* input) {
        const keel::byte_buffer file = value_of(keel::to_bytes(
            classes::types(), builder<classes>::build(level_shape), {.ids = keel::ids::all}));
        std::fwrite(file.data(), 1, file.size(), input);
    };
    return {run, write_input};
}

registration add_row(const char* name, const char* extension) {
    return registration{{.name = name,
                         .keel = running(true, extension),
                         .peers = {{"keel convert", running(false, extension), at_most(4)}},
                         .rounds = 5}};
}

const registration text_row = add_row("merge/text/100k", ".json");
const registration binary_row = add_row("merge/binary/100k", ".keel");

} // namespace
} // namespace bench::scene

#endif
