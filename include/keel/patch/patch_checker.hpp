#pragma once

#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/patch_data.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Checks a patch that comes from outside the program: that its changes suit its schema, and that
/// its values are whole and mention only its own objects and arrays. All other code trusts that.
KEEL_API result<void> check_patch(const patch_data& patch, load_budget budget);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/patch_checker.ipp>
#endif
