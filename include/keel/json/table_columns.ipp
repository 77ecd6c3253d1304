#pragma once

#include <keel/json/table_columns.hpp>

#include <keel/json/number_parsing.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

bool table_columns::begin_table(node columns) {
    // The scalars inside `$columns`, the last one first.
    json_nodes scalars;
    for (json_nodes pending{columns}; !pending.empty();) {
        const node next = pending.back();
        pending.pop_back();
        if (tape_.is_container(next)) {
            const json_nodes inner = tape_.values_in(next);
            pending.append(inner.begin(), inner.end());
        } else {
            scalars.push_back(next);
        }
    }
    columns_ = columns;
    width_ = scalars.size();
    numbers_.clear();
    numbers_.resize(tape_.end_of(columns) - columns);
    for (vector<bool> is_taken(width_); !scalars.empty(); scalars.pop_back()) {
        const node each = scalars.back();
        std::size_t& number = numbers_[each - columns];
        if (!get_whole_number(tape_, each, number) || number >= width_ || is_taken[number]) {
            return in_.fail_type(each,
                                 concatenate({"a column's own number, from 0 to ", width_ - 1}),
                                 errc::bad_text);
        }
        is_taken[number] = true;
    }
    return true;
}

bool table_columns::read_rows(node rows, byte_buffer& out, std::size_t searched_offset,
                              function_ref<bool(node row)> read_row) {
    std::uint64_t& effort = in_.errors.budget.effort;
    std::size_t index = 0;
    pattern.forget();
    return tape_.for_each_item(rows, [&](node row) {
        ++index;
        if (pattern.is_ready() && out.size() > searched_offset && pattern.effort() <= effort &&
            pattern.write(tape_, row, out)) {
            effort -= pattern.effort();
            return true;
        }
        // The first row is not recorded, because it may change the draft.
        if (index != 1) {
            pattern.begin(row, out.size());
        }
        const std::uint64_t effort_before = effort;
        if (!read_row(row)) {
            return in_.errors.blame_element(index - 1);
        }
        pattern.end(tape_, out, effort_before - effort);
        return true;
    });
}

} // namespace keel::inline KEEL_ABI::detail
