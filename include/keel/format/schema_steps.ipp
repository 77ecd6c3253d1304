#pragma once

#include <keel/format/schema_steps.hpp>

namespace keel::inline KEEL_ABI::detail {

vector<const shape*> schema_steps::take_undone() {
    vector<const shape*> types;
    for (std::size_t place = current_; place != done_; place = steps_[place].parent) {
        types.push_back(steps_[place].type);
    }
    done_ = current_;
    return types;
}

void schema_steps::add(const shape* type, std::uint32_t index, std::span<const std::byte> bytes) {
    if (steps_.empty()) {
        steps_.push_back({});
    }
    steps_.push_back(
        {type, index, bytes_.size(), bytes.size(), current_, 0, steps_[current_].first_child});
    bytes_.append(bytes.data(), bytes.size());
    steps_[current_].first_child = steps_.size() - 1;
    current_ = done_ = steps_.size() - 1;
}

} // namespace keel::inline KEEL_ABI::detail
