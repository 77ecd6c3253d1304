#include "workloads/scene/with_keel.hpp"

#include "workloads/scene/trials.hpp"

#include <keel/stream.hpp>

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string>
#include <utility>

#include <unistd.h>

namespace bench::scene {

trial keel_building(tree shape) {
    return building<with_keel<false>>(shape);
}

memory_trials keel_memory(tree shape) {
    using library = with_keel<false>;
    const auto growth = [](auto work) {
        const double before = peak_bytes();
        const auto root = work();
        return std::pair{root, peak_bytes() - before};
    };
    // Another process writes the file, and passes on only its name.
    const auto write_file = [shape](std::FILE* input) {
        const std::string name =
            std::filesystem::temp_directory_path() / ("keel-scene-" + std::to_string(::getpid()));
        keel::save(library::types(), builder<library>::build(shape), name).value();
        std::fputs(name.c_str(), input);
    };
    const auto load = [=](std::span<const std::byte> input) {
        const std::string name{reinterpret_cast<const char*>(input.data()), input.size()};
        const auto [root, bytes] = growth(
            [&] { return value_of(keel::load<root_handle<library>>(library::types(), name)); });
        std::filesystem::remove(name);
        checker<library>::check(shape, root);
        return figures{{time_figure, 1}, {peak_figure, bytes}};
    };
    const auto build = [=](std::span<const std::byte>) {
        const auto [root, bytes] = growth([&] { return builder<library>::build(shape); });
        return figures{{time_figure, 1},
                       {peak_figure, bytes + static_cast<double>(library::save(root).size())}};
    };
    return {{load, write_file}, {build}};
}

contender keel_contender(tree shape) {
    using original = with_keel<false>;
    return {.save = saving<original>(shape),
            .load = loading<original>(shape),
            .changed = loading<with_keel<true>, original>(shape)};
}

} // namespace bench::scene
