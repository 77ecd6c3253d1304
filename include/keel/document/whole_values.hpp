#pragma once

// Converts between a `value` and any value of a document.

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/format/datum_view.hpp>
#include <keel/value/value.hpp>

namespace keel::inline KEEL_ABI::detail {

/// A struct or a container gives a compound, and a map a compound of pairs. An optional or a
/// variant gives what it holds. A handle that leads to an object is an error.
///
/// `wanted` is the type that the value will be converted to, or null. The compound then has a
/// struct's fields in the order of that type, and an alternative has the C++ type of its label.
KEEL_API result<value> read_saved(datum_view from, const shape* wanted);

/// Converts `given` to the saved type, much as `value::as` would. On an error nothing changes.
KEEL_API result<void> write_saved(datum_view to, const value& given);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/document/whole_values.ipp>
#endif
