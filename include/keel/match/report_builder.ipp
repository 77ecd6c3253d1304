#pragma once

#include <keel/match/report_builder.hpp>

#include <keel/core/sort.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

void report_builder::clear() noexcept {
    wanted_->entries.clear();
    entries_.clear();
    numbers_.clear();
}

void report_builder::add(const void* key, load_report::kind what, bool is_kept, text_parts name) {
    std::uint32_t& number = numbers_[key];
    if (number == 0) {
        entries_.push_back({what, concatenate(name), 0, is_kept});
        number = static_cast<std::uint32_t>(entries_.size());
    }
    ++entries_[number - 1].count;
}

void report_builder::publish() {
    const auto is_before = [this](std::size_t left, std::size_t right) {
        const load_report::entry& first = entries_[left];
        const load_report::entry& second = entries_[right];
        return first.what != second.what ? first.what < second.what : first.name < second.name;
    };
    std::vector<load_report::entry> merged(entries_.size());
    std::size_t used = 0;
    for (const std::size_t index : sorted_indices(entries_.size(), is_before)) {
        load_report::entry& each = entries_[index];
        if (used != 0 && merged[used - 1].what == each.what && merged[used - 1].name == each.name) {
            merged[used - 1].count += each.count;
            merged.pop_back();
        } else {
            merged[used++] = std::move(each);
        }
    }
    wanted_->entries.swap(merged);
    entries_.clear(); // The repeats still have their names, and a kept loader must not hold those.
}

} // namespace keel::inline KEEL_ABI::detail
