#pragma once

#include "harness/row.hpp"
#include "workloads/scene/graph.hpp"
#include "workloads/scene/source.hpp"

#include <cstddef>
#include <cstdio>
#include <fstream>
#include <functional>
#include <span>
#include <string>
#include <string_view>

// A trial's time is that of its process's first call. It then frees the result and calls again, for
// the warm time. Building, checking and freeing the scene are not timed.

namespace bench::scene {

inline constexpr const char* warm_figure = "warm";
inline constexpr const char* file_figure = "file";
inline constexpr const char* peak_figure = "peak memory";

/// The most that this process has held, its scene and its file included. Linux's `getrusage` would
/// count what the process that started it held.
inline double peak_bytes() {
    std::ifstream status{"/proc/self/status"};
    double kibibytes = 0;
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    verify(static_cast<bool>(status >> kibibytes), "the system does not tell the peak of memory");
    return 1024 * kibibytes;
}

inline std::size_t hash_bytes(std::span<const std::byte> bytes) {
    return std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

template <class Library>
trial saving(tree shape) {
    return {[shape](std::span<const std::byte>) {
        const root_handle<Library> root = builder<Library>::build(shape);
        const auto save = [&] { return timed([&] { return Library::save(root); }); };

        auto [first_file, first] = save();
        const double peak = peak_bytes();
        const std::size_t first_hash = hash_bytes(first_file);
        first_file = {};
        const auto [file, warm] = save();

        verify(hash_bytes(file) == first_hash, "two saves differ");
        checker<Library>::check(shape, Library::load(file));
        return figures{{time_figure, first}, {warm_figure, warm}, {peak_figure, peak}};
    }};
}

/// Loads, into the classes of Library, a file that another process saved from those of Writer.
template <class Library, class Writer = Library>
trial loading(tree shape) {
    const auto run = [shape](std::span<const std::byte> file) {
        const auto load = [&] {
            const auto [root, seconds] = timed([&] { return Library::load(file); });
            checker<Library>::check(shape, root);
            return seconds;
        };
        const double first = load();
        const double peak = peak_bytes();
        const double warm = load();
        return figures{{time_figure, first},
                       {warm_figure, warm},
                       {peak_figure, peak},
                       {file_figure, static_cast<double>(file.size())}};
    };
    const auto write_input = [shape](std::FILE* input) {
        const auto file = Writer::save(builder<Writer>::build(shape));
        std::fwrite(file.data(), 1, file.size(), input);
    };
    return {run, write_input};
}

/// Makes as many objects as a load does, with `make`, and sets their fields.
template <class Library>
trial building(tree shape) {
    return {[shape](std::span<const std::byte>) {
        const auto build = [&] {
            const auto [root, seconds] =
                timed([&] { return builder<Library, blank_values>::build(shape); });
            checker<Library, blank_values>::check(shape, root);
            return seconds;
        };
        const double first = build();
        return figures{{time_figure, first}, {warm_figure, build()}};
    }};
}

/// What one library does in each of the scene's rows.
struct contender {
    work save;
    work load;
    work changed;
};

/// The peak while a file is loaded; and what the graph and the file take by themselves.
struct memory_trials {
    trial loading;
    trial graph_and_file;
};

memory_trials keel_memory(tree shape);
trial keel_building(tree shape);
contender keel_contender(tree shape);
contender cereal_contender(tree shape);
contender flatbuffers_contender(tree shape);

} // namespace bench::scene
