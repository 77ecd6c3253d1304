#pragma once

// The rows of structs and variants.

#include <keel/core/config.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The fields that all the row's structs or objects have, with one name and one type.
KEEL_API void draw_fields(sheet& page, const row& whole);

KEEL_API void draw_record(sheet& page, const row& shown);

/// A list of the alternatives, with the present one's fields below.
KEEL_API void draw_variant(sheet& page, const row& shown);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/record_rows.ipp>
#endif
