#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/entries.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

/// A copy of a Lua value, before it has a C++ type.
///
/// Making it runs no script and none of the program's code, so no table can change meanwhile.
/// Converting it may run both, and no longer needs Lua.
struct script_value {
    /// Anything but a table or a part.
    value plain;
    use<part_entry> part;
    bool is_table = false;
    /// Whether it is a table whose metatable has `__index`.
    bool inherits = false;
    /// A table's values, and their keys. There are no keys if those are 1, 2, 3 and so on.
    std::vector<script_value> items;
    std::vector<script_value> keys;
};

/// Copies the value at `index`. It ignores a table's metatable. `count` is increased by the number
/// of values in the copy.
KEEL_API result<script_value> copy_from_stack(frame& here, int index, std::size_t& count);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/script_value.ipp>
#endif
