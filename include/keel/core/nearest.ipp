#pragma once

#include <keel/core/nearest.hpp>

#include <keel/core/text.hpp>

#include <array>

namespace keel::inline KEEL_ABI {

void nearest_name::offer(std::string_view name) noexcept {
    const std::size_t edits = distance(name.substr(0, longest));
    if (best_.empty() || edits < fewest_) {
        best_ = name;
        fewest_ = edits;
    }
}

std::string nearest_name::hint() const {
    return best_.empty() ? std::string{} : detail::concatenate({"; the nearest is ", best_});
}

std::size_t nearest_name::distance(std::string_view name) const noexcept {
    std::array<std::size_t, longest + 1> row{};
    for (std::size_t column = 0; column <= name.size(); ++column) {
        row[column] = column;
    }
    for (const char letter : wrong_) {
        std::size_t diagonal = row[0]++;
        for (std::size_t column = 1; column <= name.size(); ++column) {
            const std::size_t changed =
                diagonal + (lower(letter) == lower(name[column - 1]) ? 0 : 1);
            diagonal = row[column];
            const std::size_t gap = 1 + (diagonal < row[column - 1] ? diagonal : row[column - 1]);
            row[column] = changed < gap ? changed : gap;
        }
    }
    return row[name.size()];
}

} // namespace keel::inline KEEL_ABI
