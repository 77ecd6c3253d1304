#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/value/transfer.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Reads what was written to `carrier` into an existing value, all or nothing. A struct is read in
/// place, so it keeps its transient members.
KEEL_API result<void> overwrite(const part& target, transfer& carrier);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/overwrite.ipp>
#endif
