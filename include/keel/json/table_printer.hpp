#pragma once

#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/type_keys.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Prints one list as `$columns` and `$rows`. See `table_columns` for an example.
class table_printer {
public:
    /// Checks the limits before a part of `$columns`, given how deep that is in the element.
    using limit_check = function_ref<bool(std::size_t depth)>;

    table_printer(json_layout& out, type_keys& keys, limit_check may_enter) noexcept
        : out_(out), keys_(keys), may_enter_(may_enter) {}

    /// Prints the next `count` elements of `in`, whose type is plain. False if a check has failed.
    KEEL_API bool print(const saved_type& element, std::size_t count, message_cursor& in);

private:
    /// Neighbouring columns that have one type.
    struct column_run {
        type_code code;
        std::size_t count;
    };

    /// Prints a value of the type with a column's number in place of each of its own numbers, and
    /// adds those columns to `runs_`.
    inline bool print_columns(const saved_type& type, std::size_t depth);

    json_layout& out_;
    type_keys& keys_;
    limit_check may_enter_;
    vector<column_run> runs_;
    std::size_t width_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/table_printer.ipp>
#endif
