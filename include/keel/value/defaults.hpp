#pragma once

#include <keel/codec/encoder.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Writes the value that a new element of this type starts with. A struct is as its constructor
/// leaves it. Numbers are zero, containers are empty, and a variant has its first alternative.
KEEL_API result<void> write_default(encoder& out, const shape& type);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/defaults.ipp>
#endif
