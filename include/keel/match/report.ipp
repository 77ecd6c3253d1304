#pragma once

#include <keel/match/report.hpp>

#include <keel/core/text.hpp>

#include <array>

namespace keel::inline KEEL_ABI {

bool load_report::empty() const noexcept {
    return entries.empty();
}

std::string load_report::text() const {
    constexpr std::array kinds{"class",
                               "field",
                               "enumerator",
                               "alternative",
                               "wire",
                               "object",
                               "unnamed value of",
                               "last elements of",
                               "out-of-range value of",
                               "connections of a constructor's",
                               "change of"};
    std::string lines;
    for (const entry& each : entries) {
        lines += detail::concatenate({each.is_kept ? "kept the " : "skipped the ",
                                      kinds[static_cast<std::size_t>(each.what)], " ",
                                      detail::printable(each.name), " (", each.count, ")\n"});
    }
    return lines;
}

} // namespace keel::inline KEEL_ABI
