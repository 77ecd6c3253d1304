#pragma once

#include <keel/archive/options.hpp>

namespace keel::inline KEEL_ABI::detail {

std::uint64_t memory_limit(const limits& given, std::uint64_t size) noexcept {
    return given.memory ? *given.memory : gibibyte + (256 * size);
}

load_budget budget_for(const limits& given, std::uint64_t size) noexcept {
    return {memory_limit(given, size), (gibibyte / 64) + (64 * size)};
}

void clear_report(const load_options& options) noexcept {
    if (options.report != nullptr) {
        options.report->entries.clear();
    }
}

} // namespace keel::inline KEEL_ABI::detail
