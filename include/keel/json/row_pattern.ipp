#pragma once

#include <keel/json/row_pattern.hpp>

#include <keel/json/number_runs.hpp>

namespace keel::inline KEEL_ABI::detail {

void row_pattern::begin(node row, std::size_t start) noexcept {
    state_ = state::recording;
    row_ = row;
    start_ = start;
    width_ = 0;
    runs_.clear();
}

void row_pattern::add_number(node at, type_code code, std::size_t offset) {
    const run added{at - row_ - 1, 1, code, offset - start_};
    ++width_;
    if (!runs_.empty()) {
        run& last = runs_.back();
        if (last.code == code && last.first_column + last.count == added.first_column &&
            last.offset + (last.count * size_of_number(code)) == added.offset) {
            ++last.count;
            return;
        }
    }
    runs_.push_back(added);
}

void row_pattern::end(const json_tape& tape, const byte_buffer& out, std::uint64_t effort) {
    if (state_ != state::recording || !tape.is_flat(row_) || tape.count(row_) != width_) {
        forget();
        return;
    }
    state_ = state::ready;
    effort_ = effort;
    bytes_.shorten(0);
    bytes_.append(out.data() + start_, out.size() - start_);
}

bool row_pattern::write(const json_tape& tape, node row, byte_buffer& out) const {
    if (!tape.is(row, json_tape::kind::array) || !tape.is_flat(row) || tape.count(row) != width_) {
        return false;
    }
    const std::size_t start = out.size();
    out.append(bytes_.data(), bytes_.size());
    for (const run& each : runs_) {
        if (store_numbers(tape, row + 1 + each.first_column, each.count, each.code,
                          out.data() + start + each.offset) != each.count) {
            out.shorten(start);
            return false;
        }
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
