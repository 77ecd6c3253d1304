#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/script_value.hpp>
#include <keel/value/data_type.hpp>
#include <keel/value/value.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::lua::detail {

/// Gives a script's value the form that keel's conversions take for the type `wanted`. For example,
/// a table of a struct's fields becomes a compound in their order. The empty type takes any value.
/// `count` is what `copy_from_stack` has counted.
KEEL_API result<value> shape_for(const binding& home, const script_value& given,
                                 const data_type& wanted, std::size_t count);

/// `shape_for` of the value at `index`.
KEEL_API result<value> value_at(frame& here, int index, const data_type& wanted);

/// The same, converted to exactly that type.
KEEL_API result<value> exact_value_at(frame& here, int index, const data_type& wanted);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/from_lua.ipp>
#endif
