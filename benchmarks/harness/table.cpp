#include "harness/results.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <iterator>
#include <optional>
#include <vector>

namespace bench {
namespace {

using line = std::array<std::string, 7>;

/// Figures closer than this ratio cannot be told apart on a shared machine.
constexpr double tie_ratio = 1.15;

/// Three significant digits, or all those before the point.
std::string rounded(double value) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.*f", value < 10 ? 2 : value < 100 ? 1 : 0, value);
    return text.data();
}

std::string figure_text(std::optional<double> value, unit measured_in) {
    if (!value) {
        return "not run";
    }
    if (measured_in == unit::bytes) {
        return *value < 1e4 ? rounded(*value) + " B" : rounded(*value / 1e6) + " MB";
    }
    if (*value < 1e-6) {
        return rounded(*value * 1e9) + " ns";
    }
    if (*value >= 10) {
        return rounded(*value) + " s";
    }
    return *value < 1e-3 ? rounded(*value * 1e6) + " us" : rounded(*value * 1e3) + " ms";
}

/// `ratio` is keel's figure over the peer's. It is worded as the target is.
std::string ratio_text(double ratio, const extra& shown) {
    if (shown.measured_in == unit::bytes) {
        return rounded(ratio) + "x the size";
    }
    const bool as_speed = shown.goal.bound != target::kind::at_most && ratio < 1;
    return as_speed ? rounded(1 / ratio) + "x faster" : rounded(ratio) + "x the time";
}

std::string target_text(target goal) {
    std::array<char, 32> factor{};
    std::snprintf(factor.data(), factor.size(), "%gx", goal.factor);
    switch (goal.bound) {
    case target::kind::at_most:
        return std::string{"at most "} + factor.data();
    case target::kind::faster:
        return std::string{factor.data()} + " faster";
    case target::kind::smaller:
        return "smaller";
    case target::kind::under:
        return "under " + figure_text(goal.factor, unit::bytes);
    case target::kind::none:
    case target::kind::as_for_time:
        break;
    }
    return "";
}

std::string verdict(double ours, double theirs, const extra& shown) {
    const double ratio = ours / theirs;
    bool is_met = false;
    switch (shown.goal.bound) {
    case target::kind::at_most:
        is_met = ratio <= shown.goal.factor;
        break;
    case target::kind::faster:
        is_met = ratio * shown.goal.factor <= 1;
        break;
    case target::kind::smaller:
        is_met = ratio < 1;
        break;
    case target::kind::under:
        is_met = ours <= shown.goal.factor;
        break;
    case target::kind::none:
    case target::kind::as_for_time:
        return "";
    }
    const bool is_tie =
        shown.measured_in == unit::seconds && std::max(ratio, 1 / ratio) < tie_ratio;
    return std::string{is_met ? "met" : "missed"} + (is_tie ? " (tie)" : "");
}

line line_of(const comparison& each) {
    const auto& [name, rival, shown, ours, theirs] = each;
    const bool is_missing = std::holds_alternative<not_installed>(rival->measured);
    return {name,
            figure_text(ours, shown.measured_in),
            rival->name,
            is_missing ? "not installed" : figure_text(theirs, shown.measured_in),
            ours && theirs ? ratio_text(*ours / *theirs, shown) : "",
            target_text(shown.goal),
            ours && theirs ? verdict(*ours, *theirs, shown) : ""};
}

void print_lines(std::ostream& out, std::vector<line> lines) {
    line rule;
    for (const line& cells : lines) {
        for (std::size_t column = 0; column < cells.size(); ++column) {
            rule[column].resize(std::max(rule[column].size(), cells[column].size()), '-');
        }
    }
    lines.insert(lines.begin() + 1, rule);
    for (line& cells : lines) {
        for (std::size_t column = 0; column < cells.size(); ++column) {
            cells[column].resize(rule[column].size(), ' ');
            out << "| " << cells[column] << ' ';
        }
        out << "|\n";
    }
}

} // namespace

void print_table(std::ostream& out, std::span<const comparison> all) {
    std::vector<line> lines{{"Row", "keel", "Peer", "Peer's", "Ratio", "Target", "Result"}};
    std::ranges::transform(all, std::back_inserter(lines), line_of);
    print_lines(out, std::move(lines));
}

} // namespace bench
