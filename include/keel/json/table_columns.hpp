#pragma once

#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/row_pattern.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_input.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Reads a table, which is the short form of a long list of vertices or the like:
///
///     {"$columns": {"x": 0, "uv": [1, 2]}, "$rows": [[0.5, 0.0, 1.0], [1.5, 1.0, 1.0]]}
///
/// The `value_parser` reads `$columns` as an ordinary element, for a row. This class
/// replaces each column number in it by that row's value.
class table_columns {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    explicit table_columns(text_input& in) noexcept : in_(in), tape_(in.tape) {}

    /// Starts a table. It fails unless the columns are numbered from 0 with no gap and no repeat,
    /// because otherwise a part of every row would be lost.
    [[nodiscard]] KEEL_API bool begin_table(node columns);

    /// Set by `read_rows`. The `value_parser` tells it of each number that it writes.
    row_pattern pattern;

    /// Appends each row to `out`, by the `pattern` where it can, or else by calling `read_row`. It
    /// always does the latter for a row that begins at or before `searched_offset`.
    [[nodiscard]] KEEL_API bool read_rows(node rows, byte_buffer& out, std::size_t searched_offset,
                                          function_ref<bool(node row)> read_row);

    /// Makes `row` the current row. It fails unless that is an array with a value for each column.
    [[nodiscard]] bool begin_row(node row) {
        if (!tape_.is(row, kind::array) || tape_.count(row) != width_) {
            return in_.fail_type(row, concatenate({"a row of ", width_}));
        }
        tape_.for_each_item(row, [this](node each) {
            row_.push_back(each);
            return true;
        });
        return width_ != 0 || in_.fail_type(columns_, "columns", errc::bad_text);
    }

    void end_row() noexcept { row_.clear(); }

    [[nodiscard]] bool is_in_row() const noexcept { return !row_.empty(); }

    /// Whether the node is `$columns` of the current table, or is inside it.
    [[nodiscard]] bool contains(node at) const noexcept {
        return at >= columns_ && at < tape_.end_of(columns_);
    }

    /// For a column's number, gives the current row's value. For any other node, gives that node.
    [[nodiscard]] node resolve(node at) const noexcept {
        return is_in_row() && contains(at) && tape_.is_number(at) ? row_[numbers_[at - columns_]]
                                                                  : at;
    }

private:
    text_input& in_;
    const json_tape& tape_;
    node columns_ = 0;
    std::size_t width_ = 0;
    /// The column's number at each node of `$columns`, by its distance from `columns_`.
    vector<std::size_t> numbers_;
    json_nodes row_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/table_columns.ipp>
#endif
