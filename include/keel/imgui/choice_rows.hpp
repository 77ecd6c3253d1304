#pragma once

// The rows of bools, enums and flags.

#include <keel/core/config.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>

namespace keel::inline KEEL_ABI::imgui::detail {

KEEL_API void draw_bool(sheet& page, const row& shown);

/// A list of names, or of check boxes if the enum has flags.
KEEL_API void draw_enum(sheet& page, const row& shown);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/choice_rows.ipp>
#endif
