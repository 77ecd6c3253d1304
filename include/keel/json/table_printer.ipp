#pragma once

#include <keel/json/table_printer.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

bool table_printer::print(const saved_type& element, std::size_t count, message_cursor& in) {
    json_layout::group table{out_, '{', json_layout::many_lines};
    table.key("$columns");
    if (!print_columns(element, 0)) {
        return false;
    }
    table.key("$rows");
    json_layout::group rows{out_, '[', json_layout::many_lines};
    for (; count != 0; --count) {
        rows.item();
        json_layout::group row{out_, '[', json_layout::one_line};
        for (const column_run& run : runs_) {
            row.item();
            out_.numbers(run.code, in.take(run.count * size_of_number(run.code)), run.count);
        }
        row.close();
    }
    rows.close();
    table.close();
    return true;
}

bool table_printer::print_columns(const saved_type& type, std::size_t depth) {
    if (!may_enter_(depth)) {
        return false;
    }
    if (is_number(type.code)) {
        if (runs_.empty() || runs_.back().code != type.code) {
            runs_.push_back({type.code, 0});
        }
        ++runs_.back().count;
        out_.integer(static_cast<std::int64_t>(width_++));
        return true;
    }
    const bool is_struct = type.code == type_code::record;
    json_layout::group parts{out_, is_struct ? '{' : '[', json_layout::one_line};
    for (std::size_t index = 0; index < fixed_count(type); ++index) {
        if (is_struct) {
            parts.key(keys_.of(*type.definition).keys[index]);
        } else {
            parts.item();
        }
        if (!print_columns(type_of_part(type, index, 0), depth + 1)) {
            return false;
        }
    }
    parts.close();
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
