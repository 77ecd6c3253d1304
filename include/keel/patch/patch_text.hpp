#pragma once

#include <keel/core/config.hpp>
#include <keel/patch/patch_data.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// A line for each change, for people: `Door-3k7x2m9qa4bcd.speed: 90 -> 3`.
KEEL_API std::string text_of(const patch_view& patch);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/patch_text.ipp>
#endif
