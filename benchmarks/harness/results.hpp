#pragma once

#include "harness/row.hpp"

#include <cstddef>
#include <map>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace bench {

/// The least of each figure over all rounds, by `contender_name`.
using results = std::map<std::string, figures>;

inline std::string contender_name(const row& job, const std::string& contender = "keel") {
    return job.name + "/" + contender;
}

/// One figure of keel's beside one peer's. At least one of them was measured.
struct comparison {
    std::string name;
    const peer* rival;
    extra shown;
    std::optional<double> ours;
    std::optional<double> theirs;
};

inline std::vector<comparison> compare(std::span<const row> rows, const results& best) {
    std::vector<comparison> all;
    const auto add = [&](const row& job, const peer& rival, const extra& shown) {
        const auto find = [&](const std::string& contender) -> std::optional<double> {
            const auto found = best.find(contender);
            return found != best.end() && found->second.contains(shown.figure)
                       ? std::optional{found->second.at(shown.figure)}
                       : std::nullopt;
        };
        const comparison made{
            shown.figure == time_figure ? job.name : job.name + ", " + shown.figure, &rival, shown,
            find(contender_name(job)), find(contender_name(job, rival.name))};
        if (made.ours || made.theirs) {
            all.push_back(made);
        }
    };
    for (const row& job : rows) {
        for (const peer& rival : job.peers) {
            if (job.is_timed) {
                add(job, rival, {time_figure, unit::seconds, rival.goal});
            }
            const auto theirs = best.find(contender_name(job, rival.name));
            for (const extra& each : job.extras) {
                if (each.goal.bound != target::kind::as_for_time) {
                    if (&rival == job.peers.data()) { // such an extra is for the first peer alone
                        add(job, rival, each);
                    }
                } else if (theirs != best.end() && theirs->second.contains(each.figure)) {
                    add(job, rival, {each.figure, each.measured_in, rival.goal});
                }
            }
        }
    }
    return all;
}

/// As Markdown.
void print_table(std::ostream& out, std::span<const comparison> all);

/// An SVG bar for each time that has a target.
void draw_chart(std::ostream& out, std::span<const comparison> all);

} // namespace bench
