#pragma once

#include <keel/core/config.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_input.hpp>
#include <keel/json/type_resolver.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Finds the value that a text gives for each field of a struct or an object. The text may have its
/// keys in any order, but a binary record has the fields in the order of its type.
class field_finder {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    field_finder(text_input& in, type_resolver& resolver) noexcept
        : in_(in), tape_(in.tape), resolver_(resolver) {}

    /// A stack. For each struct that is being read, it has the value of each field, or `none`.
    json_nodes values;

    /// Adds an entry to `values` for each of the type's `all_fields`. `at` is an object, or an
    /// array of all the fields. `is_in_table` says that it will be read again for each row, so that
    /// its keys count as effort.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool push(draft_definition& type, node at,
                                                   bool is_in_table);

private:
    // In these, the struct's entries in `values` begin at `first`.

    inline bool match_keys(draft_definition& type, node object, std::size_t first,
                           bool is_in_table);

    /// An array has the schema's fields if their number fits, and otherwise the program's.
    KEEL_NOINLINE inline bool match_positions(draft_definition& type, node array,
                                              std::size_t first);

    /// Gives the index of the field with this name. The type may gain a field for it.
    KEEL_NOINLINE inline bool look_up(draft_definition& type, std::string_view name, node at,
                                      std::size_t first, std::size_t& index);

    text_input& in_;
    const json_tape& tape_;
    type_resolver& resolver_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/field_finder.ipp>
#endif
