#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function.hpp>
#include <keel/core/result.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/sheet.hpp>
#include <keel/inspect/cursor.hpp>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The fields, slots and wires of the row's objects.
KEEL_API void draw_object(sheet& page, const row& objects);

/// A picker of classes and objects, with the object's own rows below. It takes a dropped object.
KEEL_API void draw_handle(sheet& page, const row& shown);

/// Gives a test that fails if a `ref` in the row's targets would come to own its own object. Such a
/// ring would never be freed.
KEEL_API std::function<result<void>(const cursor& object)> ring_test(const row& shown);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/handle_rows.ipp>
#endif
