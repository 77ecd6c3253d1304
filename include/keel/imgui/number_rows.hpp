#pragma once

#include <keel/core/config.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>

namespace keel::inline KEEL_ABI::imgui::detail {

/// A box that is dragged to change a number, and clicked to type one. With a range, it is a slider.
KEEL_API void draw_number_box(sheet& page, const row& shown, float width);

KEEL_API void draw_number(sheet& page, const row& shown);

/// Whether it is a few numbers that need no names to be understood, such as a `Vec3`.
KEEL_API bool fits_one_line(const cursor& whole);

/// Those numbers, side by side.
KEEL_API void draw_numbers_in_line(sheet& page, const row& shown, float width);

inline bool is_number(cursor::kind what) noexcept {
    return what == cursor::kind::integer || what == cursor::kind::real;
}

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/number_rows.ipp>
#endif
