#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/shape_printer.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Prints two keys of a type in an exported catalog, where they apply. `formerly` has the old names
/// of the last of `owners`. `changes` has the `renamed`, `retired` and `converted` entries of all.
KEEL_API void print_old_names(json_layout& out, shape_printer& shapes, json_layout::group& owner,
                              slice<const shape* const> owners);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/old_names_printer.ipp>
#endif
