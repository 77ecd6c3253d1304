#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdio>
#include <ctime>
#include <functional>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

// All that a workload needs from the harness:
//
//     const bench::registration make_row{{
//         .name = "make",
//         .keel = make_with_keel,
//         .peers = {{"make_shared", make_with_std, bench::at_most(1.3)}},
//     }};
//
// No keel type appears here, so a workload may be built with other keel macros than the rest.

namespace bench {

/// What one round found, by name. Less is better in each.
using figures = std::map<std::string, double>;

/// The figure that every round has: the CPU seconds of one operation.
inline constexpr const char* time_figure = "time";

/// A Google Benchmark function, in which one iteration is one operation.
using loop = std::function<void(benchmark::State&)>;

/// Work that gets a new process for each round, and times itself.
struct trial {
    std::function<figures(std::span<const std::byte> input)> run;
    /// Optional. It runs once, in a process of its own.
    std::function<void(std::FILE*)> write_input = {};
};

/// Stands for the work of a peer that the build did not find.
struct not_installed {};

using work = std::variant<not_installed, loop, trial>;

/// A bound on keel's figure, relative to a peer's.
struct target {
    enum class kind { none, at_most, faster, smaller, under, as_for_time };

    kind bound = kind::none;
    double factor = 1;
};

/// keel takes at most `factor` times what the peer does.
constexpr target at_most(double factor) {
    return {target::kind::at_most, factor};
}

/// The peer takes at least `factor` times what keel does.
constexpr target faster(double factor) {
    return {target::kind::faster, factor};
}

/// keel takes less than the peer does.
inline constexpr target smaller{target::kind::smaller};

/// keel takes no more than so many bytes, whatever the peer does.
constexpr target under(double bytes) {
    return {target::kind::under, bytes};
}

/// For an extra: it is shown beside every peer that has its figure, with that peer's own target.
inline constexpr target as_for_time{target::kind::as_for_time};

struct peer {
    std::string name;
    work measured;
    target goal = {};
};

enum class unit { seconds, bytes };

/// A further line of the table, from a trial's figure or a loop's counter of this name.
struct extra {
    std::string figure;
    unit measured_in = unit::seconds;
    target goal = {};
};

/// One job, done by keel and by its peers. Google Benchmark knows each as `<name>/<contender>`.
struct row {
    std::string name;
    work keel;
    std::vector<peer> peers;
    std::vector<extra> extras = {};
    int rounds = 40;
    /// False if only its extras are of interest.
    bool is_timed = true;
};

inline std::vector<row>& all_rows() {
    static std::vector<row> rows;
    return rows;
}

/// Adds a row before `main`. Every trial's process does so too, so build no data until it is run.
struct registration {
    explicit registration(row added) { all_rows().push_back(std::move(added)); }
};

/// Ends the whole run unless `holds`: a wrong result has no time worth reporting.
inline void verify(bool holds, const char* complaint) {
    if (!holds) {
        throw std::runtime_error{complaint};
    }
}

/// Calls `function`, and gives its result and the CPU seconds it took, the kernel's included.
template <class Function>
auto timed(Function function) {
    const std::clock_t start = std::clock();
    auto result = function();
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    return std::pair{std::move(result), seconds};
}

} // namespace bench
