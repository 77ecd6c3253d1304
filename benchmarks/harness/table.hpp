#pragma once

#include "harness/row.hpp"

#include <map>
#include <ostream>
#include <span>
#include <string>

namespace bench {

/// The least of each figure over all rounds, by `contender_name`.
using results = std::map<std::string, figures>;

inline std::string contender_name(const row& job, const std::string& contender = "keel") {
    return job.name + "/" + contender;
}

/// Prints a Markdown table of the rows in which anything was measured.
void print_table(std::ostream& out, std::span<const row> rows, const results& best);

} // namespace bench
